// Which block of the pipeline computes what, and which part of each tile it fetches.
#pragma once

#include "common/launch.cuh"
#include "common/tiling.h"

#include <ptx/cluster.cuh>

struct schedule {
    tiling cut;
    int stacks_down, stacks_across;
    int k_tiles, k_tiles_per_split;
    int jobs; // tiles times splits; block b takes jobs b, b + blocks, ...
};

static inline schedule schedule_of(const product_size &work, const tiling &cut) {
    const int down = (int)ceil_div(work.rows, cut.tile_rows * cut.cluster_rows);
    const int across = (int)ceil_div(work.columns, cut.tile_columns * cut.cluster_columns);
    return {cut,
            down,
            across,
            (int)work.k_tiles,
            (int)ceil_div(work.k_tiles, cut.splits),
            down * across * cut.splits * cut.cluster_rows * cut.cluster_columns};
}

SHARED_FUNCTION int cluster_size(const tiling &cut) {
    return cut.cluster_rows * cut.cluster_columns;
}

// The ranks of a cluster:    0 2
//                            1 3
DEVICE_FUNCTION int row_in_cluster(const tiling &cut) {
    return cluster_rank() & (cut.cluster_rows - 1);
}

DEVICE_FUNCTION int column_in_cluster(const tiling &cut) {
    return cluster_rank() >> (cut.cluster_rows - 1);
}

struct assignment {
    int row, column;
    int split, first_k_tile, k_tiles;
    bool backwards;
};

// Down the columns of a band, and back along the next band so that the L2 still holds its first B.
DEVICE_FUNCTION assignment assignment_of(const schedule &plan, unsigned job) {
    const tiling &cut = plan.cut;
    const unsigned stacks = plan.stacks_down * plan.stacks_across;
    unsigned stack = job >> (cut.cluster_rows + cut.cluster_columns - 2);
    const int split = cut.splits > 1 ? stack / stacks : 0;
    stack -= split * stacks;

    const unsigned band_stacks = cut.band * plan.stacks_across;
    const unsigned band = stack / band_stacks, within = stack % band_stacks;
    const unsigned height = min(cut.band, plan.stacks_down - (int)band * cut.band);
    const int down = band * cut.band + within % height;
    const int across = band % 2 ? plan.stacks_across - 1 - within / height : within / height;
    const int first_k_tile = split * plan.k_tiles_per_split;
    return {(down * cut.cluster_rows + row_in_cluster(cut)) * cut.tile_rows,
            (across * cut.cluster_columns + column_in_cluster(cut)) * cut.tile_columns, split,
            first_k_tile, min(plan.k_tiles_per_split, plan.k_tiles - first_k_tile)};
}

// Two blocks that need the same tile each fetch half of it, for both.
struct share {
    int tile_rows;  // along M for A, and N for B
    int half;       // 0 or 1
    uint16_t ranks; // of the two; 0 if this block fetches the whole tile for itself
};

DEVICE_FUNCTION share share_of_a(const tiling &cut) {
    const int ranks = (1 | 1 << cut.cluster_rows) << row_in_cluster(cut);
    return {cut.tile_rows, column_in_cluster(cut),
            (uint16_t)(cut.cluster_columns == 2 ? ranks : 0)};
}

DEVICE_FUNCTION share share_of_b(const tiling &cut) {
    const int ranks = 0b11 << 2 * column_in_cluster(cut);
    return {cut.tile_columns, row_in_cluster(cut), (uint16_t)(cut.cluster_rows == 2 ? ranks : 0)};
}
