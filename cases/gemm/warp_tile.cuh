// The four warps of common/warp_tile.cuh, storing their tile of a plain C.
#pragma once

#include "common/warp_tile.cuh"
#include "gemm/ladder.cuh"

DEVICE_FUNCTION void store_sums(const plain_gemm &gemm, const warp_sums &sums) {
#pragma unroll
    for (int i = 0; i < WARP_TILE / 16; i++)
#pragma unroll
        for (int j = 0; j < WARP_TILE / 8; j++)
            store_fragment(gemm, blockIdx.y * TILE + warp_row() + i * 16,
                           blockIdx.x * TILE + warp_column() + j * 8, sums[i][j]);
}
