// The activations. GELU and SiLU, the smooth ones, are both x / (1 + 2^z), and differ only in z:
//
//     SiLU    z = -x log2(e)          GELU    z = -2 sqrt(2 / pi) (x + 0.044715 x^3) log2(e)
//
// The special function unit has a power of two, but no CPU gives its bits. So these use only
// operations that IEEE 754 defines, and the check needs no tolerance.
#pragma once

#include "common/launch.cuh"

#include <ptx/arithmetic.cuh>

SHARED_FUNCTION bool is_smooth(cb_activation activation) {
    return activation > CB_RELU;
}

// Adding 1.5 * 2^23 leaves the nearest integer in the low bits, whence it joins the exponent.
DEVICE_FUNCTION float two_to_the(float z) {
    constexpr float SHIFTER = 0x1.8p23F, SERIES[] = {0.0013395279F, 0.009670763F, 0.055503406F,
                                                     0.24022212F,   0.6931472F,   1};
    const float shifted = z + SHIFTER, fraction = z - (shifted - SHIFTER);
    float power = SERIES[0];
#pragma unroll
    for (size_t i = 1; i < COUNT_OF(SERIES); i++)
        power = fmaf(power, fraction, SERIES[i]);
    return __uint_as_float(__float_as_uint(power) + (__float_as_uint(shifted) << 23));
}

// This bound and its callers' keep 2^z a normal number. A NaN comes out in the product.
DEVICE_FUNCTION float times_sigmoid_of(float x, float z) {
    return x * reciprocal_of(1 + two_to_the(fmaxf(z, -30)));
}

constexpr float LEAST_FOR_SILU = -84, MINUS_LOG2_E = -1.442695F;

DEVICE_FUNCTION float silu_of(float value) {
    const float x = at_least(value, LEAST_FOR_SILU);
    return times_sigmoid_of(x, x * MINUS_LOG2_E);
}

// Either, with no branch.
DEVICE_FUNCTION float activate_smoothly(cb_activation activation, float value) {
    const bool is_gelu = activation == CB_GELU;
    const float least = is_gelu ? -9.75F : LEAST_FOR_SILU,
                linear = is_gelu ? -2.3022082F : MINUS_LOG2_E, cubic = is_gelu ? -0.10294324F : 0;
    const float x = at_least(value, least);
    return times_sigmoid_of(x, x * fmaf(cubic, x * x, linear));
}

template <int COUNT>
DEVICE_FUNCTION void activate(cb_activation activation, float (&values)[COUNT]) {
    if (is_smooth(activation))
#pragma unroll
        for (float &value : values)
            value = activate_smoothly(activation, value);
    else
#pragma unroll
        for (float &value : values)
            value = activation == CB_RELU && value <= 0 ? 0 : value;
}
