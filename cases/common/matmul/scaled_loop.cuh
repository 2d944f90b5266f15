// The consumers' loop for e4m3. The tensor cores keep only 14 bits of a sum, so each K tile starts
// from zero in accumulators of its own, and is then promoted: scaled, and added to the true sums by
// the fp32 units. The warpgroups drift apart, so that one promotes while the other multiplies.
#pragma once

#include "common/matmul/staging.cuh"

struct factor_scales {
    const float *a, *b;
    cb_scaling kind;
    int k_tiles; // in a row of block scales
};

// The four lanes of a quad have sums in the same rows of A, two in each strip. So each lane loads
// the scales of one of those rows, and of its tile's block of B.
struct own_scales {
    const float *row, *block;
    int step; // from one K tile to the next; 0 if the scales do not change along K
};

// Beyond the edge, a thread takes the last row's.
DEVICE_FUNCTION own_scales scales_for(const factor_scales &scales, const region &place, int column,
                                      int k_tile, int step) {
    const unsigned thread = thread_in_warpgroup();
    const int row =
        (int)(thread / WARP * 16 + thread % WARP / 4 + thread % 2 * 8 + thread / 2 % 2 * STRIP);
    const bool by_blocks = scales.kind == CB_BLOCK_SCALES;
    const auto at = [&](const float *first, int64_t index) {
        return first + (by_blocks ? index * scales.k_tiles + k_tile : index);
    };
    return {at(scales.a, place.row + min(row, place.rows - 1)),
            at(scales.b, by_blocks ? column / SCALE_BLOCK : column),
            by_blocks && min(place.rows, place.columns) > 0 ? step : 0};
}

// The scales of a thread's rows, from the lanes that loaded them.
template <int STRIPS>
DEVICE_FUNCTION void share_scales(float (&by_row)[STRIPS][2], float own) {
    constexpr int QUAD = 4;
#pragma unroll
    for (int row = 0; row < 2 * STRIPS; row++)
        by_row[row / 2][row % 2] = __shfl_sync(ALL_LANES, own, row, QUAD);
}

// As multiply_k_tiles(), but nothing is left running. Only a job's last stage is left unreleased.
// The strips take turns in the same accumulators.
template <typename Format, int STRIPS, int COUNT>
DEVICE_FUNCTION void promote_k_tiles(float (&sums)[STRIPS][COUNT], const own_scales &scales,
                                     ring_reader &reader, int begin, int end, int k_tiles) {
    static_assert(2 * COUNT == SCALE_BLOCK && Format::K_TILE == SCALE_BLOCK);
    const float *row = scales.row + begin * scales.step,
                *block = scales.block + begin * scales.step;
    float2 loaded = {1, 1};
    float by_row[STRIPS][2] = {};
    const auto load_scales = [&](int k) {
        if ((scales.step != 0) & (k < end))
            loaded = {*row, *block};
        row += scales.step, block += scales.step;
    };
    // This runs under the products of the K tile before. Its branch and its loop keep ptxas
    // from moving any of it to where the tensor cores would wait.
    const auto get_ready = [&](int k) {
        if (k == end)
            return;
        share_scales(by_row, loaded.x * loaded.y);
        load_scales(k + 1);
        mbarrier_wait_briefly(&reader.barriers->full[reader.place.stage], reader.place.parity);
    };
    load_scales(begin);
    get_ready(begin);
#pragma unroll 1
    for (int k = begin; k < end; k++) {
#pragma unroll
        for (int strip = 0; strip < STRIPS; strip++) {
            const float own[] = {by_row[strip][0], by_row[strip][1]};
            float part[COUNT]; // the first product overwrites them
            wgmma_fence();
#pragma unroll
            for (int step = 0; step < Format::STEPS; step++)
                Format::template multiply<2 * COUNT, true, true>(
                    part, moved(reader.m, strip * sizeof(panel) / 16 + step * DESCRIPTOR_K_STEP),
                    moved(reader.n, step * DESCRIPTOR_K_STEP), step > 0);
            wgmma_commit();
            if (strip == STRIPS - 1) {
                move_on(reader);
                get_ready(k + 1);
            }
            wgmma_finish(part);
            if (strip == STRIPS - 1 && k + 1 < k_tiles)
                release_previous(reader);
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                sums[strip][i] = fmaf(own[i / 2 % 2], part[i], sums[strip][i]);
        }
    }
}

// Row scales are the same all along K, so they wait for the end.
template <int STRIPS, int COUNT>
DEVICE_FUNCTION void apply_row_scales(float (&sums)[STRIPS][COUNT], const own_scales &scales,
                                      int columns) {
    const int first = (int)thread_index_here() % 4 * 2;
    float by_row[STRIPS][2];
    share_scales(by_row, *scales.row);
#pragma unroll
    for (int i = 0; i < COUNT / 2; i++) {
        const float by_column = scales.block[min(i / 2 * 8 + first + i % 2, columns - 1)];
#pragma unroll
        for (int row = 0; row < 2 * STRIPS; row++)
            sums[row / 2][i / 2 * 4 + row % 2 * 2 + i % 2] *= by_row[row / 2][row % 2] * by_column;
    }
}
