// The clocks that a kernel can read.
#pragma once

#include <ptx/start.cuh>

// Wall time, the same on every SM. It advances in steps: 32 ns on Hopper, about 1 us before.
PTX_WRAPPER uint64_t global_nanoseconds() {
    uint64_t now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Each SM counts its own cycles, so only readings from one SM can be subtracted.
PTX_WRAPPER uint64_t sm_cycles() {
    return clock64();
}

PTX_WRAPPER unsigned sm_number() {
    unsigned number = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
    return number;
}
