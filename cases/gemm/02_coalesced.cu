// Parent:  01_naive, whose loads use two bytes of every 32-byte sector.
// Change:  K is the contiguous axis, so the lanes of a warp share one output and spread along K.
// Verdict: every byte of a sector is used. Each multiply still costs two loads from global memory.
#include "gemm/ladder.cuh"

constexpr int BLOCK_ROWS = 8;

static __global__ void coalesced_kernel(plain_gemm gemm) {
    const int row = blockIdx.y * BLOCK_ROWS + threadIdx.y;
    const int column = blockIdx.x;
    const int lane = threadIdx.x;
    if (row >= gemm.m)
        return;

    float sum = 0;
    for (int k = lane; k < gemm.k; k += WARP)
        sum += (float)gemm.a[row * gemm.k + k] * (float)gemm.b[column * gemm.k + k];
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (lane == 0)
        gemm.c[row * gemm.n + column] = sum;
}

static cb_status coalesced(cb_context *context, const cb_gemm_args *args) {
    return launch(context, coalesced_kernel,
                  {tile_grid(args, BLOCK_ROWS, 1), dim3(WARP, BLOCK_ROWS)}, plain(args));
}

ATTEMPT(coalesced, .title = "a warp an output, lanes along K", .parent = 1,
        .accepts = multiples_of<1, 1, 1>)
