// bf16: the upper half of an fp32. Conversions to it round to nearest even.
#pragma once

#include "common/launch.cuh"

#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;

// Two values rounded and packed as they lie in memory, by one instruction.
DEVICE_FUNCTION uint32_t round_pair(float left, float right) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(left, right);
    return *reinterpret_cast<const uint32_t *>(&pair);
}

DEVICE_FUNCTION float left_of(uint32_t pair) {
    return __uint_as_float(pair << 16);
}

DEVICE_FUNCTION float right_of(uint32_t pair) {
    return __uint_as_float(pair & 0xffff0000U);
}

// The larger of each half. A NaN wins, and +0 beats -0.
DEVICE_FUNCTION uint32_t larger_pair(uint32_t a, uint32_t b) {
    const __nv_bfloat162 pair = __hmax2_nan(*reinterpret_cast<const __nv_bfloat162 *>(&a),
                                            *reinterpret_cast<const __nv_bfloat162 *>(&b));
    return *reinterpret_cast<const uint32_t *>(&pair);
}
