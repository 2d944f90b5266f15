// The halo path for filters that cannot stay resident: any channels, taps, dilation and stride.
//
// A tile is a series of passes. A pass has one patch, of 64 channels, which serves a rectangle of
// taps. Each tap's 64 filters come through a second ring. Both warpgroups read both rings, each
// during its turn.
//
//     patches    | channels 0-63, even taps | channels 0-63, odd taps | channels 64-127, ...
//     filters    |  tap 0  |  tap 2  | tap 4 |   tap 1    |   tap 3   |  tap 0  | ...
#include "conv/final/halo_tile.cuh"

constexpr int LOADERS = 2, THREADS = GROUPS * WARPGROUP + LOADERS * WARP;

// A lambda that is this large would be called, with the sums in local memory.
#define INLINED __attribute__((always_inline))

struct streamed_job : halo_job {
    int stages; // of the filters' ring, for a tile
    fast_divisor period_down, period_across;
};

// The taps that a pass has along one axis.
struct tap_run {
    int first, count;
};

template <typename Body>
DEVICE_FUNCTION void for_each_run(const window_axis &axis, const tap_runs &runs,
                                  const fast_divisor &period, Body body) {
#pragma unroll 1
    for (int phase = 0; phase < min(runs.period, axis.taps); phase++)
#pragma unroll 1
        for (int first = phase; first < axis.taps; first += runs.span * runs.period)
            body(
                tap_run{first, min(runs.span, divide(axis.taps - 1 - first, period).quotient + 1)});
}

// The one order in which the two loaders and the consumers all take a tile's passes.
template <typename Body>
DEVICE_FUNCTION void for_each_pass(const streamed_job &job, Body body) {
#pragma unroll 1
    for (int channel = 0; channel < job.channels; channel += K_TILE)
        for_each_run(job.down, job.plan.down, job.period_down, [&](tap_run down) INLINED {
            for_each_run(job.across, job.plan.across, job.period_across,
                         [&](tap_run across) INLINED { body(channel, down, across); });
        });
}

DEVICE_FUNCTION void load_patches(const streamed_job &job, const halo_maps &maps,
                                  halo_barriers &barriers) {
    ring_place place = {};
    for (int tile = first_tile(); tile < job.plan.tiles; tile += job.plan.blocks) {
        const pixel_place corner = corner_of(job, tile);
        for_each_pass(job, [&](int channel, tap_run down, tap_run across) {
            load_patch(
                job, maps, barriers, place, corner,
                {down.first * job.down.dilation, across.first * job.across.dilation, channel});
            advance(place, job.plan.patches);
        });
    }
}

DEVICE_FUNCTION void load_filters(const streamed_job &job, const halo_maps &maps,
                                  halo_barriers &barriers) {
    ring_place place = {};
    const auto load = [&](int tap, int channel) {
        mbarrier *full = &barriers.filters_full[place.stage];
        mbarrier_wait_briefly(&barriers.filters_empty[place.stage], place.parity ^ 1);
        mbarrier_arrive_expecting(full, job.plan.filter_rows * slab_bytes(job, channel));
        tma_load_taps(&filters_after(barriers)[place.stage],
                      &maps.filters[is_last_slab(job, channel)], first_filter(), tap, channel, full,
                      0);
        advance(place, HALO_FILTER_STAGES);
    };
    for (int tile = first_tile(); tile < job.plan.tiles; tile += job.plan.blocks)
        for_each_pass(job, [&](int channel, tap_run down, tap_run across) {
#pragma unroll 1
            for (int r = 0; r < down.count; r++)
#pragma unroll 1
                for (int s = 0; s < across.count; s++)
                    load((down.first + r * job.plan.down.period) * job.across.taps + across.first +
                             s * job.plan.across.period,
                         channel);
        });
}

// A consumer's place in the rings.
struct pass_reader {
    unsigned taken;  // stages of filters, by both warpgroups since the start
    bool has_begun;  // this tile
    int spent_patch; // if the latest products are the last to read one, and otherwise -1
};

// Frees what the latest tap read, once its products are done.
DEVICE_FUNCTION void release_spent(halo_barriers &barriers, pass_reader &reader) {
    const bool is_first_lane = threadIdx.x % WARP == 0;
    if (is_first_lane & reader.has_begun)
        mbarrier_arrive(&barriers.filters_empty[(reader.taken - 1) % HALO_FILTER_STAGES]);
    if (is_first_lane & (reader.spent_patch >= 0))
        mbarrier_arrive(&barriers.empty[reader.spent_patch]);
    reader.spent_patch = -1;
}

// Returns with the last tap's products running.
template <cb_type TYPE, int WIDTH, int STEPS>
DEVICE_FUNCTION void multiply_pass(tile_sums &sums, const halo_plan &plan, halo_barriers &barriers,
                                   pass_reader &reader, uint64_t pixels, int rows, int columns) {
    const uint64_t filters = tile_descriptor(*filters_after(barriers), 0);
    const int along = plan.across.shift * ROW_CHUNKS,
              down = plan.down.shift * plan.pitch * ROW_CHUNKS - (columns - 1) * along;
    int left = rows * columns, column = 0;
#pragma unroll 1
    do {
        const int stage = (int)(reader.taken % HALO_FILTER_STAGES);
        mbarrier_wait_briefly(&barriers.filters_full[stage],
                              (int)(reader.taken / HALO_FILTER_STAGES & 1));
        wgmma_fence();
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            format<TYPE>::template multiply<WIDTH, true, true>(
                sums,
                moved(filters,
                      stage * (int)(sizeof(filter_tile) / CHUNK_BYTES) + step * DESCRIPTOR_K_STEP),
                moved(pixels, step * DESCRIPTOR_K_STEP), reader.has_begun || step > 0);
        wgmma_commit();
        wgmma_wait<1>(); // the previous tap's operands have been read
        release_spent(barriers, reader);
        reader.taken++;
        reader.has_begun = true;
        column = column + 1 < columns ? column + 1 : 0;
        pixels = moved(pixels, column > 0 ? along : down);
    } while (--left > 0);
}

// Returns the stage of the last patch, which is freed only when the tile has left through it.
template <cb_type TYPE>
DEVICE_FUNCTION int start_products(tile_sums &sums, const streamed_job &job,
                                   halo_barriers &barriers, pass_reader &reader, int lap) {
    constexpr int STEPS = format<TYPE>::STEPS;
    ring_place place = place_of(job, lap * job.plan.passes);
    int latest = -1;
    reader = {.taken = (unsigned)(lap * job.stages)};
    for_each_pass(job, [&](int channel, tap_run down, tap_run across) INLINED {
        reader.spent_patch = latest;
        latest = place.stage;
        mbarrier_wait_briefly(&barriers.full[latest], place.parity);
        advance(place, job.plan.patches);
        const uint64_t pixels = tile_descriptor(patch_in(job, barriers, latest), 0);
        with_constant<HALO_NARROWEST, HALO_WIDEST, WIDTH_STEP>(job.plan.width, [&]<int WIDTH>() {
            with_constant<1, STEPS, 1>(
                slab_bytes(job, channel) / (ROW_BYTES / STEPS), [&]<int COUNT>() INLINED {
                    multiply_pass<TYPE, WIDTH, COUNT>(sums, job.plan, barriers, reader, pixels,
                                                      down.count, across.count);
                });
        });
    });
    return latest;
}

template <cb_type TYPE>
static __global__ void __launch_bounds__(THREADS, 1)
    streamed_halo_kernel(const __grid_constant__ streamed_job job,
                         const __grid_constant__ halo_maps maps) {
    if (!HAS_WGMMA) // no other card is sent here
        return;
    halo_barriers &barriers = dynamic_shared<halo_barriers>();
    const int warp = begin_block<HALO_FILTER_STAGES>(job, barriers);
    if (warp < GROUPS * GROUP_WARPS) {
        pass_reader reader = {};
        convolve_tiles<TYPE>(
            job, maps, barriers, warp,
            [&](tile_sums &sums, int lap)
                INLINED { return start_products<TYPE>(sums, job, barriers, reader, lap); },
            [&] { release_spent(barriers, reader); });
    } else if (elect_one()) {
        if (warp == GROUPS * GROUP_WARPS)
            load_patches(job, maps, barriers);
        else
            load_filters(job, maps, barriers);
    }
}

cb_status convolve_with_streamed_halo(cb_context *context, const conv_problem &job,
                                      const matmul_plan &plan) {
    halo_plan tiling;
    TRY(plan_halo(context, &job, &plan, &tiling));
    const streamed_job given = {
        job_for(job, tiling), job.down.taps * job.across.taps * (int)ceil_div(job.channels, K_TILE),
        divisor_of(tiling.down.period), divisor_of(tiling.across.period)};
    return launch_halo(
        context, job.type == CB_F16 ? streamed_halo_kernel<CB_F16> : streamed_halo_kernel<CB_BF16>,
        LOADERS, job, given);
}
