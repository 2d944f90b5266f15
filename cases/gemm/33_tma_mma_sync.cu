// Parent:  29_eight_warps, whose threads each compute eight addresses and start eight copies a
//          turn.
// Change:  one thread has TMA fill the same ring. The warps multiply with mma.sync as before.
// Verdict: a little faster, and fit for Blackwell, which has TMA but no wgmma.
#include "common/tensor_map.h"
#include "gemm/eight_warps.cuh"

#include <ptx/tma.cuh>

struct shared_layout {
    tile_pair ring[STAGES];
    mbarrier full[STAGES];
};

struct factor_maps {
    CUtensorMap a, b;
};

DEVICE_FUNCTION void start_stage(shared_layout &shared, const factor_maps &maps, int k_tile) {
    tile_pair &to = shared.ring[k_tile % STAGES];
    mbarrier *full = &shared.full[k_tile % STAGES];
    mbarrier_arrive_expecting(full, sizeof to);
    tma_load(&to.a, &maps.a, blockIdx.y * TILE, k_tile * TILE_K, full);
    tma_load(&to.b, &maps.b, blockIdx.x * TILE, k_tile * TILE_K, full);
}

static __global__ void __launch_bounds__(THREADS, 2)
    tma_mma_sync_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    const int k_tiles = gemm.k / TILE_K;
    if (threadIdx.x < WARP && elect_one()) {
        for (mbarrier &barrier : shared.full)
            mbarrier_init(&barrier, 1);
        mbarrier_publish_inits();
        for (int k_tile = 0; k_tile < min(STAGES, k_tiles); k_tile++)
            start_stage(shared, maps, k_tile);
    }
    __syncthreads(); // the barriers exist before anyone waits on them

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < k_tiles; k_tile++) {
        mbarrier_wait(&shared.full[k_tile % STAGES], k_tile / STAGES % 2);
        multiply_tiles(sums, shared.ring[k_tile % STAGES], mma_16x8x16<CB_BF16>);
        fence_async_proxy(); // this thread's ldmatrix come before TMA's writes
        __syncthreads();     // and so do everyone's
        if (k_tile + STAGES < k_tiles && threadIdx.x < WARP && elect_one())
            start_stage(shared, maps, k_tile + STAGES);
    }
    for_each_pair(sums, [&](int row, int column, float left, float right) {
        store_pair(gemm, row, column, left, right);
    });
}

static cb_status tma_mma_sync(cb_context *context, const cb_gemm_args *args) {
    factor_maps maps;
    TRY(make_tensor_map(&maps.a, {args->a, sizeof(bf16), args->m, args->k, args->k}, TILE));
    TRY(make_tensor_map(&maps.b, {args->b, sizeof(bf16), args->n, args->k, args->k}, TILE));
    return launch(context, tma_mma_sync_kernel,
                  {tile_grid(args, TILE, TILE), THREADS, sizeof(shared_layout)}, plain(args), maps);
}

ATTEMPT(tma_mma_sync, .title = "TMA with mma.sync", .parent = 29, .needs = ANY_TMA,
        .accepts = multiples_of<TILE, TILE, TILE_K>, .exercise = "m=256 n=128 k=512")
