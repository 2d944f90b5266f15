// The Hopper path: 16_overlapped_epilogue for any shape. TMA supplies zeros beyond the edges of A
// and B, so the main loop never sees an edge.
#include "common/ring.cuh"
#include "common/tensor_map.h"
#include "common/tile_store.cuh"
#include "gemm/final/paths.cuh"

#include <ptx/cluster.cuh>
#include <ptx/wgmma.cuh>

constexpr int TILE_M = 128, TILE_N = 256, TILE_K = 64, STAGES = 4, SLICES = TILE_N / SLICE_COLUMNS;
constexpr int PRODUCER_WARPS = 4, CONSUMER_WARPS = TILE_M / SLICE_ROWS;
constexpr int THREADS = (PRODUCER_WARPS + CONSUMER_WARPS) * WARP;
constexpr int PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232;

struct shared_layout {
    struct {
        swizzled_tile<TILE_M> a;
        swizzled_tile<TILE_N> b;
    } ring[STAGES];
    outbox outboxes[CONSUMER_WARPS];
    mbarrier full[STAGES], empty[STAGES];
};

struct hopper_job {
    CUtensorMap a, b, c_map;
    epilogue c;
    bool stores_by_tma;
    int cluster;                    // 1, or 2 blocks one above the other
    int stacks_down, stacks_across; // a stack is the tiles of one cluster
    int band, k_tiles;
};

struct corner {
    int row, column;
};

// Down the columns of a band, and back along the next band so that the L2 still holds its first B.
DEVICE_FUNCTION corner corner_of(const hopper_job &job, int tile) {
    const int stack = tile / job.cluster, band_stacks = job.band * job.stacks_across;
    const int band = stack / band_stacks, within = stack % band_stacks;
    const int height = min(job.band, job.stacks_down - band * job.band);
    const int across = band % 2 ? job.stacks_across - 1 - within / height : within / height;
    return {((band * job.band + within % height) * job.cluster + cluster_rank()) * TILE_M,
            across * TILE_N};
}

SHARED_FUNCTION int tile_count(const hopper_job &job) {
    return job.stacks_down * job.stacks_across * job.cluster;
}

DEVICE_FUNCTION void produce(shared_layout &shared, const hopper_job &job) {
    const int share = cluster_rank() * (TILE_N / 2);
    ring_place place = {};
    for (int tile = blockIdx.x; tile < tile_count(job); tile += gridDim.x) {
        const corner at = corner_of(job, tile);
        for (int k_tile = 0; k_tile < job.k_tiles; k_tile++, advance(place, STAGES)) {
            auto &tiles = shared.ring[place.stage];
            mbarrier *full = &shared.full[place.stage];
            mbarrier_wait(&shared.empty[place.stage], place.parity ^ 1);
            mbarrier_arrive_expecting(full, sizeof tiles);
            tma_load(&tiles.a, &job.a, at.row, k_tile * TILE_K, full);
            if (job.cluster == 1)
                tma_load(&tiles.b, &job.b, at.column, k_tile * TILE_K, full);
            else
                tma_multicast(tiles.b.chunks[share], &job.b, at.column + share, k_tile * TILE_K,
                              full, 0b11);
        }
    }
}

DEVICE_FUNCTION void consume(shared_layout &shared, const hopper_job &job, int warp) {
    const int lane = threadIdx.x % WARP;
    float sums[TILE_N / 2]; // the first product overwrites them
    ring_place place = {};
    const auto release_previous = [&] {
        if (lane < job.cluster)
            mbarrier_arrive_in(&shared.empty[(place.stage + STAGES - 1) % STAGES], lane);
    };
    const auto multiply_stage = [&](bool is_first) {
        const uint64_t a = tile_descriptor(shared.ring[place.stage].a, warp / 4 * 64);
        const uint64_t b = tile_descriptor(shared.ring[place.stage].b, 0);
        mbarrier_wait(&shared.full[place.stage], place.parity);
        wgmma_fence();
#pragma unroll
        for (int step = 0; step < TILE_K / 16; step++)
            wgmma(sums, a + step * DESCRIPTOR_K_STEP, b + step * DESCRIPTOR_K_STEP,
                  !is_first || step > 0);
        wgmma_commit();
        wgmma_wait<1>(); // the previous stage has been read
        if (!is_first)
            release_previous();
        advance(place, STAGES);
    };

    held_tile<SLICES> held = {};
    for (int tile = blockIdx.x; tile < tile_count(job); tile += gridDim.x) {
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            if (slice == 0 || slice < job.k_tiles)
                multiply_stage(slice == 0);
            if (job.stores_by_tma && tile >= (int)gridDim.x)
                send_slice(held, slice, shared.outboxes[warp], job.c_map);
        }
        const corner at = corner_of(job, tile);
        uint32_t biases[SLICES] = {};
        if (job.stores_by_tma)
            load_biases(biases, job.c, at.column);
        for (int k_tile = SLICES; k_tile < job.k_tiles; k_tile++)
            multiply_stage(false);
        wgmma_finish(sums);
        release_previous();

        held.row = at.row + warp * SLICE_ROWS;
        held.column = at.column;
        if (!job.stores_by_tma)
#pragma unroll
            for (int slice = 0; slice < SLICES; slice++)
                finish_slice(job.c, shared.outboxes[warp].sums, &sums[slice * SLICE_SUMS], held.row,
                             held.column + slice * SLICE_COLUMNS);
        hold(held, sums, job.c, biases);
    }
#pragma unroll
    for (int slice = 0; slice < SLICES && job.stores_by_tma; slice++)
        send_slice(held, slice, shared.outboxes[warp], job.c_map);
    tma_store_wait<0>(); // shared memory must outlive the stores that read it
}

static __global__ void __launch_bounds__(THREADS, 1)
    hopper_kernel(const __grid_constant__ hopper_job job) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    // Through a shuffle, ptxas knows that it is the same in every lane and keeps it in a uniform
    // register.
    const int warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
    let_next_grid_start();
    if (threadIdx.x < STAGES) {
        mbarrier_init(&shared.full[threadIdx.x], 1);
        mbarrier_init(&shared.empty[threadIdx.x], job.cluster * CONSUMER_WARPS);
        mbarrier_publish_inits();
    }
    if (warp == 1 && elect_one()) {
        tma_prefetch_map(&job.a);
        tma_prefetch_map(&job.b);
    }
    cluster_sync(); // every block's barriers exist before anyone signals them
    wait_for_previous_grid();

    if (warp >= PRODUCER_WARPS) {
        grow_registers<CONSUMER_REGISTERS>();
        consume(shared, job, warp - PRODUCER_WARPS);
    } else {
        shrink_registers<PRODUCER_REGISTERS>();
        if (warp == 0 && elect_one())
            produce(shared, job);
    }
    __syncwarp();
    cluster_sync(); // no block exits while another may still signal it
}

cb_status multiply_on_hopper(cb_context *context, const product &job) {
    constexpr int BAND_ROWS = 2048;
    const int cluster = job.a.extent > TILE_M ? 2 : 1;
    hopper_job plan = {.c = job.c,
                       .stores_by_tma = suits_tma_store(job.c),
                       .cluster = cluster,
                       .stacks_down = (int)ceil_div(job.a.extent, cluster * TILE_M),
                       .stacks_across = (int)ceil_div(job.b.extent, TILE_N),
                       .band = BAND_ROWS / (cluster * TILE_M),
                       .k_tiles = (int)ceil_div(job.k, TILE_K)};
    TRY(make_tensor_map(&plan.a, {job.a.data, sizeof(bf16), job.a.extent, job.k, job.a.pitch},
                        TILE_M));
    TRY(make_tensor_map(&plan.b, {job.b.data, sizeof(bf16), job.b.extent, job.k, job.b.pitch},
                        TILE_N / cluster));
    if (plan.stores_by_tma)
        TRY(make_tensor_map(&plan.c_map,
                            {job.c.out, sizeof(bf16), job.c.rows, job.c.columns, job.c.pitch},
                            SLICE_ROWS));
    const dim3 grid = lesser(tile_count(plan), context->sm_count / cluster * cluster);
    return launch(context, hopper_kernel,
                  {grid, THREADS, sizeof(shared_layout), (unsigned)cluster, true}, plan);
}
