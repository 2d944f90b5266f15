// Parent:  08_store_order, whose threads compute addresses and carry the data both ways.
// Change:  TMA loads and stores the tile. It cannot transpose, so the threads still do that, from
//          one buffer in shared memory to another, four by four.
// Verdict: slightly slower. The threads were never the limit. An SM holds six of these blocks
//          instead of eight, though that does not slow the final.
#include "common/swizzle.cuh"
#include "common/tensor_map.h"
#include "transpose/ladder.cuh"

#include <ptx/tma.cuh>

constexpr int TILE = 64, RUN = 4, THREADS = TILE / RUN * (TILE / RUN);
constexpr int BOX_COLUMNS = ROW_BYTES / sizeof(float), BOXES = TILE / BOX_COLUMNS; // side by side

struct shared_layout {
    swizzled_tile<TILE> in[BOXES], out[BOXES];
    mbarrier landed;
};

DEVICE_FUNCTION uint4 &run_at(swizzled_tile<TILE> (&boxes)[BOXES], int row, int run) {
    return *chunk_at(boxes[run / ROW_CHUNKS], row, run % ROW_CHUNKS);
}

static __global__ void __launch_bounds__(THREADS)
    tma_kernel(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    const int first_row = blockIdx.x * TILE, first_column = blockIdx.y * TILE;
    if (threadIdx.x < WARP && elect_one()) {
        mbarrier_init(&shared.landed, 1);
        mbarrier_publish_inits();
        mbarrier_arrive_expecting(&shared.landed, sizeof shared.in);
        for (int box = 0; box < BOXES; box++)
            tma_load(&shared.in[box], &in, first_row, first_column + box * BOX_COLUMNS,
                     &shared.landed);
    }
    __syncthreads(); // the barrier exists before anyone waits on it
    mbarrier_wait(&shared.landed, 0);

    // Lanes take their patches along a diagonal, so that both the reads and the writes spread over
    // the banks.
    const int down = threadIdx.x % (TILE / RUN),
              across = (down + threadIdx.x / (TILE / RUN)) % (TILE / RUN);
    uint4 patch[RUN];
    for (int i = 0; i < RUN; i++)
        patch[i] = run_at(shared.in, down * RUN + i, across);
    run_at(shared.out, across * RUN, down) = {patch[0].x, patch[1].x, patch[2].x, patch[3].x};
    run_at(shared.out, across * RUN + 1, down) = {patch[0].y, patch[1].y, patch[2].y, patch[3].y};
    run_at(shared.out, across * RUN + 2, down) = {patch[0].z, patch[1].z, patch[2].z, patch[3].z};
    run_at(shared.out, across * RUN + 3, down) = {patch[0].w, patch[1].w, patch[2].w, patch[3].w};
    fence_async_proxy();
    __syncthreads(); // every thread's writes come before TMA's reads

    if (threadIdx.x < WARP && elect_one()) {
        for (int box = 0; box < BOXES; box++)
            tma_store(&out, first_column, first_row + box * BOX_COLUMNS, &shared.out[box]);
        tma_store_commit();
        tma_store_wait<0>(); // shared memory must outlive the stores that read it
    }
}

static cb_status tma(cb_context *context, const cb_transpose_args *args) {
    CUtensorMap in, out;
    TRY(make_tensor_map(&in, {args->in, sizeof(float), args->rows, args->cols, args->ldin}, TILE));
    TRY(make_tensor_map(&out, {args->out, sizeof(float), args->cols, args->rows, args->ldout},
                        TILE));
    return launch(context, tma_kernel,
                  {dim3(args->rows / TILE, args->cols / TILE), THREADS, sizeof(shared_layout)}, in,
                  out);
}

ATTEMPT(tma, .title = "TMA in and out", .parent = 8, .needs = ANY_TMA,
        .accepts = whole_tiles<TILE, RUN>, .is_slower = true)
