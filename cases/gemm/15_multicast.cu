// Parent:  14_persistent, in which every block fetches its own copy of B from the L2.
// Change:  clusters of two blocks. Each fetches half of the B tile, and TMA delivers it to both.
// Verdict: a third less traffic from the L2, which buys little time: the tensor cores were not
//          waiting for it. They still stop while a tile is stored.
#include "gemm/tile_order.cuh"
#include "gemm/warpgroup_tile.cuh"

#include <ptx/cluster.cuh>

// The blocks of a pair own tiles one above the other, so they need the same tile of B:
//
//     rank 0:   its own A    B, first half  --+--> both blocks
//     rank 1:   its own A    B, second half --+
constexpr int PAIR = 2, B_SHARE = TILE_N / PAIR, BOTH_RANKS = 0b11;

struct shared_layout {
    tile_pair ring[STAGES];
    mbarrier full[STAGES], empty[STAGES];
};

SHARED_FUNCTION int tile_count(const plain_gemm &gemm) {
    return gemm.m / TILE_M * (gemm.n / TILE_N);
}

DEVICE_FUNCTION tile_corner corner_of(const plain_gemm &gemm, int tile) {
    const tile_corner pair = corner_in_bands<PAIR * TILE_M, TILE_N>(tile / PAIR, gemm.m, gemm.n);
    return {pair.row + cluster_rank() * TILE_M, pair.column};
}

DEVICE_FUNCTION void produce(shared_layout &shared, const plain_gemm &gemm,
                             const factor_maps &maps) {
    const int share = cluster_rank() * B_SHARE;
    ring_place place = {};
    for (int tile = blockIdx.x; tile < tile_count(gemm); tile += gridDim.x) {
        const tile_corner corner = corner_of(gemm, tile);
        for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
            mbarrier_wait(&shared.empty[place.stage], place.parity ^ 1);
            mbarrier *full = &shared.full[place.stage];
            tile_pair &tiles = shared.ring[place.stage];
            mbarrier_arrive_expecting(full, sizeof tiles);
            tma_load(&tiles.a, &maps.a, corner.row, first_k, full);
            tma_multicast(tiles.b.chunks[share], &maps.b, corner.column + share, first_k, full,
                          BOTH_RANKS);
            advance(place, STAGES);
        }
    }
}

// Both producers write to this block's stage, so both must hear that it is free.
DEVICE_FUNCTION void release(shared_layout &shared, int stage) {
    const int lane = threadIdx.x % WARP;
    if (lane < PAIR)
        mbarrier_arrive_in(&shared.empty[stage], lane);
}

DEVICE_FUNCTION void consume(shared_layout &shared, const plain_gemm &gemm) {
    warpgroup_sums sums; // the first product overwrites them
    ring_place place = {};
    for (int tile = blockIdx.x; tile < tile_count(gemm); tile += gridDim.x) {
        int previous_stage = 0;
        for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
            mbarrier_wait(&shared.full[place.stage], place.parity);
            start_products(sums, shared.ring[place.stage], first_k > 0);
            wgmma_wait<1>(); // the previous stage has been read, and this one keeps the cores busy
            if (first_k > 0)
                release(shared, previous_stage);
            previous_stage = place.stage;
            advance(place, STAGES);
        }
        wgmma_finish(sums);
        release(shared, previous_stage);
        const tile_corner corner = corner_of(gemm, tile);
        store_sums(gemm, corner.row, corner.column, sums);
    }
}

static __global__ void __launch_bounds__(THREADS, 1)
    multicast_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    if (threadIdx.x < STAGES) {
        mbarrier_init(&shared.full[threadIdx.x], 1);
        mbarrier_init(&shared.empty[threadIdx.x], PAIR * CONSUMER_WARPS);
        mbarrier_publish_inits();
    }
    cluster_sync(); // both blocks' barriers exist before anyone signals them

    if (threadIdx.x >= WARPGROUP)
        consume(shared, gemm);
    else if (threadIdx.x < WARP && elect_one())
        produce(shared, gemm, maps);
    __syncwarp();
    cluster_sync(); // neither block exits while the other may still signal it
}

static cb_status multicast(cb_context *context, const cb_gemm_args *args) {
    factor_maps maps;
    TRY(make_factor_maps(&maps, args, B_SHARE));
    const dim3 grid = lesser(tile_count(plain(args)), context->sm_count / PAIR * PAIR);
    return launch(context, multicast_kernel, {grid, THREADS, sizeof(shared_layout), PAIR},
                  plain(args), maps);
}

ATTEMPT(multicast, .title = "clusters of two, with multicast", .parent = 14, .needs = HOPPER,
        .accepts = multiples_of<PAIR * TILE_M, TILE_N, TILE_K>, .exercise = "m=2304 n=512 k=128")
