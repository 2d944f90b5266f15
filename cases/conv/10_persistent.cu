// Parent:  08_tma_im2col, whose tiles are so short that much of each is starting and storing.
// Change:  a block stays for all its tiles, so the producer runs ahead into the next one. As in
//          gemm/16, a finished tile is only rounded, and leaves by TMA under the next one.
// Verdict: the tensor cores no longer wait for a tile's store, or for the next block to start.
#include "conv/held_tile.cuh"

struct shared_layout {
    ring_layout ring;
    staging_buffer staging[CONSUMER_WARPS][SLICES];
};

SHARED_FUNCTION int tiles_across(const convolution &job) {
    return (int)job.filters / TILE;
}

SHARED_FUNCTION int tile_count(const convolution &job) {
    return (int)ceil_div(job.pixels, TILE) * tiles_across(job);
}

DEVICE_FUNCTION void produce(ring_layout &ring, const convolution &job, const conv_maps &maps) {
    ring_place place = {};
    for (int tile = blockIdx.x; tile < tile_count(job); tile += gridDim.x) {
        const window first = window_of<unsigned>(job, tile / tiles_across(job) * TILE);
        const pixel_place corner = {(int)first.image, first.row, first.column};
        const int filter = tile % tiles_across(job) * TILE;
        for (int tap = 0; tap < job.down.taps * job.across.taps; tap++) {
            const int down = tap / job.across.taps * job.down.dilation,
                      across = tap % job.across.taps * job.across.dilation;
            for (int channel = 0; channel < job.channels;
                 channel += TILE_K, advance(place, STAGES)) {
                tile_pair &tiles = ring.tiles[place.stage];
                mbarrier *full = &ring.full[place.stage];
                mbarrier_wait(&ring.empty[place.stage], place.parity ^ 1);
                mbarrier_arrive_expecting(full, sizeof tiles);
                tma_load_pixels(&tiles.pixels, &maps.pixels, corner, down, across, channel, full,
                                0);
                tma_load_taps(&tiles.taps, &maps.taps, filter, tap, channel, full, 0);
            }
        }
    }
}

DEVICE_FUNCTION void consume(shared_layout &shared, const convolution &job,
                             const CUtensorMap &out_map) {
    ring_layout &ring = shared.ring;
    warpgroup_sums sums; // the first product overwrites them
    held_tile held = {};
    ring_place place = {};
    const auto multiply = [&](bool is_first) {
        mbarrier_wait(&ring.full[place.stage], place.parity);
        multiply_stage(sums, ring, place.stage, is_first);
        advance(place, STAGES);
    };
    const auto send = [&] { send_tile(held, shared.staging[consumer_warp()], out_map); };
    for (int tile = blockIdx.x; tile < tile_count(job); tile += gridDim.x) {
        multiply(true);
        if (tile >= (int)gridDim.x)
            send();
        held.pixel = tile / tiles_across(job) * TILE + consumer_warp() * SLICE_PIXELS;
        held.filter = tile % tiles_across(job) * TILE;
        for (int k = TILE_K; k < (int)job.depth; k += TILE_K)
            multiply(false);
        wgmma_finish(sums);
        if (threadIdx.x % WARP == 0)
            mbarrier_arrive(&ring.empty[(place.stage + STAGES - 1) % STAGES]);
#pragma unroll
        for (int i = 0; i < TILE / 4; i++)
            held.matrices[i / 4][i % 4] = round_pair(sums[2 * i], sums[2 * i + 1]);
    }
    send();
    tma_store_wait<0>(); // shared memory must outlive the stores that read it
}

static __global__ void __launch_bounds__(THREADS, 1)
    persistent_kernel(convolution job, const __grid_constant__ conv_maps maps,
                      const __grid_constant__ CUtensorMap out_map) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    set_up(shared.ring);
    if (threadIdx.x >= WARPGROUP)
        consume(shared, job, out_map);
    else if (threadIdx.x < WARP && elect_one())
        produce(shared.ring, job, maps);
}

static cb_status persistent(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    conv_maps maps;
    CUtensorMap out_map;
    TRY(make_maps(&maps, job));
    TRY(make_output_map(&out_map, job));
    const dim3 grid = lesser(tile_count(job), context->sm_count);
    return launch(context, persistent_kernel, {grid, THREADS, sizeof(shared_layout)}, job, maps,
                  out_map);
}

ATTEMPT(persistent, .title = "persistent, with an overlapped epilogue", .parent = 8,
        .needs = HOPPER, .accepts = within_tma_range<>,
        .exercise = "n=5 h=12 w=11 c=64 k=256 r=2 s=2")
