#pragma once

static inline float at_least(float value, float least) {
    return value < least ? least : value;
}

static inline float reciprocal_of(float value) {
    return 1 / value;
}

template <bool UP>
static double sum_of_warp(double value) {
    for (int distance = 1; distance < 32; distance *= 2)
        value = (UP ? __dadd_ru : __dadd_rd)(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}
