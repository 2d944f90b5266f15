// Parent:  10_persistent, after which a network would read and write every output again, for the
//          bias and the ReLU.
// Change:  both are applied as the tile is rounded. The biases are fetched a main loop earlier.
// Verdict: they cost a few instructions a tile, and no bytes.
#include "common/tile_store.cuh"
#include "conv/warpgroup_tile.cuh"

constexpr int SLICES = slices_in(TILE);

struct shared_layout {
    ring_layout ring;
    outbox outboxes[CONSUMER_WARPS];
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

DEVICE_FUNCTION void consume(shared_layout &shared, const convolution &job, const destination &to) {
    ring_layout &ring = shared.ring;
    warpgroup_sums sums; // the first product overwrites them
    held_strip<TILE> held = {};
    int held_pixel = 0, held_filter = 0;
    ring_place place = {};
    const auto multiply = [&](bool is_first) {
        mbarrier_wait(&ring.full[place.stage], place.parity);
        multiply_stage(sums, ring, place.stage, is_first);
        advance(place, STAGES);
    };
    const auto send = [&] {
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++)
            send_slice(to, held, slice, shared.outboxes[consumer_warp()].rounded[slice], held_pixel,
                       held_filter);
    };
    for (int tile = blockIdx.x; tile < tile_count(job); tile += gridDim.x) {
        multiply(true);
        if (tile >= (int)gridDim.x)
            send();
        held_pixel = tile / tiles_across(job) * TILE + consumer_warp() * SLICE_ROWS;
        held_filter = tile % tiles_across(job) * TILE;
        uint32_t biases[SLICES] = {};
        if (to.out.bias)
            load_biases(biases, to.out, held_filter);
        for (int k = TILE_K; k < (int)job.depth; k += TILE_K)
            multiply(false);
        wgmma_finish(sums);
        if (threadIdx.x % WARP == 0)
            mbarrier_arrive(&ring.empty[(place.stage + STAGES - 1) % STAGES]);
        hold(held, sums, to.out, biases);
    }
    send();
    tma_store_wait<0>(); // shared memory must outlive the stores that read it
}

static __global__ void __launch_bounds__(THREADS, 1)
    fused_kernel(convolution job, const __grid_constant__ conv_maps maps,
                 const __grid_constant__ destination to) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    set_up(shared.ring);
    if (threadIdx.x >= WARPGROUP)
        consume(shared, job, to);
    else if (threadIdx.x < WARP && elect_one())
        produce(shared.ring, job, maps);
}

static cb_status fused(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    conv_maps maps;
    destination to;
    TRY(make_maps(&maps, job));
    TRY(make_destination(&to, job.out));
    const dim3 grid = lesser(tile_count(job), context->sm_count);
    return launch(context, fused_kernel, {grid, THREADS, sizeof(shared_layout)}, job, maps, to);
}

ATTEMPT(fused, .title = "bias and ReLU fused", .parent = 10, .needs = HOPPER,
        .accepts = within_tma_range<true>,
        .exercise = "n=5 h=12 w=11 c=64 k=256 r=2 s=2 bias=1 act=relu",
        .showcase = "n=64 h=28 w=28 c=128 k=128 r=3 s=3 pad=1 bias=1 act=relu")
