// A short cut to the correctly rounded sum of a few values. We add them twice as doubles, rounding
// every addition down and then every addition up, so the exact sum lies between the two results.
// Rounding keeps order: if both round to the same float, so does all that lies between them.
#pragma once

#include "common/launch.cuh"

#include <ptx/arithmetic.cuh>

struct alignas(16) bracket {
    double low, high;
};

DEVICE_FUNCTION bracket operator+(bracket a, bracket b) {
    return {__dadd_rd(a.low, b.low), __dadd_ru(a.high, b.high)};
}

// As a tree, so that few additions wait for each other.
template <int COUNT, typename Term>
DEVICE_FUNCTION bracket total_of(Term term, int first = 0) {
    if constexpr (COUNT == 1)
        return term(first);
    else
        return total_of<COUNT / 2>(term, first) + total_of<COUNT / 2>(term, first + COUNT / 2);
}

// Every thread of the block gets the bracket of 1 to THREADS * VALUES values, which it loads as
// Vectors.
template <int THREADS, int VALUES, typename Vector>
DEVICE_FUNCTION bracket bracket_of(const float *in, int n) {
    constexpr int WIDTH = (int)sizeof(Vector) / (int)sizeof(float);
    __shared__ bracket of_warps[THREADS]; // a place for every lane, which saves a branch
    alignas(Vector) float values[VALUES];
#pragma unroll
    for (float &value : values)
        value = -0.0F;
#pragma unroll
    for (int i = 0, at = (int)threadIdx.x * WIDTH; i < VALUES; i += WIDTH, at += THREADS * WIDTH)
        if (at < n)
            *reinterpret_cast<Vector *>(&values[i]) = *reinterpret_cast<const Vector *>(in + at);
    const bracket own = total_of<VALUES>([&](int i) {
        return bracket{values[i], values[i]};
    }),
                  of_warp = {sum_of_warp<false>(own.low), sum_of_warp<true>(own.high)};
    of_warps[threadIdx.x] = of_warp;
    __syncthreads(); // every warp's bracket is written
    return total_of<THREADS / WARP>([](int warp) { return of_warps[warp * WARP]; });
}
