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

constexpr int LINE = 128, FEW_LOADS = 4, MANY_LOADS = 8; // of a thread, before it stores
constexpr int STEP = WARP * sizeof(uint4);               // a warp's chunks lie side by side

// No one on this SM reads them again.
template <typename Word, int LOADS>
DEVICE_FUNCTION void move_chunks(const char *source, char *const *targets, int count,
                                 int64_t first) {
    uint4 chunks[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        chunks[i] = load_in_words<Word>(source + first + i * STEP);
#pragma unroll 1
    for (int target = 0; target < count; target++) {
        char *to = targets[target] + first;
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            store_streaming(reinterpret_cast<uint4 *>(to + i * STEP), chunks[i]);
    }
}

template <typename Word, int LOADS>
DEVICE_FUNCTION void spread_chunks(const char *source, char *const *targets, int count,
                                   int64_t begin, int bytes) {
    const int whole = bytes - bytes % (LOADS * STEP);
#pragma unroll 1
    for (int at = threadIdx.x / WARP * LOADS * STEP + threadIdx.x % WARP * sizeof(uint4);
         at < whole; at += CHANNEL_THREADS * LOADS * sizeof(uint4))
        move_chunks<Word, LOADS>(source, targets, count, begin + at);
    // The rest goes to the last warps, which are the likeliest to have had nothing.
    const int rest = whole + (CHANNEL_THREADS - 1 - threadIdx.x) * sizeof(uint4);
    if (rest < bytes)
        move_chunks<Word, 1>(source, targets, count, begin + rest);
}

// Memory loses time whenever it turns from writing to reading. Where it mostly writes, more loads
// at once make it turn less often.
DEVICE_FUNCTION int loads_for(const char *source, char *const *targets, int count) {
    return count > 2 && (targets[0] - source) % sizeof(uint4) == 0 ? MANY_LOADS : FEW_LOADS;
}

// Bytes of the source, from `first` on, go to the same places in targets that are equally far from
// a multiple of 16.
DEVICE_FUNCTION void spread_alike(const char *source, char *const *targets, int count,
                                  int64_t first, int bytes) {
    const int head = min((int)(-(uintptr_t)(targets[0] + first) % LINE), bytes),
              body = (bytes - head) / sizeof(uint4) * sizeof(uint4);
    const int odd_byte = threadIdx.x + ((int)threadIdx.x < head ? 0 : body);
#pragma unroll 1
    for (int target = 0; target < count && odd_byte < bytes; target++)
        targets[target][first + odd_byte] = source[first + odd_byte];
    if (loads_for(source, targets, count) == MANY_LOADS)
        spread_chunks<uint4, MANY_LOADS>(source, targets, count, first + head, body);
    else if (is_aligned(source + first + head, sizeof(uint4)))
        spread_chunks<uint4, FEW_LOADS>(source, targets, count, first + head, body);
    else if (is_aligned(source + first + head, sizeof(uint32_t)))
        spread_chunks<uint32_t, FEW_LOADS>(source, targets, count, first + head, body);
    else
        spread_chunks<uint8_t, 1>(source, targets, count, first + head, body);
}

DEVICE_FUNCTION void spread(const char *source, char *const *targets, int count, int64_t first,
                            int64_t last) {
#pragma unroll 1
    for (int done = 0, alike = 1; done < count; done += alike, alike = 1) {
#pragma unroll 1
        while (done + alike < count && (targets[done + alike] - targets[done]) % sizeof(uint4) == 0)
            alike++;
        spread_alike(source, targets + done, alike, first, (int)(last - first));
    }
}
