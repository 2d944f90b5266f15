// The references' numbers, by integer arithmetic, sharing nothing with any kernel under test.
#pragma once

#include "common/basics.h"

#include <math.h>
#include <string.h>

#ifdef __cplusplus
#define REFERENCE_FUNCTION static inline __host__ __device__
#else
#define REFERENCE_FUNCTION static inline
#endif

REFERENCE_FUNCTION float float_from(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

REFERENCE_FUNCTION uint32_t bits_from(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// It has no infinity, and one NaN of each sign.
REFERENCE_FUNCTION float from_e4m3(uint32_t bits) {
    const float size = (bits & 0x7f) == 0x7f ? NAN
                       : (bits & 0x78) == 0  ? (float)(bits & 7) * 0x1p-9F
                                             : float_from(((bits & 0x7f) << 20) + (120U << 23));
    return bits >> 7 ? -size : size;
}

REFERENCE_FUNCTION float load_float(const void *array, cb_type type, int64_t index) {
    if (type == CB_F32)
        return ((const float *)array)[index];
    if (type == CB_E4M3)
        return from_e4m3(((const uint8_t *)array)[index]);
    const uint32_t bits = ((const uint16_t *)array)[index];
    if (type == CB_BF16)
        return float_from(bits << 16);
    // In fp32's fields, the number is right but for the bias of its exponent.
    const uint32_t sign = bits >> 15 << 31, rest = (bits & 0x7fff) << 13;
    return (bits & 0x7c00) == 0x7c00 ? float_from(sign | 0x7f800000 | rest)
                                     : float_from(sign | rest) * 0x1p112F;
}

// Adding just under a half, and one more if odd, rounds to nearest even.
REFERENCE_FUNCTION uint32_t drop_bits(uint32_t bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

// The value in that type, to nearest even.
REFERENCE_FUNCTION uint32_t rounded_bits(cb_type type, float value) {
    const uint32_t bits = bits_from(value), size = bits & 0x7fffffff;
    if (size > 0x7f800000)
        return 0x7fffffffU >> (32 - 8 * bytes_of_type(type));
    if (type == CB_F32 || type == CB_BF16)
        return type == CB_F32 ? bits : drop_bits(bits, 16);
    if (type == CB_E4M3) // which saturates
        return bits >> 31 << 7 | (fabsf(value) < 0x1p-6F
                                      ? (uint32_t)rintf(fabsf(value) * 0x1p9F)
                                      : (uint32_t)lesser(drop_bits(size - (120U << 23), 20), 0x7e));
    const uint32_t magnitude = fabsf(value) < 0x1p-14F
                                   ? (uint32_t)rintf(fabsf(value) * 0x1p24F)
                                   : (uint32_t)lesser(drop_bits(size - (112U << 23), 13), 0x7c00);
    return bits >> 31 << 15 | magnitude;
}

REFERENCE_FUNCTION void store_float(void *array, cb_type type, int64_t index, float value) {
    if (type == CB_F32)
        ((float *)array)[index] = float_from(rounded_bits(type, value));
    else
        ((uint16_t *)array)[index] = (uint16_t)rounded_bits(type, value);
}

// x / (1 + 2^(linear x + cubic x^3)), in the operations that the library is defined by.
REFERENCE_FUNCTION float times_sigmoid(float x, float linear, float cubic) {
    const float exponent = fmaxf(x * fmaf(cubic, x * x, linear), -30), whole = rintf(exponent),
                f = exponent - whole;
    const float tail =
        fmaf(fmaf(fmaf(0.0013395279F, f, 0.009670763F), f, 0.055503406F), f, 0.24022212F);
    const float divisor = 1 + ldexpf(fmaf(fmaf(tail, f, 0.6931472F), f, 1), (int)whole);
    return x * (1 / divisor);
}

REFERENCE_FUNCTION float activated(cb_activation activation, float value) {
    if (activation == CB_NO_ACTIVATION || activation == CB_RELU)
        return activation == CB_RELU && value <= 0 ? 0 : value;
    return activation == CB_GELU
               ? times_sigmoid(value < -9.75F ? -9.75F : value, -2.3022082F, -0.10294324F)
               : times_sigmoid(value < -84 ? -84 : value, -1.442695F, 0);
}
