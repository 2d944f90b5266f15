// Choosing among the dense paths. The GEMM's cost model prices them all.
#include "common/matmul/cost.h"
#include "conv/final/halo_plan.h"
#include "conv/final/paths.cuh"

#include <math.h>

// TMA's coordinates have 32 bits and its pitches 40.
static bool is_within_tma_range(const cb_context *context, const conv_problem &job) {
    constexpr int64_t EXTENT = 1 << 30, PITCH = (int64_t)1 << 38;
    return context->arch == HOPPER &&
           greater(job.pixels, greater(job.filters, job.depth)) <= EXTENT &&
           (int64_t)job.down.size * job.across.size * pixel_pitch(job) <= PITCH;
}

// The windows go to the wgmma engine if they can, or else to the mma.sync one, or to neither.
product_size size_of(const cb_context *context, const conv_problem &job) {
    const bool by_tma = is_within_tma_range(context, job) && has_whole_chunks(job) &&
                        suits_pixel_map(job.down) && suits_pixel_map(job.across),
               by_cp_async =
                   context->arch >= AMPERE && has_whole_chunks(job) && job.depth <= 1 << 30;
    const bool pads_taps = by_tma && !is_plain_product(job);
    const double inputs = pixels_read(&job) * job.channels;
    const int alignment = row_alignment(nullptr, job.channels * (int64_t)sizeof(bf16));
    return {.a = {.extent = job.pixels,
                  .is_k_major = true,
                  .alignment = alignment,
                  .is_gathered = !(by_tma && is_plain_product(job))},
            .b = {.extent = job.filters, .is_k_major = true, .alignment = alignment},
            .k = pads_taps ? job.down.taps * job.across.taps * round_up(job.channels, HALF_K_TILE)
                           : job.depth,
            .input_bytes = (inputs + (double)job.filters * (double)job.depth) * sizeof(bf16),
            .store = store_path_for(job.out, job.type),
            .output_bytes = sizeof(bf16),
            .reads_output = job.out.beta != 0,
            .has_bias = job.out.bias != nullptr,
            .is_smooth = is_smooth(job.out.activation),
            .is_direct_only = !by_cp_async,
            .menu = by_tma ? EVERY_TILE : NO_WGMMA_TILE,
            .channels = pads_taps ? job.channels : 0};
}

static bool suits_halos_store(const conv_problem &job) {
    return job.type == job.out.type && takes_vectors(job.out, 8);
}

void for_each_conv_plan(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                        void *state) {
    const product_size size = size_of(context, job);
    for_each_plan(context, &size, visit, state);
    if (is_within_tma_range(context, job) && suits_halos_store(job) &&
        context->left_out != THE_HALOS)
        list_halos(context, &job, has_whole_chunks(job), visit, state);
    if (context->left_out != THE_PATCHES)
        list_patches(context, job, visit, state);
    list_sliding(context, job, visit, state);
    if (size.is_direct_only)
        list_unfolded(context, job, visit, state);
}

static matmul_plan find_cheapest(const cb_context *context, const product_size *size,
                                 const void *job) {
    contest held = {.coefficients = FITTED, .card = context, .size = size, .nanoseconds = INFINITY};
    for_each_conv_plan(context, *static_cast<const conv_problem *>(job), keep_if_faster, &held);
    return held.best;
}

// The details are all that the lists of plans look at, besides the size.
matmul_plan choose_conv_plan(const cb_context *context, const conv_problem &job) {
    const product_size size = size_of(context, job);
    const window_axis &down = job.down, &across = job.across;
    const plan_details details = {{down.size, down.taps, down.stride, down.pad, down.dilation,
                                   across.size, across.taps, across.stride, across.pad,
                                   across.dilation, job.channels, job.groups, has_whole_chunks(job),
                                   suits_halos_store(job), job.type == job.out.type}};
    return remember_plan(context, &size, &details, find_cheapest, &job);
}

bool is_left_to_gemm(const conv_problem &job, const matmul_plan &plan) {
    return is_plain_product(job) && !is_halo(plan.path);
}

cb_status convolve_by_plan(cb_context *context, const conv_problem &job, const matmul_plan &plan) {
    if (is_left_to_gemm(job, plan))
        return multiply_windows(context, job, 0, job.pixels, job.in, pixel_pitch(job));
    switch (plan.path) {
    case WGMMA_PATH:
        return with_half_type(
            job.type, [&]<cb_type TYPE>() { return convolve_by_engine<TYPE>(context, job, plan); });
    case MMA_SYNC_PATH:
        return convolve_on_ampere(context, job, plan);
    case HALO_PATH:
    case BUILT_HALO_PATH:
        return convolve_with_halo(context, job, plan);
    case STREAMED_HALO_PATH:
        return convolve_with_streamed_halo(context, job, plan);
    case PATCHES_PATH:
        return convolve_patches(context, job);
    case SLIDING_PATH:
        return convolve_sliding(context, job);
    default:
        return convolve_unfolded(context, job);
    }
}
