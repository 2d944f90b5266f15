// Parent:  12_warp_specialised, which starts a new block, with an empty ring, for every tile.
// Change:  one block an SM loops over the tiles, so the producer loads the next tile while the
//          consumers store this one. The loop also gets to choose an order that suits the L2.
// Verdict: the ring never runs dry. Every block still fetches all of its A and B from the L2.
#include "gemm/warpgroup_tile.cuh"

//                  full[stage]: its bytes have landed
//     producer  -------------------------------------->  consumers
//               <--------------------------------------
//                  empty[stage]: every warp has read it
struct shared_layout {
    tile_pair ring[STAGES];
    mbarrier full[STAGES], empty[STAGES];
};

struct tile_corner {
    int row, column;
};

SHARED_FUNCTION int tile_count(const plain_gemm &gemm) {
    return gemm.m / TILE_M * (gemm.n / TILE_N);
}

// Tiles are numbered down the columns of a band. Those in flight then cover a near square of C,
// which needs the fewest rows of A and B:
//
//     0  3  6  9       band 0
//     1  4  7  10
//     2  5  8  11
//     12 15 ...        band 1
DEVICE_FUNCTION tile_corner corner_of(const plain_gemm &gemm, int tile) {
    constexpr int BAND = 2048 / TILE_M;
    const int band_tiles = BAND * (gemm.n / TILE_N);
    const int first = tile / band_tiles * BAND, within = tile % band_tiles;
    const int height = min(BAND, gemm.m / TILE_M - first);
    return {(first + within % height) * TILE_M, within / height * TILE_N};
}

DEVICE_FUNCTION void produce(shared_layout &shared, const plain_gemm &gemm,
                             const factor_maps &maps) {
    ring_place place = {};
    for (int tile = blockIdx.x; tile < tile_count(gemm); tile += gridDim.x) {
        const tile_corner corner = corner_of(gemm, tile);
        for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
            mbarrier_wait(&shared.empty[place.stage], place.parity ^ 1);
            mbarrier *full = &shared.full[place.stage];
            tile_pair &tiles = shared.ring[place.stage];
            mbarrier_arrive_expecting(full, sizeof tiles);
            tma_load(&tiles.a, &maps.a, corner.row, first_k, full);
            tma_load(&tiles.b, &maps.b, corner.column, first_k, full);
            advance(place, STAGES);
        }
    }
}

DEVICE_FUNCTION void release(shared_layout &shared, int stage) {
    if (threadIdx.x % WARP == 0)
        mbarrier_arrive(&shared.empty[stage]);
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
    persistent_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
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

static cb_status persistent(cb_context *context, const cb_gemm_args *args) {
    factor_maps maps;
    TRY(make_factor_maps(&maps, args, TILE_N));
    const dim3 grid = lesser(tile_count(plain(args)), context->sm_count);
    return launch(context, persistent_kernel, {grid, THREADS, sizeof(shared_layout)}, plain(args),
                  maps);
}

ATTEMPT(persistent, .title = "a persistent grid, in bands", .parent = 12, .needs = HOPPER,
        .accepts = multiples_of<TILE_M, TILE_N, TILE_K>, .exercise = "m=2304 n=512 k=128")
