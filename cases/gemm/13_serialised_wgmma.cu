// Parent:  12_warp_specialised.
// Change:  one assert() in the main loop, which never fires.
// Verdict: slower. An assert is a function call, and ptxas will not keep a wgmma in flight across
//          one, so it waits after every wgmma in the kernel. Only an info line, C7510, says so.
#include "gemm/warpgroup_tile.cuh"

#include <assert.h>

//                  full[stage]: its bytes have landed
//     producer  -------------------------------------->  consumers
//               <--------------------------------------
//                  empty[stage]: every warp has read it
struct shared_layout {
    tile_pair ring[STAGES];
    mbarrier full[STAGES], empty[STAGES];
};

DEVICE_FUNCTION void produce(shared_layout &shared, const plain_gemm &gemm,
                             const factor_maps &maps) {
    ring_place place = {};
    for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
        // The readers of the lap before. On the first lap that phase counts as complete.
        mbarrier_wait(&shared.empty[place.stage], place.parity ^ 1);
        mbarrier *full = &shared.full[place.stage];
        mbarrier_arrive_expecting(full, sizeof(tile_pair));
        tma_load(&shared.ring[place.stage].a, &maps.a, blockIdx.y * TILE_M, first_k, full);
        tma_load(&shared.ring[place.stage].b, &maps.b, blockIdx.x * TILE_N, first_k, full);
        advance(place, STAGES);
    }
}

DEVICE_FUNCTION void release(shared_layout &shared, int stage) {
    if (threadIdx.x % WARP == 0)
        mbarrier_arrive(&shared.empty[stage]);
}

DEVICE_FUNCTION void consume(shared_layout &shared, const plain_gemm &gemm) {
    warpgroup_sums sums; // the first product overwrites them
    ring_place place = {};
    int previous_stage = 0;
    for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
        assert(first_k + TILE_K <= gemm.k);
        mbarrier_wait(&shared.full[place.stage], place.parity);
        start_products(sums, shared.ring[place.stage], first_k > 0);
        wgmma_wait<1>(); // the previous stage has been read, and this one keeps the cores busy
        if (first_k > 0)
            release(shared, previous_stage);
        previous_stage = place.stage;
        advance(place, STAGES);
    }
    wgmma_finish(sums);
    store_sums(gemm, blockIdx.y * TILE_M, blockIdx.x * TILE_N, sums);
}

static __global__ void __launch_bounds__(THREADS, 1)
    serialised_wgmma_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    if (threadIdx.x < STAGES) {
        mbarrier_init(&shared.full[threadIdx.x], 1);
        mbarrier_init(&shared.empty[threadIdx.x], CONSUMER_WARPS);
        mbarrier_publish_inits();
    }
    __syncthreads(); // the barriers exist before anyone waits on them

    if (threadIdx.x >= WARPGROUP)
        consume(shared, gemm);
    else if (threadIdx.x < WARP && elect_one())
        produce(shared, gemm, maps);
}

static cb_status serialised_wgmma(cb_context *context, const cb_gemm_args *args) {
    factor_maps maps;
    TRY(make_factor_maps(&maps, args, TILE_N));
    return launch(context, serialised_wgmma_kernel,
                  {tile_grid(args, TILE_M, TILE_N), THREADS, sizeof(shared_layout)}, plain(args),
                  maps);
}

ATTEMPT(serialised_wgmma, .title = "an assert serialises wgmma", .parent = 12, .needs = HOPPER,
        .accepts = multiples_of<TILE_M, TILE_N, TILE_K>, .is_slower = true,
        .compiler_says = "C7510")
