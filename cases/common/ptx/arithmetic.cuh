// Arithmetic in fewer instructions than CUDA C can ask for.
#pragma once

#include <ptx/start.cuh>

// The larger of a value and a number. A NaN stays one.
PTX_WRAPPER float at_least(float value, float least) {
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(value) : "f"(least));
    return value;
#else
    return value < least ? least : value;
#endif
}

// 1 / value, correctly rounded, for a value from 2^-125 to 2^125. It is what rcp.rn compiles to,
// without the test and the call for other values.
PTX_WRAPPER float reciprocal_of(float value) {
    float guess = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
    return fmaf(guess, fmaf(-value, guess, 1), guess);
}

// Every lane gets a sum of the warp's values in which each addition rounds up, or each down. The
// fp64 tensor cores add four values at once, by multiplying them with ones.
template <bool UP>
PTX_WRAPPER double sum_of_warp(double value) {
    const auto add = [](double a, double b) { return UP ? __dadd_ru(a, b) : __dadd_rd(a, b); };
#if __CUDA_ARCH__ >= 800
    constexpr double ZERO = UP ? -0.0 : 0.0; // which changes no sum, in that direction
    const auto multiply = [](double a, double b) {
        double2 sums;
#define MMA(rounding)                                                                              \
    asm volatile("mma.sync.aligned.m8n8k4.row.col." rounding ".f64.f64.f64.f64 {%0, %1}, {%2}, "   \
                 "{%3}, {%4, %4};"                                                                 \
                 : "=d"(sums.x), "=d"(sums.y)                                                      \
                 : "d"(a), "d"(b), "d"(ZERO))
        if constexpr (UP)
            MMA("rp");
        else
            MMA("rm");
#undef MMA
        return sums;
    };
    const double2 of_two_quads = multiply(1, value);
    return multiply(add(of_two_quads.x, of_two_quads.y), 1).x;
#else
    for (int distance = 1; distance < 32; distance *= 2)
        value = add(value, __shfl_xor_sync(~0U, value, distance));
    return value;
#endif
}
