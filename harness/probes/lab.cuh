// What the probes' kernels read and write, and the check that most of them end with.
//
//     source   word i is word_at(i): its bits look random, yet the host can sum any stretch at once
//     out      all poison until a kernel writes it, and again after each check
#pragma once

#include "common/launch.cuh"
#include "harness/probes/lab.h"

#include <stdlib.h>

constexpr int64_t KIB = 1 << 10, MIB = 1 << 20;
constexpr int64_t BUFFER_BYTES = 512 * MIB, BUFFER_WORDS = BUFFER_BYTES / sizeof(uint32_t);
constexpr uint32_t POISON = 0xffffffff, WORD_STEP = 0x9e3779b1;

SHARED_FUNCTION uint32_t word_at(int64_t index) {
    return (uint32_t)(index + 1) * WORD_STEP;
}

// Of `count` words that lie `step` apart.
SHARED_FUNCTION uint32_t sum_of_words(int64_t first, int64_t step, int64_t count) {
    return (uint32_t)count * word_at(first) +
           (uint32_t)(count * (count - 1) / 2 * step) * WORD_STEP;
}

// Of the 512 bytes that a warp reads at a chunk a lane, the `index`-th such in the source.
SHARED_FUNCTION uint32_t sum_of_warp_chunks(int64_t index) {
    constexpr int WORDS = WARP * sizeof(uint4) / sizeof(uint32_t);
    return sum_of_words(index * WORDS, 1, WORDS);
}

DEVICE_FUNCTION uint32_t sum_of(uint4 chunk) {
    return chunk.x + chunk.y + chunk.z + chunk.w;
}

// A word for each warp of the grid.
DEVICE_FUNCTION void store_warp_sum(uint32_t *out, uint32_t sum) {
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, distance);
    if (threadIdx.x % WARP == 0)
        out[first_item() / WARP] = sum;
}

// Allocates the two buffers once, and resets `out`.
cb_status stock_lab(lab *on);

// Queues a kernel that keeps the stream busy, so that what is queued next surely starts late.
cb_status hold_stream(cudaStream_t stream, int milliseconds);

// Brings words to the host, and leaves poison in their place. They last until the next fetch.
cb_status fetch(lab *on, uint32_t *words, int64_t count, const uint32_t **fetched);

template <typename Expected>
static cb_status check_on_host(lab *on, const char *what, const uint32_t *words, int64_t count,
                               Expected expected) {
    for (int64_t i = 0; i < count; i++)
        if (words[i] != expected(i))
            return wrong(on, "%s: word %lld of %lld is 0x%08x, not 0x%08x", what, (long long)i,
                         (long long)count, words[i], (uint32_t)expected(i));
    return CB_SUCCESS;
}

// Word i of `out` must be expected(i).
template <typename Expected>
static cb_status check_out(lab *on, const char *what, int64_t count, Expected expected) {
    const uint32_t *words = nullptr;
    TRY(fetch(on, on->out, count, &words));
    return check_on_host(on, what, words, count, expected);
}

template <typename Call>
static contender contender_for(const Call &call) {
    return {[](cb_context *, const void *self, const void *) {
                return (*static_cast<const Call *>(self))();
            },
            &call};
}

template <typename Call>
static cb_status time_on_host(lab *on, int calls, timing *timed, Call call) {
    return time_contender_on_host(on, contender_for(call), calls, timed);
}

template <typename Call>
static cb_status time_on_device(lab *on, timing *timed, Call call) {
    return time_contender(on, contender_for(call), timed);
}

template <typename Kernel, typename... Arguments>
static cb_status time_kernel(lab *on, timing *timed, Kernel kernel, launch_sizes sizes,
                             Arguments... arguments) {
    return time_on_device(on, timed,
                          [&] { return launch(on->context, kernel, sizes, arguments...); });
}

static inline double gb_per_second(int64_t bytes, timing timed) {
    return (double)bytes / timed.us / 1e3;
}

// The foot of every probe.
#define PROBE(function, question)                                                                  \
    static cb_status run_this_probe(lab *on) {                                                     \
        TRY(stock_lab(on));                                                                        \
        return function(on);                                                                       \
    }                                                                                              \
    static const probe this_probe = {__FILE__, run_this_probe, question};                          \
    REGISTER(PROBE_RECORD, this_probe)
