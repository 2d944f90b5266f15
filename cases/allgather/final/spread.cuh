// A block copies bytes to several places, whatever their alignment. The stores are the many, so
// they get the alignment, and the loads make do.
#pragma once

#include "allgather/final/comm.h"
#include "common/launch.cuh"

#include <ptx/cache.cuh>

template <typename Word>
DEVICE_FUNCTION uint4 load_in_words(const char *source) {
    constexpr int WORDS = 16 / sizeof(Word);
    union {
        Word words[WORDS];
        uint4 whole;
    } chunk;
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        chunk.words[i] = reinterpret_cast<const Word *>(source)[i];
    return chunk.whole;
}

constexpr int LINE = 128, MOST_LOADS = 4, TURN_BYTES = CHANNEL_THREADS * MOST_LOADS * sizeof(uint4);

// A warp's chunks lie side by side. No one on this SM reads them again.
template <typename Word, int LOADS>
DEVICE_FUNCTION void spread_chunks(const char *source, char *const *targets, int count,
                                   int64_t begin, int64_t end) {
    constexpr int STEP = WARP * sizeof(uint4);
    const int own = threadIdx.x / WARP * LOADS * STEP + threadIdx.x % WARP * sizeof(uint4);
#pragma unroll 1
    for (int64_t first = begin + own; first < end;
         first += CHANNEL_THREADS * LOADS * sizeof(uint4)) {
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
                    store_streaming(reinterpret_cast<uint4 *>(to + i * STEP), chunks[i]);
        }
    }
}

// Bytes `first` to `last` of the source go to the same places in targets that are equally far from
// a multiple of 16.
DEVICE_FUNCTION void spread_alike(const char *source, char *const *targets, int count,
                                  int64_t first, int64_t last) {
    const int64_t begin = lesser(first + -(uintptr_t)(targets[0] + first) % LINE, last),
                  end = last - (last - begin) % sizeof(uint4);
    const int64_t odd_byte =
        first + threadIdx.x < begin ? first + threadIdx.x : end + first + threadIdx.x - begin;
    for (int target = 0; target < count && odd_byte < last; target++)
        targets[target][odd_byte] = source[odd_byte];
    if (is_aligned(source + begin, sizeof(uint4)))
        spread_chunks<uint4, MOST_LOADS>(source, targets, count, begin, end);
    else if (is_aligned(source + begin, sizeof(uint32_t)))
        spread_chunks<uint32_t, MOST_LOADS>(source, targets, count, begin, end);
    else
        spread_chunks<uint8_t, 1>(source, targets, count, begin, end);
}

DEVICE_FUNCTION void spread(const char *source, char *const *targets, int count, int64_t first,
                            int64_t last) {
#pragma unroll 1
    for (int done = 0, alike = 1; done < count; done += alike, alike = 1) {
        while (done + alike < count && (targets[done + alike] - targets[done]) % sizeof(uint4) == 0)
            alike++;
        spread_alike(source, targets + done, alike, first, last);
    }
}
