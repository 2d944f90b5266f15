// Parent:  02_shared_tile, in which reading a column is a 32-way bank conflict.
// Change:  one unused float at the end of each row. Each row then starts one bank further on.
// Verdict: no conflicts, for 3% more shared memory. Its rows are no longer 16-byte aligned.
#include "transpose/ladder.cuh"

constexpr int TILE = 32, BLOCK_ROWS = 8;

static __global__ void padding_kernel(plain_transpose job) {
    __shared__ float tile[TILE][TILE + 1];
    const float *in = &job.in[blockIdx.y * TILE * job.ldin + blockIdx.x * TILE];
    float *out = &job.out[blockIdx.x * TILE * job.ldout + blockIdx.y * TILE];
    const int lane = threadIdx.x;

    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int row = step + threadIdx.y;
        tile[row][lane] = in[row * job.ldin + lane];
    }
    __syncthreads(); // a column holds what every other warp wrote
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int column = step + threadIdx.y;
        out[column * job.ldout + lane] = tile[lane][column];
    }
}

static cb_status padding(cb_context *context, const cb_transpose_args *args) {
    return launch(context, padding_kernel, {tile_grid(args, TILE), dim3(TILE, BLOCK_ROWS)},
                  plain(args));
}

ATTEMPT(padding, .title = "a padded tile", .parent = 2, .accepts = whole_tiles<TILE>)
