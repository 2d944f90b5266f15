// Cache operators: hints about where data should stay.
#pragma once

#include <ptx/start.cuh>

// For data that is read once: it takes no room in the L1.
PTX_WRAPPER uint4 load_past_l1(const uint4 *global) {
    uint4 value;
    asm volatile("ld.global.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(global)
                 : "memory");
    return value;
}

// The same by the non-coherent path, which no barrier orders. So nothing may write the data while
// the grid lives, and that rules out a grid that starts before the one ahead of it has ended.
PTX_WRAPPER uint4 load_once(const uint4 *global) {
    uint4 value;
    asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(global));
    return value;
}

// For a line of 128 bytes that nothing reads again: the L2 may drop it without writing it back, and
// what it holds is then undefined.
PTX_WRAPPER void discard_line([[maybe_unused]] void *global) {
#if __CUDA_ARCH__ >= 800
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(global) : "memory");
#endif
}

// For data that is not read again soon: it is the first to leave the L2.
PTX_WRAPPER void store_streaming(uint4 *global, uint4 value) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(global), "r"(value.x),
                 "r"(value.y), "r"(value.z), "r"(value.w)
                 : "memory");
}

// Ordinary stores that stay whole. In a loop, nvcc may split an assignment into a store a member.
PTX_WRAPPER void store_whole(uint4 *global, uint4 value) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(global), "r"(value.x),
                 "r"(value.y), "r"(value.z), "r"(value.w));
}

PTX_WRAPPER void store_whole(uint2 *global, uint2 value) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(global), "r"(value.x), "r"(value.y));
}

// Brings a line into the L2, and does not wait for it.
PTX_WRAPPER void prefetch_line(const void *global) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}
