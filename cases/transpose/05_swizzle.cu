// Parent:  04_padding, whose rows are not aligned for wider accesses.
// Change:  no padding. Element (row, column) is stored at column ^ row, which permutes each row:
//
//              bank    0 1 2 3          A row still covers every bank once,
//              row 0   0 1 2 3          and now a column does too.
//              row 1   1 0 3 2
//              row 2   2 3 0 1
//
// Verdict: as fast as padding, with nothing wasted. Each thread still moves 4 bytes at a time.
#include "transpose/ladder.cuh"

constexpr int TILE = 32, BLOCK_ROWS = 8;

static __global__ void swizzle_kernel(plain_transpose job) {
    __shared__ float tile[TILE][TILE];
    const float *in = &job.in[blockIdx.y * TILE * job.ldin + blockIdx.x * TILE];
    float *out = &job.out[blockIdx.x * TILE * job.ldout + blockIdx.y * TILE];
    const int lane = threadIdx.x;

    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int row = step + threadIdx.y;
        tile[row][lane ^ row] = in[row * job.ldin + lane];
    }
    __syncthreads(); // a column holds what every other warp wrote
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int column = step + threadIdx.y;
        out[column * job.ldout + lane] = tile[lane][column ^ lane];
    }
}

static cb_status swizzle(cb_context *context, const cb_transpose_args *args) {
    return launch(context, swizzle_kernel, {tile_grid(args, TILE), dim3(TILE, BLOCK_ROWS)},
                  plain(args));
}

ATTEMPT(swizzle, .title = "an XOR swizzle", .parent = 4, .accepts = whole_tiles<TILE>)
