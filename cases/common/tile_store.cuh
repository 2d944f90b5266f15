// The finals' overlapped epilogue on Hopper (gemm/16 introduces it): a warp rounds its sums into
// spare registers, and sends them by TMA a slice at a time while the next tile is multiplied.
#pragma once

#include "common/epilogue.cuh"
#include "common/swizzle.cuh"

#include <ptx/mma.cuh>
#include <ptx/tma.cuh>

static inline bool suits_tma_store(const epilogue &to) {
    return !to.is_f32 && to.beta == 0 && is_aligned(to.out, CHUNK_BYTES) &&
           to.pitch * sizeof(bf16) % CHUNK_BYTES == 0 &&
           to.columns * sizeof(bf16) % CHUNK_BYTES == 0 && is_aligned(to.bias, sizeof(uint32_t));
}

// A warp's own shared memory, for whichever epilogue the launch uses.
union outbox {
    swizzled_tile<SLICE_ROWS> rounded[2];
    slice_buffer sums;
};

template <int SLICES>
struct held_tile {
    uint32_t matrices[SLICES][SLICE_COLUMNS / 16][4];
    int row, column;
};

// Lane l holds the biases of columns 2l and 2l + 1 of each slice. Load them a main loop ahead.
template <int SLICES>
DEVICE_FUNCTION void load_biases(uint32_t (&biases)[SLICES], const epilogue &to, int first_column) {
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        const int column = first_column + slice * SLICE_COLUMNS + threadIdx.x % WARP * 2;
        biases[slice] =
            to.bias && column < to.columns ? static_cast<const uint32_t *>(to.bias)[column / 2] : 0;
    }
}

template <int SLICES>
DEVICE_FUNCTION void hold(held_tile<SLICES> &held, const float (&sums)[SLICES * SLICE_SUMS],
                          const epilogue &to, const uint32_t (&biases)[SLICES]) {
    if (to.alpha == 1 && !to.bias && !to.relu) { // the tensor cores are waiting
#pragma unroll
        for (int i = 0; i < SLICES * SLICE_SUMS / 2; i++)
            held.matrices[i / 16][i / 4 % 4][i % 4] = round_pair(sums[2 * i], sums[2 * i + 1]);
        return;
    }
    const uint32_t floor = to.relu ? 0 : round_pair(-INFINITY, -INFINITY);
#pragma unroll
    for (int group = 0; group < SLICES * 8; group++) { // of eight columns
        const uint32_t pair =
            __shfl_sync(ALL_LANES, biases[group / 8], group % 8 * 4 + threadIdx.x % 4);
#pragma unroll
        for (int i = 2 * group; i < 2 * group + 2; i++)
            held.matrices[i / 16][i / 4 % 4][i % 4] =
                larger_pair(floor, round_pair(fmaf(to.alpha, sums[2 * i], left_of(pair)),
                                              fmaf(to.alpha, sums[2 * i + 1], right_of(pair))));
    }
}

template <int SLICES>
DEVICE_FUNCTION void send_slice(const held_tile<SLICES> &held, int slice, outbox &via,
                                const CUtensorMap &map) {
    const int lane = threadIdx.x % WARP;
    swizzled_tile<SLICE_ROWS> &staged = via.rounded[slice % 2];
    if (slice == 0 && SLICES % 2 == 1)
        tma_store_wait<0>(); // the last store has read this half
    else
        tma_store_wait<1>(); // the store before last has
    __syncwarp();
#pragma unroll
    for (int i = 0; i < SLICE_COLUMNS / 16; i++)
        store_matrices(chunk_at(staged, lane % 16, 2 * i + lane / 16), held.matrices[slice][i]);
    fence_async_proxy(); // every lane's writes come before TMA's reads
    __syncwarp();
    if (elect_one()) {
        tma_store(&map, held.row, held.column + slice * SLICE_COLUMNS, &staged);
        tma_store_commit();
    }
}
