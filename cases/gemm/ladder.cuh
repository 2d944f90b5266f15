// The problem as the numbered attempts see it: C = A B, with K contiguous in both A and B.
//
//     A: m rows of k        B: n rows of k        C[row][column] = dot(A[row], B[column])
#pragma once

#include "common/bf16.cuh"
#include "gemm/case.h"

struct plain_gemm {
    const bf16 *a, *b;
    bf16 *c;
    int m, n, k;
};

static inline plain_gemm plain(const cb_gemm_args *args) {
    return {static_cast<const bf16 *>(args->a),
            static_cast<const bf16 *>(args->b),
            static_cast<bf16 *>(args->c),
            (int)args->m,
            (int)args->n,
            (int)args->k};
}

// For a record's .accepts.
template <int M, int N, int K>
static cb_status multiples_of(const shape *of) {
    return gemm_accepts_plain(of, M, N, K);
}

template <int M, int N, int K>
static cb_status with_epilogue(const shape *of) {
    return gemm_accepts_epilogue(of, M, N, K);
}

// One block a tile of C, with x along its columns.
static inline dim3 tile_grid(const cb_gemm_args *args, int tile_m, int tile_n) {
    return dim3(ceil_div(args->n, tile_n), ceil_div(args->m, tile_m));
}

// Rounds two neighbouring sums and stores them as one word.
DEVICE_FUNCTION void store_pair(const plain_gemm &gemm, int row, int column, float left,
                                float right) {
    *reinterpret_cast<uint32_t *>(&gemm.c[row * gemm.n + column]) = round_pair(left, right);
}

// Stores the 16x8 sums that a warp holds after an mma or a wgmma (ptx/mma.cuh draws the layout).
DEVICE_FUNCTION void store_fragment(const plain_gemm &gemm, int first_row, int first_column,
                                    const float *sums) {
    const int lane = threadIdx.x % WARP;
    const int row = first_row + lane / 4, column = first_column + lane % 4 * 2;
    store_pair(gemm, row, column, sums[0], sums[1]);
    store_pair(gemm, row + 8, column, sums[2], sums[3]);
}
