// Parent:  01_naive, whose stores fill an eighth of each sector.
// Change:  a tile turns the corner in shared memory, so global memory sees only rows.
// Verdict: both sides use whole sectors. The stride has moved to shared memory, where a column of
//          32 floats lies in one bank and takes 32 turns to read.
#include "transpose/ladder.cuh"

constexpr int TILE = 32, BLOCK_ROWS = 8;

static __global__ void shared_tile_kernel(plain_transpose job) {
    __shared__ float tile[TILE][TILE];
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

static cb_status shared_tile(cb_context *context, const cb_transpose_args *args) {
    return launch(context, shared_tile_kernel, {tile_grid(args, TILE), dim3(TILE, BLOCK_ROWS)},
                  plain(args));
}

ATTEMPT(shared_tile, .title = "a tile in shared memory", .parent = 1, .accepts = whole_tiles<TILE>)
