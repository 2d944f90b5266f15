// How a product is cut up for the Hopper pipeline, and the cost model that chooses the cut.
#pragma once

#include "common/context.h"

BEGIN_C

enum { K_TILE = 64, MOST_STAGES = 8 };

typedef struct product_size {
    int64_t rows, columns, k_tiles;
    double bytes;       // that must cross the memory bus, whatever the tiling
    bool is_transposed; // a factor arrives in panels, for which there are fewer kernels
} product_size;

// A cluster works on a stack of tiles. Its blocks side by side share their tile of A, and those
// one above the other share their tile of B.
typedef struct tiling {
    int tile_rows, tile_columns;
    int cluster_rows, cluster_columns; // 1 or 2 blocks
    int splits;                        // of K; partial_sums.cuh adds them up
    int stages, blocks;
    int band;           // in stacks: schedule.cuh walks down the columns of one band at a time
    double nanoseconds; // predicted
    bool snakes;
} tiling;

// Every tiling that the pipeline can run, up to MOST_TILINGS. Returns their number.
enum { MOST_TILINGS = 192 };
int list_tilings(const cb_context *context, const product_size *work, tiling *tilings);

// The one predicted to be fastest. It depends only on the sizes and the card.
tiling choose_tiling(const cb_context *context, const product_size *work);

// Each consumer warp has an outbox, and the barriers take the first KiB.
SHARED_FUNCTION int consumer_warps(int tile_rows) {
    return tile_rows == 64 ? 4 : 8;
}

SHARED_FUNCTION int bytes_before_ring(int tile_rows) {
    return 1024 + consumer_warps(tile_rows) * 4096;
}

SHARED_FUNCTION int stage_bytes(int tile_rows, int tile_columns) {
    return (tile_rows + tile_columns) * K_TILE * 2;
}

END_C
