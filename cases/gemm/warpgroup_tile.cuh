// What 10_tma_wgmma taught: two warpgroups multiply a pair of tiles that TMA has loaded.
// From here on a third warpgroup comes first in the block, to do the loading.
#pragma once

#include "common/ring.cuh"
#include "common/swizzle.cuh"
#include "common/tensor_map.h"
#include "gemm/ladder.cuh"

#include <ptx/tma.cuh>
#include <ptx/wgmma.cuh>

constexpr int TILE_M = 128, TILE_N = 256, TILE_K = 64, STAGES = 4;
constexpr int WARPGROUP = 4 * WARP, CONSUMER_WARPS = TILE_M / 16;
constexpr int THREADS = WARPGROUP + CONSUMER_WARPS * WARP;

struct tile_pair {
    swizzled_tile<TILE_M> a;
    swizzled_tile<TILE_N> b;
};

struct factor_maps {
    CUtensorMap a, b;
};

using warpgroup_sums = float[TILE_N / 2];

static inline cb_status make_factor_maps(factor_maps *maps, const cb_gemm_args *args,
                                         int b_box_rows) {
    TRY(make_tensor_map(&maps->a, {args->a, sizeof(bf16), args->m, args->k, args->k}, TILE_M));
    return make_tensor_map(&maps->b, {args->b, sizeof(bf16), args->n, args->k, args->k},
                           b_box_rows);
}

// Each consumer warp owns 16 rows of the tile.
DEVICE_FUNCTION int consumer_warp() {
    return (threadIdx.x - WARPGROUP) / WARP;
}

// Starts this warpgroup's share of the tiles' product, as one group, and does not wait for it.
DEVICE_FUNCTION void start_products(warpgroup_sums &sums, const tile_pair &tiles, bool accumulate) {
    const uint64_t a = tile_descriptor(tiles.a, consumer_warp() / 4 * 64);
    const uint64_t b = tile_descriptor(tiles.b, 0);
    wgmma_fence();
#pragma unroll
    for (int step = 0; step < TILE_K / 16; step++)
        wgmma(sums, a + step * DESCRIPTOR_K_STEP, b + step * DESCRIPTOR_K_STEP,
              accumulate || step > 0);
    wgmma_commit();
}

DEVICE_FUNCTION void store_sums(const plain_gemm &gemm, int first_row, int first_column,
                                const warpgroup_sums &sums) {
#pragma unroll
    for (int j = 0; j < TILE_N / 8; j++)
        store_fragment(gemm, first_row + consumer_warp() * 16, first_column + j * 8, &sums[4 * j]);
}
