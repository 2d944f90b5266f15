// The parts of the final. Each moves global memory in aligned chunks of 16 bytes wherever it can.
#pragma once

#include "common/launch.cuh"

constexpr int CHUNK_BYTES = 16;

// A row this short cannot fill a cache line, and a matrix with such rows needs a path of its own.
constexpr int SKINNY_BYTES = 128;

// The most of a flat array that one block takes.
constexpr int STRETCH_BYTES = 16384;

// Whole chunks on both sides.
cb_status transpose_aligned(cb_context *context, const cb_transpose_args &job);
// Any pitch and alignment.
cb_status transpose_ragged(cb_context *context, const cb_transpose_args &job);
// One side has tight rows of at most SKINNY_BYTES.
cb_status transpose_skinny(cb_context *context, const cb_transpose_args &job, bool input_is_narrow);
// The input's are also of two to four elements, and the planes are whole chunks.
bool has_few_planes(const cb_transpose_args &job);
cb_status transpose_few_planes(cb_context *context, const cb_transpose_args &job);
// Both sides are tight, and a matrix has at most STRETCH_BYTES.
cb_status transpose_small(cb_context *context, const cb_transpose_args &job);

// Calls start() with a value of the unsigned type of this size.
template <typename Start>
static cb_status with_element(int64_t bytes, Start start) {
    if (bytes == 1)
        return start(uint8_t{1});
    if (bytes == 2)
        return start(uint16_t{2});
    return bytes == 4 ? start(uint32_t{4}) : start(uint64_t{8});
}

// A block's matrix, and its tile there. Neighbouring blocks write neighbouring memory.
struct tile_place {
    int64_t matrix, down, across;
};

DEVICE_FUNCTION tile_place place_of_block(unsigned tiles_down, unsigned tiles_across) {
    const unsigned column = blockIdx.x / tiles_down;
    return {column / tiles_across, blockIdx.x % tiles_down, column % tiles_across};
}

template <typename Element>
union chunk {
    static constexpr int LENGTH = CHUNK_BYTES / sizeof(Element);
    uint4 bits;
    Element elements[LENGTH];
};

// How many elements `pointer` lies past a multiple of `bytes`.
template <typename Element>
DEVICE_FUNCTION int excess(const Element *pointer, int bytes = CHUNK_BYTES) {
    return (unsigned)(uintptr_t)pointer % bytes / sizeof(Element);
}

// The aligned chunk at `at`, of which only the elements from `begin` to `end` may be touched.
// Those limits may lie outside the chunk. A chunk that they cut goes element by element.
template <typename Element>
DEVICE_FUNCTION chunk<Element> load_chunk(const Element *at, int begin, int end) {
    constexpr int LENGTH = chunk<Element>::LENGTH;
    if (begin <= 0 && end >= LENGTH)
        return {*reinterpret_cast<const uint4 *>(at)};
    unsigned __int128 bits = 0;
#pragma unroll 1
    for (int i = max(begin, 0); i < min(end, LENGTH); i++)
        bits |= (unsigned __int128)at[i] << (i * 8 * sizeof(Element));
    return {
        {(uint32_t)bits, (uint32_t)(bits >> 32), (uint32_t)(bits >> 64), (uint32_t)(bits >> 96)}};
}

template <typename Element>
DEVICE_FUNCTION void store_chunk(Element *at, int begin, int end, chunk<Element> value) {
    constexpr int LENGTH = chunk<Element>::LENGTH;
    if (begin <= 0 && end >= LENGTH) {
        *reinterpret_cast<uint4 *>(at) = value.bits;
        return;
    }
#pragma unroll
    for (int i = 0; i < LENGTH; i++)
        if (i >= begin && i < end)
            at[i] = value.elements[i];
}
