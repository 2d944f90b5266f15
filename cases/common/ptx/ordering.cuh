// Atomics that also order other memory accesses, between the blocks of one GPU.
//
// A release makes what its block wrote before it visible to a block that acquires the same word
// afterwards. It takes both: either alone orders nothing. atomicAdd() is relaxed, and is neither.
#pragma once

#include <ptx/start.cuh>

// Adds 1 and returns the value before.
PTX_WRAPPER unsigned increment_release(unsigned *counter) {
    unsigned before = 0;
    asm volatile("atom.release.gpu.global.add.u32 %0, [%1], 1;"
                 : "=r"(before)
                 : "l"(counter)
                 : "memory");
    return before;
}

PTX_WRAPPER unsigned increment_acquire_release(unsigned *counter) {
    unsigned before = 0;
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;"
                 : "=r"(before)
                 : "l"(counter)
                 : "memory");
    return before;
}
