// Parent:  none.
// Change:  the definition, with one thread for each element of C.
// Verdict: exact, and limited by how it loads. The lanes of a warp walk 32 different rows of B, so
//          one load touches 32 sectors and uses two bytes of each.
#include "gemm/ladder.cuh"

constexpr int BLOCK_ROWS = 8;

static __global__ void naive_kernel(plain_gemm gemm) {
    const int row = blockIdx.y * BLOCK_ROWS + threadIdx.y;
    const int column = blockIdx.x * WARP + threadIdx.x;
    if (row >= gemm.m || column >= gemm.n)
        return;

    float sum = 0;
    for (int k = 0; k < gemm.k; k++)
        sum += (float)gemm.a[row * gemm.k + k] * (float)gemm.b[column * gemm.k + k];
    gemm.c[row * gemm.n + column] = sum;
}

static cb_status naive(cb_context *context, const cb_gemm_args *args) {
    return launch(context, naive_kernel,
                  {tile_grid(args, BLOCK_ROWS, WARP), dim3(WARP, BLOCK_ROWS)}, plain(args));
}

ATTEMPT(naive, .title = "one thread an output", .accepts = multiples_of<1, 1, 1>)
