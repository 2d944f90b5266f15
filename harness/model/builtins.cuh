// What nvcc gives every .cu file for free, for the host compiler. The build includes this first.
#pragma once

#include <cuda_runtime.h>

#include "harness/model/model.h"

#include <device_launch_parameters.h>
#include <math.h>
#include <string.h>

#undef __shared__
#undef __launch_bounds__
#undef __grid_constant__
#define __shared__ static thread_local
#define __launch_bounds__(...)
#define __grid_constant__

static inline void __syncthreads() {
    model_sync_block(0, 0);
}

static inline void __syncwarp(unsigned lanes = ~0U) {
    model_sync_warp(lanes);
}

[[noreturn]] static inline void __trap() {
    model_fault(cudaErrorLaunchFailure, "trap");
}

static inline int model_lane() {
    return (int)((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32);
}

template <typename Value>
static Value __shfl_sync(unsigned lanes, Value value, int source_lane, int width = 32) {
    model_shuffle(lanes, &value, sizeof value,
                  (model_lane() & -width) | (source_lane & (width - 1)));
    return value;
}

template <typename Value>
static Value __shfl_xor_sync(unsigned lanes, Value value, int flipped_bits) {
    return __shfl_sync(lanes, value, model_lane() ^ flipped_bits);
}

template <typename Value>
static Value __shfl_down_sync(unsigned lanes, Value value, int distance) {
    model_shuffle(lanes, &value, sizeof value, model_lane() + distance);
    return value;
}

template <typename Value>
static Value min(Value a, Value b) {
    return b < a ? b : a;
}

template <typename Value>
static Value max(Value a, Value b) {
    return a < b ? b : a;
}

// Only one fiber runs at a time, so plain arithmetic is atomic. The hooks must not take it for
// plain.
template <typename Value, typename Update>
__attribute__((no_sanitize("thread"), noinline)) static Value
model_atomic(Value *address, unsigned orders, Update update) {
    model_begin_atomic(address, sizeof(Value), orders);
    const Value before = *address;
    *address = update(before);
    return before;
}

template <typename Value>
static Value atomicAdd(Value *address, Value value) {
    return model_atomic(address, MODEL_RELAXED, [=](Value before) { return before + value; });
}

template <typename Value>
static Value atomicMin(Value *address, Value value) {
    return model_atomic(address, MODEL_RELAXED, [=](Value before) { return min(before, value); });
}

template <typename Value>
static Value atomicOr(Value *address, Value value) {
    return model_atomic(address, MODEL_RELAXED, [=](Value before) { return before | value; });
}

static inline void __threadfence() {
    model_fence();
}

template <typename Value>
static Value __ldg(const Value *address) {
    return *address;
}

static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = (uint64_t)high << 32 | low;
    unsigned picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

static inline float __fdividef(float dividend, float divisor) {
    return dividend / divisor;
}

// Knuth's two-sum gives the rounding error exactly, and its sign says which way the sum went.
static inline double __dadd_ru(double a, double b) {
    const double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
    return error > 0 ? nextafter(sum, INFINITY) : sum;
}

static inline double __dadd_rd(double a, double b) {
    return -__dadd_ru(-a, -b);
}

static inline float __uint_as_float(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}

static inline unsigned __float_as_uint(float value) {
    return __builtin_bit_cast(unsigned, value);
}

static inline double __longlong_as_double(long long bits) {
    return __builtin_bit_cast(double, bits);
}

static inline long long __double_as_longlong(double value) {
    return __builtin_bit_cast(long long, value);
}
