// The four warps of common/warp_tile.cuh, storing their tile of a plain C.
#pragma once

#include "common/warp_tile.cuh"
#include "gemm/ladder.cuh"

DEVICE_FUNCTION void store_sums(const plain_gemm &gemm, const warp_sums &sums) {
    store_tile(gemm, blockIdx.y * TILE, blockIdx.x * TILE, sums);
}
