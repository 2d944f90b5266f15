// 15_ping_pong, for any image and small filters. The filters stay resident, and a tile needs one
// patch. TMA loads that if there are 16 to 64 channels at a stride of 1, and a warpgroup builds it
// if there are only a few. A tap takes only as many steps along K as its channels need.
#include "conv/final/built_patch.cuh"

constexpr int MOST_THREADS = (GROUPS + 1) * WARPGROUP;

struct resident_job : halo_job {
    built_operands operands;
    uint2 steps[HALO_MOST_STEPS]; // how far each moves the descriptors of the filters and the patch
};

DEVICE_FUNCTION void load_all(const halo_job &job, const halo_maps &maps, halo_barriers &barriers) {
    const halo_plan &plan = job.plan;
    mbarrier_arrive_expecting(barriers.filters_full,
                              plan.filter_tiles * plan.filter_rows * ROW_BYTES);
    for (int i = 0; i < plan.filter_tiles; i++)
        tma_load_taps(&filters_after(barriers)[i], &maps.filters[0], first_filter(),
                      plan.packs_taps ? 0 : i, plan.packs_taps ? i * K_TILE : 0,
                      barriers.filters_full, 0);
    for (int lap = 0, tile = first_tile(); tile < plan.tiles; lap++, tile += plan.blocks)
        load_patch(job, maps, barriers, place_of(job, lap), corner_of(job, tile), {});
}

DEVICE_FUNCTION void build_all(const resident_job &job, halo_barriers &barriers) {
    for (int lap = 0, tile = first_tile(); tile < job.plan.tiles; lap++, tile += job.plan.blocks) {
        const auto [stage, parity] = place_of(job, lap);
        if (tile + job.plan.blocks < job.plan.tiles)
            prefetch_patch(job, job.operands, corner_of(job, tile + job.plan.blocks));
        mbarrier_wait(&barriers.empty[stage], parity ^ 1);
        build_patch(patch_in(job, barriers, stage), job, job.operands, corner_of(job, tile));
        publish(&barriers.full[stage]);
    }
}

template <cb_type TYPE>
DEVICE_FUNCTION void start_products(tile_sums &sums, const resident_job &job, uint64_t filters,
                                    uint64_t patch) {
    with_constant<HALO_NARROWEST, HALO_WIDEST, WIDTH_STEP>(job.plan.width, [&]<int WIDTH>() {
        int step = 0;
        const auto start = [&]<int COUNT>() {
#pragma unroll 1
            while (step + COUNT <= job.plan.steps) {
                wgmma_fence();
#pragma unroll
                for (int i = 0; i < COUNT; i++, step++)
                    format<TYPE>::template multiply<WIDTH, true, true>(
                        sums, moved(filters, job.steps[step].x), moved(patch, job.steps[step].y),
                        step > 0);
                wgmma_commit();
            }
        };
        start.template operator()<3>(); // a lap of the loop takes about as long as one wgmma
        start.template operator()<1>();
    });
}

template <cb_type TYPE>
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    halo_kernel(const __grid_constant__ resident_job job, const __grid_constant__ halo_maps maps) {
    if (!HAS_WGMMA) // no other card is sent here
        return;
    halo_barriers &barriers = dynamic_shared<halo_barriers>();
    const bool builds = job.plan.path == BUILT_HALO_PATH;
    const int warp =
        begin_block<1>(job, barriers, builds ? GROUPS * GROUP_WARPS : 1, builds ? GROUP_WARPS : 1);
    if (warp >= GROUPS * GROUP_WARPS) {
        if (builds)
            build_all(job, barriers);
        else if (elect_one())
            load_all(job, maps, barriers);
        return;
    }
    if (builds)
        build_filters(job, job.operands, barriers);
    const auto start = [&](tile_sums &sums, int lap) {
        const auto [stage, parity] = place_of(job, lap);
        mbarrier_wait(barriers.filters_full, 0);
        mbarrier_wait(&barriers.full[stage], parity);
        start_products<TYPE>(sums, job, tile_descriptor(*filters_after(barriers), 0),
                             tile_descriptor(patch_in(job, barriers, stage), 0));
        return stage;
    };
    convolve_tiles<TYPE>(job, maps, barriers, warp, start, [] {});
}

// A step is number `along` of a filter, and number `within` of the patch's row `pixel`.
static uint2 step_for(int along, int pixel, int within) {
    constexpr int STEPS = format<CB_BF16>::STEPS;
    return {(unsigned)(along / STEPS * sizeof(filter_tile) / CHUNK_BYTES +
                       along % STEPS * DESCRIPTOR_K_STEP),
            (unsigned)(pixel * ROW_CHUNKS + within * DESCRIPTOR_K_STEP)};
}

static uint2 loaded_step(const conv_problem &job, const halo_plan &plan, int i) {
    const int tap = i / plan.tap_steps, step = i % plan.tap_steps;
    const int pixel = tap / job.across.taps * job.down.dilation * plan.pitch +
                      tap % job.across.taps * job.across.dilation;
    return step_for(plan.packs_taps ? i : tap * format<CB_BF16>::STEPS + step, pixel, step);
}

static uint2 built_step(const conv_problem &job, const halo_plan &plan, int i) {
    const int row_steps = job.down.stride * plan.tap_steps;
    return step_for(i, i / row_steps * plan.pitch, i % row_steps);
}

cb_status convolve_with_halo(cb_context *context, const conv_problem &job,
                             const matmul_plan &plan) {
    halo_plan tiling;
    TRY(plan_halo(context, &job, &plan, &tiling));
    const bool builds = plan.path == BUILT_HALO_PATH;
    resident_job given = {job_for(job, tiling),
                          {.in = reinterpret_cast<const uint16_t *>(job.in),
                           .filters = reinterpret_cast<const uint16_t *>(job.filter),
                           .run_chunks = divisor_of(2 * tiling.tap_steps),
                           .filter_chunks = divisor_of(2 * tiling.steps)},
                          {}};
    for (int i = 0; i < tiling.steps; i++)
        given.steps[i] = (builds ? built_step : loaded_step)(job, tiling, i);
    return launch_halo(context, job.type == CB_F16 ? halo_kernel<CB_F16> : halo_kernel<CB_BF16>,
                       builds ? GROUP_WARPS : 1, job, given);
}
