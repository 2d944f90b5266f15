// A block copies bytes to several places, whatever their alignment. The stores are the many, so
// they get the alignment, and the loads make do.
#pragma once

#include "allgather/final/comm.h"
#include "common/launch.cuh"

template <typename Word>
DEVICE_FUNCTION uint4 load_in_words(const char *source) {
    union {
        Word words[sizeof(uint4) / sizeof(Word)];
        uint4 whole;
    } chunk;
#pragma unroll
    for (size_t i = 0; i < COUNT_OF(chunk.words); i++)
        chunk.words[i] = reinterpret_cast<const Word *>(source)[i];
    return chunk.whole;
}

template <typename Word, int LOADS>
DEVICE_FUNCTION void spread_chunks(const char *source, char *const *targets, int count,
                                   int64_t begin, int64_t end) {
    constexpr int STEP = CHANNEL_THREADS * sizeof(uint4);
#pragma unroll 1
    for (int64_t first = begin + threadIdx.x * sizeof(uint4); first < end; first += LOADS * STEP) {
        const int left = (int)lesser(end - first, LOADS * STEP);
        uint4 chunks[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            chunks[i] = i * STEP < left ? load_in_words<Word>(source + first + i * STEP) : uint4{};
#pragma unroll 1
        for (int target = 0; target < count; target++) {
            char *to = targets[target] + first;
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                if (i * STEP < left)
                    *reinterpret_cast<uint4 *>(to + i * STEP) = chunks[i];
        }
    }
}

// The targets must be equally far from a multiple of 16.
DEVICE_FUNCTION void spread_alike(const char *source, char *const *targets, int count,
                                  int64_t bytes) {
    constexpr int LINE = 128;
    const int64_t begin = lesser(-(uintptr_t)targets[0] % LINE, bytes),
                  end = bytes - (bytes - begin) % sizeof(uint4);
    const int64_t odd_byte = threadIdx.x < begin ? threadIdx.x : end + threadIdx.x - begin;
    for (int target = 0; target < count && odd_byte < bytes; target++)
        targets[target][odd_byte] = source[odd_byte];
    if (is_aligned(source + begin, sizeof(uint4)))
        spread_chunks<uint4, 4>(source, targets, count, begin, end);
    else if (is_aligned(source + begin, sizeof(uint32_t)))
        spread_chunks<uint32_t, 4>(source, targets, count, begin, end);
    else
        spread_chunks<uint8_t, 1>(source, targets, count, begin, end);
}

DEVICE_FUNCTION void spread(const char *source, char *const *targets, int count, int64_t bytes) {
#pragma unroll 1
    for (int first = 0, alike = 1; first < count; first += alike, alike = 1) {
        while (first + alike < count &&
               (targets[first + alike] - targets[first]) % sizeof(uint4) == 0)
            alike++;
        spread_alike(source, targets + first, alike, bytes);
    }
}
