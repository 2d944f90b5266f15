// Parent:  none.
// Change:  the definition. A warp reads along a row, and so writes down a column.
// Verdict: exact, and limited by its stores. A load touches 4 sectors and uses all of them; a store
//          touches 32, and fills an eighth of each.
#include "transpose/ladder.cuh"

constexpr int TILE = 32, BLOCK_ROWS = 8;

static __global__ void naive_kernel(plain_transpose job) {
    const int column = blockIdx.x * TILE + threadIdx.x;
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        const int row = blockIdx.y * TILE + step + threadIdx.y;
        if (row < job.rows && column < job.cols)
            job.out[column * job.ldout + row] = job.in[row * job.ldin + column];
    }
}

static cb_status naive(cb_context *context, const cb_transpose_args *args) {
    return launch(context, naive_kernel, {tile_grid(args, TILE), dim3(TILE, BLOCK_ROWS)},
                  plain(args));
}

ATTEMPT(naive, .title = "read rows, write columns", .accepts = whole_tiles<1>)
