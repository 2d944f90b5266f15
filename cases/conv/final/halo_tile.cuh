// What the two halo kernels share: a block's memory, and a tile's place and its way out.
//
// A block has 64 filters as wgmma's M. Its N is a run of the patch's pixels, and a tap is the same
// run from a later start.
//
//     the patch        N, at the patch's pitch        as stored
//     0 1 2 3 4 5      0 1 2 3 . .                    0 1 2 3
//     6 7 8 9 ...      6 7 8 9                        4 5 6 7
//
// The columns marked with a dot are windows that wrap round the patch's edge, and are dropped.
#pragma once

#include "common/matmul/staging.cuh"
#include "conv/final/halo_plan.h"
#include "conv/final/paths.cuh"

#include <ptx/mma.cuh>
#include <ptx/patch.cuh>

constexpr int GROUPS = 2, GROUP_WARPS = WARPGROUP / WARP, K_TILE = HALF_K_TILE;
// One stmatrix stores a part of a tile.
constexpr int PART_PIXELS = 16, PART_SUMS = PART_PIXELS / 2, PARTS = HALO_WIDEST / PART_PIXELS;
using filter_tile = swizzled_tile<HALO_FILTERS>;
using patch_tile = swizzled_tile<2 * HALO_WIDEST>; // of which a plan has patch_bytes
using tile_sums = float[HALO_WIDEST / 2];

// Shared memory holds these, the filters, and the patches.
struct alignas(HALO_BARRIER_BYTES) halo_barriers {
    mbarrier filters_full[HALO_FILTER_STAGES], filters_empty[HALO_FILTER_STAGES];
    mbarrier full[HALO_MOST_PATCHES], empty[HALO_MOST_PATCHES], turn[GROUPS], residual[GROUPS];
    alignas(16) uint16_t places[PART_PIXELS][PARTS]; // of place_of_pixel()
};
static_assert(sizeof(halo_barriers) == HALO_BARRIER_BYTES);

struct halo_job {
    halo_plan plan;
    fast_divisor tiles_across, tiles_down, pitch, patches;
    window_axis down, across;
    int channels;
    epilogue to;
};

// TMA is slow on a row that crosses the tensor's edge. So the last channels and
// the last filters have maps of their own, with a box that is just wide enough.
struct halo_maps {
    CUtensorMap in[2], filters[2], out[2], residual[2];
};

// The blocks that share a tile's pixels are neighbours in the grid, so that they start together and
// keep about the same pace. Otherwise the slowest would find that the L2 had dropped the patch.
DEVICE_FUNCTION int first_filter() {
    return (int)blockIdx.x * HALO_FILTERS;
}

DEVICE_FUNCTION int first_tile() {
    return (int)blockIdx.y;
}

DEVICE_FUNCTION bool is_last_slab(const halo_job &job, int channel) {
    return job.channels - channel < K_TILE;
}

DEVICE_FUNCTION int slab_bytes(const halo_job &job, int channel) {
    return is_last_slab(job, channel) ? job.plan.last_channels * (int)sizeof(bf16) : ROW_BYTES;
}

DEVICE_FUNCTION filter_tile *filters_after(halo_barriers &barriers) {
    return reinterpret_cast<filter_tile *>(&barriers + 1);
}

DEVICE_FUNCTION patch_tile &patch_in(const halo_job &job, halo_barriers &barriers, int stage) {
    uint8_t *first = reinterpret_cast<uint8_t *>(filters_after(barriers) + job.plan.filter_tiles);
    return *reinterpret_cast<patch_tile *>(first + stage * job.plan.patch_bytes);
}

// Where a block's patch of this number goes.
DEVICE_FUNCTION ring_place place_of(const halo_job &job, int patch) {
    const auto [lap, stage] = divide(patch, job.patches);
    return {.stage = stage, .parity = lap & 1};
}

// A finished tile goes into its patch, a pixel to a row and with no gaps, where the residual is if
// there is one. A dropped column goes to the row after the last. This is the offset of a pixel's
// first chunk. A warp that is alone on its scheduler waits for each instruction's result, and
// would spend most of a store on these, so they are worked out once.
DEVICE_FUNCTION unsigned place_of_pixel(const halo_job &job, int pixel) {
    const halo_plan &plan = job.plan;
    const auto [row, column] = divide(pixel, job.pitch);
    const unsigned staged = row < plan.rows && column < plan.columns ? row * plan.columns + column
                                                                     : plan.rows * plan.columns;
    return staged * ROW_BYTES + staged % 8 * CHUNK_BYTES;
}

// Returns the warp's number, as a value that the compiler knows to be uniform.
template <int FILTER_STAGES>
DEVICE_FUNCTION int begin_block(const halo_job &job, halo_barriers &barriers,
                                int filter_writers = 1, int patch_writers = 1) {
    const int warp = __shfl_sync(ALL_LANES, (int)threadIdx.x / WARP, 0);
    let_next_grid_start();
    if (elect_one() & (warp == 0)) {
#pragma unroll
        for (int i = 0; i < FILTER_STAGES; i++) {
            mbarrier_init(&barriers.filters_full[i], filter_writers);
            mbarrier_init(&barriers.filters_empty[i], GROUP_WARPS);
        }
#pragma unroll
        for (int i = 0; i < HALO_MOST_PATCHES; i++) {
            mbarrier_init(&barriers.full[i], patch_writers);
            mbarrier_init(&barriers.empty[i], GROUP_WARPS);
        }
#pragma unroll
        for (int i = 0; i < GROUPS; i++) {
            mbarrier_init(&barriers.turn[i], GROUP_WARPS);
            mbarrier_init(&barriers.residual[i], 1);
        }
        mbarrier_publish_inits();
    }
    if (threadIdx.x < HALO_WIDEST)
        barriers.places[threadIdx.x % PART_PIXELS][threadIdx.x / PART_PIXELS] =
            (uint16_t)place_of_pixel(job, (int)threadIdx.x);
    __syncthreads(); // the barriers and the places exist
    wait_for_previous_grid();
    return warp;
}

// Of a tile's outputs.
DEVICE_FUNCTION pixel_place corner_of(const halo_job &job, int tile) {
    const division line = divide(tile, job.tiles_across),
                   image = divide(line.quotient, job.tiles_down);
    return {image.quotient, image.remainder * job.plan.rows, line.remainder * job.plan.columns};
}

// The pixels that the tap at `first` needs for a tile, and those of the taps that share them.
DEVICE_FUNCTION void load_patch(const halo_job &job, const halo_maps &maps, halo_barriers &barriers,
                                ring_place place, const pixel_place &corner, const tap &first) {
    mbarrier *full = &barriers.full[place.stage];
    mbarrier_wait(&barriers.empty[place.stage], place.parity ^ 1);
    mbarrier_arrive_expecting(full, job.plan.patch_rows * job.plan.pitch *
                                        slab_bytes(job, first.channel));
    tma_load_patch(&patch_in(job, barriers, place.stage),
                   &maps.in[is_last_slab(job, first.channel)],
                   {corner.image, corner.row * job.down.stride - job.down.pad + first.down,
                    corner.column * job.across.stride - job.across.pad + first.across},
                   first.channel, full);
}

// The places of the pixel that a thread names to stmatrix in each part, and its chunk there.
DEVICE_FUNCTION const uint16_t *own_places(const halo_barriers &barriers, unsigned thread) {
    return barriers.places[thread % WARP / 16 * 8 + thread % 8];
}

DEVICE_FUNCTION unsigned own_chunk(unsigned thread) {
    return (thread / WARP * 2 + thread / 8 % 2) * CHUNK_BYTES;
}

template <cb_type TYPE, bool IS_SMOOTH>
DEVICE_FUNCTION void finish_part(uint32_t (&pairs)[4], const float *sums, cb_activation activation,
                                 uint32_t biases, bool has_residual) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float bias = i % 2 ? right_of(TYPE, biases) : left_of(TYPE, biases),
                    left = sums[2 * i] + (has_residual ? left_of(TYPE, pairs[i]) + bias : bias),
                    right =
                        sums[2 * i + 1] + (has_residual ? right_of(TYPE, pairs[i]) + bias : bias);
        pairs[i] = IS_SMOOTH ? round_pair(TYPE, activate_smoothly(activation, left),
                                          activate_smoothly(activation, right))
                             : larger_pair(TYPE, floor_for(TYPE, activation),
                                           round_pair(TYPE, left, right));
    }
}

// Four parts at a time, with no branch between them.
template <cb_type TYPE, bool HAS_RESIDUAL>
DEVICE_FUNCTION void stage_outputs(patch_tile &patch, const tile_sums &sums, const halo_job &job,
                                   const halo_barriers &barriers, uint32_t biases) {
    constexpr int AT_ONCE = 4;
    using run_places = packed<uint32_t, AT_ONCE / 2>;
    const unsigned thread = thread_in_warpgroup();
    const run_places *places = reinterpret_cast<const run_places *>(own_places(barriers, thread));
    run_places next = places[0];
    for_each_constant<PARTS / AT_ONCE>([&]<int RUN>() {
        constexpr int FIRST = RUN * AT_ONCE, END = (FIRST + AT_ONCE) * PART_PIXELS;
        const run_places own = next;
        const auto at = [&](int i) {
            return reinterpret_cast<char *>(&patch) +
                   ((own.values[i / 2] >> i % 2 * 16 & 0xffff) ^ own_chunk(thread));
        };
        if constexpr (END < HALO_WIDEST)
            next = places[RUN + 1];
        uint32_t pairs[AT_ONCE][4] = {};
#pragma unroll
        for (int i = 0; i < AT_ONCE * HAS_RESIDUAL; i++)
            load_matrices_transposed(pairs[i], at(i));
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            finish_part<TYPE, false>(pairs[i], &sums[(FIRST + i) * PART_SUMS], job.to.activation,
                                     biases, HAS_RESIDUAL);
            store_matrices_transposed(at(i), pairs[i]);
        }
        return END < HALO_NARROWEST || END < job.plan.width;
    });
}

// A rolled loop, for the reason that smooth_store.cuh gives.
template <cb_type TYPE>
DEVICE_FUNCTION void stage_smoothly(patch_tile &patch, const tile_sums &sums, const halo_job &job,
                                    const halo_barriers &barriers, uint32_t biases) {
    const unsigned thread = thread_in_warpgroup();
#pragma unroll 1
    for (int part = 0; part * PART_PIXELS < job.plan.width; part++) {
        char *at = reinterpret_cast<char *>(&patch) +
                   (own_places(barriers, thread)[part] ^ own_chunk(thread));
        float own[PART_SUMS];
        uint32_t pairs[4] = {};
        with_constant<0, PARTS - 1, 1>(part, [&]<int PART>() {
#pragma unroll
            for (int i = 0; i < PART_SUMS; i++)
                own[i] = sums[PART * PART_SUMS + i] + 0.0F; // as in take_sums()
        });
        if (job.to.beta != 0)
            load_matrices_transposed(pairs, at);
        finish_part<TYPE, true>(pairs, own, job.to.activation, biases, job.to.beta != 0);
        store_matrices_transposed(at, pairs);
    }
}

// Of the two filters whose sums this thread holds.
DEVICE_FUNCTION uint32_t own_biases(const epilogue &to) {
    const unsigned thread = thread_in_warpgroup(),
                   filter = first_filter() + thread / WARP * 16 + thread % WARP / 4;
    const auto bias_of = [&](unsigned which) -> uint32_t {
        return to.bias && which < to.columns ? static_cast<const uint16_t *>(to.bias)[which] : 0;
    };
    return bias_of(filter) | bias_of(filter + 8) << 16;
}

// Stores a finished tile through its last patch, and then frees that.
template <cb_type TYPE>
DEVICE_FUNCTION void store_tile(const halo_job &job, const halo_maps &maps, halo_barriers &barriers,
                                const tile_sums &sums, uint32_t biases, int warp, int lap,
                                int stage) {
    const int group = warp / GROUP_WARPS, filter = first_filter();
    const int filters = min((int)job.to.columns - filter, (int)HALO_FILTERS);
    const bool is_first_warp = warp % GROUP_WARPS == 0, is_narrow = filters < HALO_FILTERS;
    const pixel_place corner = corner_of(job, first_tile() + lap * job.plan.blocks);
    patch_tile &patch = patch_in(job, barriers, stage);
    sync_threads_on(GROUP_BARRIERS + group, WARPGROUP); // all four warps have read the patch
    if (job.to.beta != 0) {
        if (elect_one() & is_first_warp) {
            mbarrier_arrive_expecting(&barriers.residual[group], job.plan.rows * job.plan.columns *
                                                                     filters * (int)sizeof(bf16));
            tma_load_patch(&patch, &maps.residual[is_narrow], corner, filter,
                           &barriers.residual[group]);
        }
        mbarrier_wait(&barriers.residual[group], lap / GROUPS & 1);
    }
    if (is_smooth(job.to.activation))
        stage_smoothly<TYPE>(patch, sums, job, barriers, biases);
    else if (job.to.beta != 0)
        stage_outputs<TYPE, true>(patch, sums, job, barriers, biases);
    else
        stage_outputs<TYPE, false>(patch, sums, job, barriers, biases);
    fence_async_proxy(); // this thread's writes come before TMA's reads
    sync_threads_on(GROUP_BARRIERS + group, WARPGROUP); // and every warp has made its own
    if (elect_one()) {
        if (is_first_warp) {
            tma_store_patch(&maps.out[is_narrow], corner, filter, &patch);
            tma_store_commit();
            tma_store_wait<0>();
        }
        mbarrier_arrive(&barriers.empty[stage]);
    }
    __syncwarp();
}

// The warpgroups take the block's tiles alternately, and the tensor cores in turn.
// start_products(sums, lap) returns the stage of the tile's last patch, with its products running.
template <cb_type TYPE, typename Start, typename Finished>
DEVICE_FUNCTION void convolve_tiles(const halo_job &job, const halo_maps &maps,
                                    halo_barriers &barriers, int warp, Start start_products,
                                    Finished when_finished) {
    const int group = warp / GROUP_WARPS;
    const uint32_t biases = own_biases(job.to);
    for (int lap = group; first_tile() + lap * job.plan.blocks < job.plan.tiles; lap += GROUPS) {
        tile_sums sums; // the first product overwrites them
        mbarrier_wait(&barriers.turn[group], (lap / GROUPS & 1) ^ (group == 0));
        const int stage = start_products(sums, lap);
        if (elect_one())
            mbarrier_arrive(&barriers.turn[group ^ 1]);
        wgmma_finish(sums);
        when_finished();
        store_tile<TYPE>(job, maps, barriers, sums, biases, warp, lap, stage);
    }
}

static inline halo_job job_for(const conv_problem &job, const halo_plan &plan) {
    return {.plan = plan,
            .tiles_across = divisor_of(plan.tiles_across),
            .tiles_down = divisor_of(plan.tiles_down),
            .pitch = divisor_of(plan.pitch),
            .patches = divisor_of(plan.patches),
            .down = job.down,
            .across = job.across,
            .channels = job.channels,
            .to = job.out};
}

static inline cb_status make_input_maps(halo_maps *maps, const conv_problem &job,
                                        const halo_plan &plan) {
    const auto map_filters = [&](int which, int box_channels) {
        return make_narrow_tap_map(&maps->filters[which], job.filter, job.filters,
                                   plan.packs_taps ? 1 : job.down.taps * job.across.taps,
                                   plan.packs_taps ? job.depth : job.channels, plan.filter_rows,
                                   box_channels);
    };
    const auto map_image = [&](int which, int box_channels) {
        return make_strided_map(
            &maps->in[which], {job.in, job.images, job.down.size, job.across.size, job.channels},
            plan.patch_rows, plan.pitch, box_channels, job.down.stride, job.across.stride);
    };
    if (job.channels >= K_TILE)
        TRY(map_image(0, K_TILE));
    if (job.channels % K_TILE != 0)
        TRY(map_image(1, plan.last_channels));
    if (job.channels % K_TILE != 0 && plan.path == STREAMED_HALO_PATH)
        TRY(map_filters(1, plan.last_channels));
    return map_filters(0, K_TILE);
}

static inline cb_status make_output_maps(CUtensorMap (&maps)[2], const void *base,
                                         const conv_problem &job, const halo_plan &plan) {
    const tma_images out = {base, job.images, job.down.outputs, job.across.outputs, job.filters};
    const int last = (int)(job.filters % HALO_FILTERS);
    if (job.filters >= HALO_FILTERS)
        TRY(make_patch_map(&maps[0], out, plan.rows, plan.columns));
    return last ? make_strided_map(&maps[1], out, plan.rows, plan.columns, last, 1, 1) : CB_SUCCESS;
}

// A block's loading warps come after its warpgroups.
template <typename Job>
static cb_status launch_halo(cb_context *context, void (*kernel)(Job, halo_maps), int loading_warps,
                             const conv_problem &job, const Job &given) {
    const halo_plan &plan = given.plan;
    halo_maps maps = {};
    if (plan.path != BUILT_HALO_PATH)
        TRY(make_input_maps(&maps, job, plan));
    TRY(make_output_maps(maps.out, job.out.out, job, plan));
    if (job.out.beta != 0)
        TRY(make_output_maps(maps.residual,
                             static_cast<const char *>(job.out.out) + job.out.addend_offset, job,
                             plan));
    return launch(context, kernel,
                  {.grid = dim3(ceil_div(job.filters, HALO_FILTERS), plan.blocks),
                   .block = dim3(GROUPS * WARPGROUP + loading_warps * WARP),
                   .shared_bytes = (size_t)plan.shared_bytes,
                   .starts_early = true},
                  given, maps);
}
