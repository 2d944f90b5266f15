// Parent:  02_shared_tile, whose warps spend time at a barrier.
// Change:  __syncwarp() in its place, as if each warp read only what it wrote.
// Verdict: wrong. A warp writes rows and reads columns, and a column crosses every warp's rows.
#include "transpose/ladder.cuh"

constexpr int TILE = 32, BLOCK_ROWS = 8;

static __global__ void missing_barrier_kernel(plain_transpose job) {
    __shared__ float tile[TILE][TILE];
    const float *in = &job.in[blockIdx.y * TILE * job.ldin + blockIdx.x * TILE];
    float *out = &job.out[blockIdx.x * TILE * job.ldout + blockIdx.y * TILE];
    const int lane = threadIdx.x;

    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int row = step + threadIdx.y;
        tile[row][lane] = in[row * job.ldin + lane];
    }
    __syncwarp(); // orders this warp's writes, and no other's
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int column = step + threadIdx.y;
        out[column * job.ldout + lane] = tile[lane][column];
    }
}

static cb_status missing_barrier(cb_context *context, const cb_transpose_args *args) {
    return launch(context, missing_barrier_kernel, {tile_grid(args, TILE), dim3(TILE, BLOCK_ROWS)},
                  plain(args));
}

ATTEMPT(missing_barrier, .title = "no barrier between the two halves", .parent = 2,
        .accepts = whole_tiles<TILE>, .expect = WRONG, .witness = {"rows=256 cols=256", ON_MODEL},
        .sanitizer = "racecheck")
