// What 04_shuffles taught: a block adds up one value a thread.
#pragma once

#include "reduce/ladder.cuh"

template <typename Value>
DEVICE_FUNCTION Value warp_sum(Value value) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

// The first warp gets the total. Put a barrier between two calls.
template <typename Value>
DEVICE_FUNCTION Value block_sum(Value value) {
    __shared__ Value warp_sums[THREADS / WARP];
    value = warp_sum(value);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads(); // every warp's sum is written
    return threadIdx.x < WARP ? warp_sum(threadIdx.x < THREADS / WARP ? warp_sums[threadIdx.x] : 0)
                              : 0;
}
