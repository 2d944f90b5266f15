// The epilogue: out = activation(alpha * sum + beta * addend + bias[column]), rounded once.
// Every path of the finals ends in these functions.
#pragma once

#include "common/matmul/activation.cuh"
#include "common/matmul/halves.cuh"
#include "common/matmul/plan.h"

#include <ptx/cache.cuh>
#include <ptx/convert.cuh>

struct epilogue {
    void *out;
    const void *bias;
    int64_t rows, columns, pitch;
    float alpha, beta;
    cb_activation activation;
    cb_type type;          // of out, the addend and the bias
    int64_t addend_offset; // in bytes from out, whose layout it has; as a rule 0
};

static inline int64_t offset_of_addend(const void *addend, const void *out) {
    return addend ? (int64_t)((uintptr_t)addend - (uintptr_t)out) : 0;
}

// The addend's element for this one of the output.
template <typename Value>
DEVICE_FUNCTION const Value *addend_for(const epilogue &to, const Value *out) {
    return reinterpret_cast<const Value *>(reinterpret_cast<const char *>(out) + to.addend_offset);
}

SHARED_FUNCTION int element_bytes(const epilogue &of) {
    return bytes_of_type(of.type);
}

// Whether the output is just the sums.
SHARED_FUNCTION bool is_bare(const epilogue &to) {
    return to.alpha == 1 && to.beta == 0 && !to.bias && to.activation == CB_NO_ACTIVATION;
}

// Whether every run of `values` columns can be one access.
static __host__ __device__ inline bool takes_vectors(const epilogue &to, int values) {
    const int64_t bytes = values * element_bytes(to); // a power of two
    return (((int64_t)(uintptr_t)to.out | to.addend_offset) & (bytes - 1)) == 0 &&
           (to.pitch | to.columns) % values == 0;
}

static __host__ __device__ inline bool takes_quads(const epilogue &to) {
    return takes_vectors(to, 4) && ((uintptr_t)to.bias & (4 * element_bytes(to) - 1)) == 0;
}

// A kernel can round in its registers to one type.
static inline store_path store_path_for(const epilogue &to, cb_type rounded) {
    if (to.type == rounded && to.beta == 0)
        return takes_vectors(to, 8) ? ROUNDED_BY_TMA : ROUNDED_BY_THREADS;
    if (to.type == rounded && !is_smooth(to.activation) && takes_vectors(to, 8))
        return ROUNDED_BY_TMA;
    if (!takes_quads(to))
        return FINISHED_SINGLY;
    epilogue without_beta = to;
    without_beta.beta = 0;
    if (to.type != CB_F32 || !is_bare(without_beta) || to.addend_offset != 0)
        return FINISHED_IN_QUADS;
    return to.beta == 0 ? SUMS_BY_TMA : to.beta == 1 ? ADDED_BY_TMA : FINISHED_IN_QUADS;
}

// What larger_pair() makes a ReLU with, or nothing.
DEVICE_FUNCTION uint32_t floor_for(cb_type type, cb_activation activation) {
    const uint32_t minus_infinities = type == CB_F16 ? 0xfc00fc00 : 0xff80ff80;
    return activation == CB_RELU ? 0 : minus_infinities;
}

// For two values, which are then rounded. The instruction that rounds has a ReLU for free.
template <cb_activation ACTIVATION>
DEVICE_FUNCTION uint32_t activate_and_round(cb_type type, float left, float right) {
    if constexpr (ACTIVATION == CB_RELU)
        return type == CB_BF16 ? round_pair_with_relu(left, right)
                               : larger_pair(type, 0, round_pair(type, left, right));
    return round_pair(type, left, right);
}

// An element is a float, or the 16 bits of either other type.
DEVICE_FUNCTION float widened(cb_type /*type*/, float value) {
    return value;
}

DEVICE_FUNCTION float widened(cb_type type, uint16_t bits) {
    return left_of(type, bits);
}

// Neighbours in a row, which travel as one access.
template <typename Element, int VALUES>
struct alignas(VALUES * sizeof(Element)) packed {
    Element values[VALUES];
};

template <typename Element, int VALUES>
DEVICE_FUNCTION void store_packed(packed<Element, VALUES> *to, packed<Element, VALUES> from) {
    if constexpr (sizeof from == sizeof(uint4))
        store_whole(reinterpret_cast<uint4 *>(to), __builtin_bit_cast(uint4, from));
    else if constexpr (sizeof from == sizeof(uint2))
        store_whole(reinterpret_cast<uint2 *>(to), __builtin_bit_cast(uint2, from));
    else
        *to = from;
}

template <typename Element, int VALUES>
DEVICE_FUNCTION packed<Element, VALUES> biases_at(const epilogue &to, int64_t column) {
    if (!to.bias)
        return {};
    return *reinterpret_cast<const packed<Element, VALUES> *>(
        static_cast<const Element *>(to.bias) + column);
}

// `old` is the addend, or zeros if beta is 0. Times -0, those leave any bias as it is, and the
// values need no branch.
template <typename Element, int VALUES>
DEVICE_FUNCTION packed<Element, VALUES>
finish_values(const epilogue &to, packed<float, VALUES> sums, packed<Element, VALUES> old,
              packed<Element, VALUES> biases) {
    const float beta = to.beta == 0 ? -0.0F : to.beta;
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        sums.values[i] =
            fmaf(to.alpha, sums.values[i],
                 fmaf(beta, widened(to.type, old.values[i]), widened(to.type, biases.values[i])));
    activate(to.activation, sums.values);
    if constexpr (sizeof(Element) == sizeof(float)) {
        return sums;
    } else if constexpr (VALUES == 1) {
        return {(uint16_t)round_pair(to.type, sums.values[0], 0)};
    } else {
        packed<uint32_t, VALUES / 2> pairs;
#pragma unroll
        for (int i = 0; i < VALUES / 2; i++)
            pairs.values[i] = round_pair(to.type, sums.values[2 * i], sums.values[2 * i + 1]);
        return __builtin_bit_cast(decltype(old), pairs);
    }
}

// Compiles body(to) twice, so that one branch serves all its calls of finish_values().
template <typename Body>
DEVICE_FUNCTION void with_known_smoothness(epilogue to, Body body) {
    if (is_smooth(to.activation)) {
        to.activation = to.activation == CB_GELU ? CB_GELU : CB_SILU;
        body(to);
    } else {
        to.activation = to.activation == CB_RELU ? CB_RELU : CB_NO_ACTIVATION;
        body(to);
    }
}

template <typename Element, int VALUES>
DEVICE_FUNCTION void finish_in_place(const epilogue &to, int64_t row, int64_t column,
                                     packed<float, VALUES> sums) {
    auto *out = reinterpret_cast<packed<Element, VALUES> *>(static_cast<Element *>(to.out) +
                                                            row * to.pitch + column);
    packed<Element, VALUES> old = {};
    if (to.beta != 0)
        old = *addend_for(to, out);
    store_packed(out, finish_values(to, sums, old, biases_at<Element, VALUES>(to, column)));
}

// Does nothing beyond the output's edge.
template <int VALUES>
DEVICE_FUNCTION void finish_at(const epilogue &to, int64_t row, int64_t column,
                               packed<float, VALUES> sums) {
    if (row >= to.rows || column >= to.columns)
        return;
    if (to.type == CB_F32)
        finish_in_place<float>(to, row, column, sums);
    else
        finish_in_place<uint16_t>(to, row, column, sums);
}

DEVICE_FUNCTION void finish_element(const epilogue &to, int64_t row, int64_t column, float sum) {
    finish_at<1>(to, row, column, {sum});
}
