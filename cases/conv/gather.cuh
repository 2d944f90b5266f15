// The steps of an implicit GEMM with mma.sync, which 04 to 07 put in different orders.
#pragma once

#include "common/warp_tile.cuh"
#include "conv/ladder.cuh"

#include <ptx/cp_async.cuh>

constexpr int ROWS_AT_ONCE = THREADS / ROW_CHUNKS, PASSES = TILE / ROWS_AT_ONCE;

// A thread copies the same chunk of the same few rows for every K tile.
using own_windows = window[PASSES];

DEVICE_FUNCTION int own_row(int pass) {
    return pass * ROWS_AT_ONCE + threadIdx.x / ROW_CHUNKS;
}

DEVICE_FUNCTION void find_windows(own_windows &windows, const convolution &job) {
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
        windows[pass] = window_of<unsigned>(job, blockIdx.x * TILE + own_row(pass));
}

// Commits a group even past the end of K, so that the count of groups in flight never changes.
// A copy of no bytes fills its chunk with zeros, which is all that padding needs.
DEVICE_FUNCTION void start_gather(tile_pair &tiles, const convolution &job,
                                  const own_windows &windows, int k_tile) {
    const int chunk = threadIdx.x % ROW_CHUNKS, k = k_tile * TILE_K + chunk * CHUNK;
    const tap offset = tap_at<unsigned>(job, k);
#pragma unroll
    for (int pass = 0; pass < PASSES && k < job.depth; pass++) {
        const int row = own_row(pass);
        const bf16 *source = value_at(job, windows[pass], offset);
        copy_async(chunk_at(tiles.a, row, chunk), source ? source : job.in,
                   source ? CHUNK_BYTES : 0);
        copy_async(chunk_at(tiles.b, row, chunk),
                   &job.filter[(blockIdx.y * TILE + row) * (int)job.depth + k]);
    }
    copy_async_commit();
}

DEVICE_FUNCTION void store_sums(const convolution &job, const warp_sums &sums) {
    store_tile(job, blockIdx.x * TILE, blockIdx.y * TILE, sums);
}
