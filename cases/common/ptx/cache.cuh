// Cache operators: hints that change where data stays, and never what it is.
#pragma once

#include <ptx/start.cuh>

// For data that is read once, and that nothing writes meanwhile: it takes no room in the L1.
PTX_WRAPPER uint4 load_once(const uint4 *global) {
    uint4 value;
    asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(global));
    return value;
}

// For data that is not read again soon: it is the first to leave the L2.
PTX_WRAPPER void store_streaming(uint4 *global, uint4 value) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(global), "r"(value.x),
                 "r"(value.y), "r"(value.z), "r"(value.w)
                 : "memory");
}
