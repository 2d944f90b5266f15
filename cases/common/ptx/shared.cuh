// Shared memory, and barriers over part of a block.
#pragma once

#include <ptx/start.cuh>

// The block's dynamic shared memory. A 128-byte swizzle repeats every 1024 bytes, hence the
// alignment.
template <typename Layout>
PTX_WRAPPER Layout &dynamic_shared() {
    extern __shared__ __align__(1024) uint8_t dynamic_bytes[];
    return *reinterpret_cast<Layout *>(dynamic_bytes);
}

PTX_WRAPPER uint32_t shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// __syncthreads() for `threads` threads, in whole warps. Barrier 0 is __syncthreads()'s own.
PTX_WRAPPER void sync_threads_on(int barrier, int threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// The same for a whole block whose warps come to it at different instructions. bar.sync promises
// that they do not, and synccheck holds it to that.
PTX_WRAPPER void sync_roles_on(int barrier, int threads) {
    asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// Counts towards such a barrier, and goes on without waiting.
PTX_WRAPPER void arrive_on(int barrier, int threads) {
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}
