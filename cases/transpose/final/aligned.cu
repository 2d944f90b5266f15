// The path for matrices of whole, aligned chunks. A thread loads a square patch, one chunk of each
// of its rows, and transposes it in registers. Shared memory then only regroups whole chunks.
//
//     element bytes     1        2      4      8
//     patch           16 x 16  8 x 8  4 x 4  2 x 2
#include "transpose/final/paths.cuh"

#include <ptx/shared.cuh>

constexpr int PATCHES = 16; // in a tile, each way: rows of 256 bytes on both sides
constexpr int THREADS = PATCHES * PATCHES;

DEVICE_FUNCTION uint32_t word_of(const uint4 &bits, int index) {
    return index == 0 ? bits.x : index == 1 ? bits.y : index == 2 ? bits.z : bits.w;
}

// Word `word` of the patch's column `column`. Narrow elements are picked out by byte permutes.
template <typename Element>
DEVICE_FUNCTION uint32_t column_word(const uint4 (&rows)[chunk<Element>::LENGTH], int column,
                                     int word) {
    constexpr unsigned HALVES[] = {0x5410, 0x7632}; // the low or the high half of both words
    constexpr unsigned ZIPPED[] = {0x5140, 0x7362}; // the same halves, with their bytes interleaved
    if constexpr (sizeof(Element) == 8) {
        return word_of(rows[word / 2], column * 2 + word % 2);
    } else if constexpr (sizeof(Element) == 4) {
        return word_of(rows[word], column);
    } else if constexpr (sizeof(Element) == 2) {
        return __byte_perm(word_of(rows[2 * word], column / 2),
                           word_of(rows[2 * word + 1], column / 2), HALVES[column % 2]);
    } else {
        const auto zip = [&](int row) {
            return __byte_perm(word_of(rows[row], column / 4), word_of(rows[row + 1], column / 4),
                               ZIPPED[column / 2 % 2]);
        };
        return __byte_perm(zip(4 * word), zip(4 * word + 2), HALVES[column % 2]);
    }
}

template <typename Element>
static __global__ void __launch_bounds__(THREADS)
    aligned_kernel(cb_transpose_args job, unsigned tiles_down, unsigned tiles_across) {
    constexpr int SIDE = chunk<Element>::LENGTH;
    auto &tile = dynamic_shared<uint4[PATCHES * SIDE][PATCHES]>(); // as the output has it
    const tile_place place = place_of_block(tiles_down, tiles_across);
    const int64_t first_row = place.down * PATCHES * SIDE,
                  first_column = place.across * PATCHES * SIDE;
    let_next_grid_start();
    wait_for_previous_grid();

    const int down = threadIdx.x / PATCHES, across = threadIdx.x % PATCHES;
    if (first_row + down * SIDE < job.rows && first_column + across * SIDE < job.cols) {
        const Element *in = static_cast<const Element *>(job.in) +
                            (place.matrix * job.rows + first_row + down * SIDE) * job.ldin +
                            first_column + across * SIDE;
        uint4 rows[SIDE];
#pragma unroll
        for (int i = 0; i < SIDE; i++)
            rows[i] = *reinterpret_cast<const uint4 *>(in + i * job.ldin);
#pragma unroll
        for (int i = 0; i < SIDE; i++)
            tile[across * SIDE + i][down ^ (across % 8)] = {
                column_word<Element>(rows, i, 0), column_word<Element>(rows, i, 1),
                column_word<Element>(rows, i, 2), column_word<Element>(rows, i, 3)};
    }
    __syncthreads(); // an output row holds what every other warp wrote

    const int run = threadIdx.x % PATCHES;
    Element *out = static_cast<Element *>(job.out) +
                   (place.matrix * job.cols + first_column) * job.ldout + first_row + run * SIDE;
#pragma unroll
    for (int pass = 0; pass < SIDE; pass++) {
        const int column = pass * PATCHES + threadIdx.x / PATCHES;
        if (first_row + run * SIDE < job.rows && first_column + column < job.cols)
            *reinterpret_cast<uint4 *>(out + column * job.ldout) =
                tile[column][run ^ (column / SIDE % 8)];
    }
}

cb_status transpose_aligned(cb_context *context, const cb_transpose_args &job) {
    return with_element(job.element_bytes, [&]<typename Element>(Element) {
        constexpr int SIDE = chunk<Element>::LENGTH;
        const int64_t down = ceil_div(job.rows, PATCHES * SIDE),
                      across = ceil_div(job.cols, PATCHES * SIDE);
        return launch(context, aligned_kernel<Element>,
                      {.grid = dim3(job.batch * down * across),
                       .block = THREADS,
                       .shared_bytes = THREADS * SIDE * CHUNK_BYTES,
                       .starts_early = true},
                      job, down, across);
    });
}
