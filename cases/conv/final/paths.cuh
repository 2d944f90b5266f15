// The parts of the final. All but convolve_directly() need a filter that is not empty.
#pragma once

#include "common/matmul/epilogue.cuh"
#include "common/matmul/plan.h"
#include "conv/windows.cuh"

struct conv_problem : conv_inputs {
    epilogue
        out; // pixels by filters: those of every group, or of the one that a dense path is given
    cb_type type; // of the image and the filter, which if fp16 are only moved about as bf16
};

DEVICE_FUNCTION float value_of(const conv_problem &job, const bf16 *element) {
    return left_of(job.type, *reinterpret_cast<const uint16_t *>(element));
}

// Whether 16-byte copies can fetch the channels of a pixel and of a tap.
static inline bool has_whole_chunks(const conv_inputs &job) {
    return job.channels % 8 == 0 && is_aligned(job.in, 16) && is_aligned(job.filter, 16);
}

// Along this axis, each window is one pixel and each pixel a window.
static inline bool is_pointwise(const window_axis &axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.pad == 0;
}

static inline bool is_plain_product(const conv_inputs &job) {
    return is_pointwise(job.down) && is_pointwise(job.across) && has_whole_chunks(job);
}

// A column of pixels lies in memory as a row does, and so do all the pixels of a plain product.
static inline conv_inputs with_long_rows(conv_inputs job) {
    constexpr window_axis SINGLE = {.size = 1, .taps = 1, .stride = 1, .dilation = 1, .outputs = 1};
    if (is_plain_product(job) && job.groups == 1 && job.pixels <= 1 << 30) {
        job.images = 1;
        job.down = SINGLE;
        job.across.size = job.across.outputs = (int)job.pixels;
    } else if (job.across.size == 1 && job.across.taps == 1 && job.across.pad == 0) {
        job.across = job.down;
        job.down = SINGLE;
    }
    return job;
}

// Along this axis the windows cover the image exactly, and do not overlap.
static inline bool is_tiling(const window_axis &axis) {
    return axis.taps > 1 && axis.stride == axis.taps && axis.pad == 0 && axis.dilation == 1 &&
           axis.size % axis.taps == 0;
}

// A vision transformer's first layer has three channels and a stride of 16, which TMA cannot take.
// But a row of such a window lies in memory as one wide pixel does, and a row of windows as an
// image.
static inline conv_inputs with_wide_pixels(conv_inputs job) {
    constexpr int FEWEST = 24; // with fewer channels, a K tile would be mostly zeros
    const int64_t channels = (int64_t)job.channels * job.across.taps;
    if (job.groups > 1 || !is_tiling(job.across) || channels % 8 != 0 || channels < FEWEST ||
        channels > 1 << 28)
        return job;
    job.channels = (int)channels;
    job.across.size = job.across.outputs;
    job.across.taps = job.across.stride = 1;
    if (is_tiling(job.down)) {
        job.images *= job.down.outputs;
        job.down.size = job.down.taps;
        job.down.outputs = job.down.stride = 1;
    }
    return job;
}

static inline conv_problem problem_of(const cb_conv2d_args &args) {
    const conv_inputs inputs = with_long_rows(with_wide_pixels(inputs_of(args)));
    return {inputs,
            {.out = args.out,
             .bias = args.bias,
             .rows = inputs.pixels,
             .columns = args.k,
             .pitch = args.k,
             .alpha = 1,
             .beta = args.residual ? 1.0F : 0.0F,
             .activation = args.activation,
             .type = args.output_type,
             .addend_offset = offset_of_addend(args.residual, args.out)},
            args.input_type};
}

// Elements from one pixel of the image to the next.
SHARED_FUNCTION int pixel_pitch(const geometry &of) {
    return of.groups * of.channels;
}

// value_at(), where a pixel holds other groups' channels too.
DEVICE_FUNCTION const bf16 *value_among_groups(conv_inputs job, const window &corner,
                                               const tap &offset) {
    job.channels = pixel_pitch(job);
    return value_at(job, corner, offset);
}

// One output's sum, a product at a time.
template <typename Index>
DEVICE_FUNCTION float sum_of_window(const conv_problem &job, const window &corner, Index filter) {
    const int first_channel = (int)(filter / (Index)job.filters) * job.channels;
    const bf16 *weight = job.filter + filter * job.depth;
    float sum = 0;
    for (int r = 0; r < job.down.taps && job.depth > 0; r++) {
        for (int s = 0; s < job.across.taps; s++) {
            const bf16 *value = value_among_groups(
                job, corner, {r * job.down.dilation, s * job.across.dilation, first_channel});
            for (int c = 0; c < job.channels; c++)
                sum = fmaf(value ? value_of(job, value + c) : 0, value_of(job, weight++), sum);
        }
    }
    return sum;
}

// Bits `begin` to `end` of the low 31. One R2P turns a mask into predicates for many loads.
DEVICE_FUNCTION unsigned bits_between(int begin, int end) {
    const auto below = [](int bit) { return (1U << min(max(bit, 0), 31)) - 1; };
    return below(end) & ~below(begin);
}

// The pixels under this many outputs, along one axis.
SHARED_FUNCTION int64_t patch_extent(const window_axis &axis, int outputs) {
    return (int64_t)(outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
}

// ---- All the groups at once

// One filter for each channel.
bool suits_depthwise(const conv_problem &job);
cb_status convolve_depthwise(cb_context *context, const conv_problem &job);

// Groups of one or a few channels, with as many filters.
bool suits_slabs(const cb_context *context, const conv_problem &job);
bool slabs_beat_depthwise(const cb_context *context, const conv_problem &job);
cb_status convolve_slabs(cb_context *context, const conv_problem &job);

// Anything, on any card: a thread for each output.
cb_status convolve_directly(cb_context *context, const conv_problem &job);

// ---- The dense paths, for one group. Each lists the plans that it can run, if any.

// As the cost model sees it, which prices them all (choice.cu).
product_size size_of(const cb_context *context, const conv_problem &job);
void for_each_conv_plan(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                        void *state);
matmul_plan choose_conv_plan(const cb_context *context, const conv_problem &job);
cb_status convolve_by_plan(cb_context *context, const conv_problem &job, const matmul_plan &plan);

// Then cb_gemm() makes a plan of its own, and this one stands only for its price.
bool is_left_to_gemm(const conv_problem &job, const matmul_plan &plan);

// One patch with a halo serves many taps. halo_plan.h lists the plans.
cb_status convolve_with_halo(cb_context *context, const conv_problem &job, const matmul_plan &plan);
cb_status convolve_with_streamed_halo(cb_context *context, const conv_problem &job,
                                      const matmul_plan &plan);

// TMA's im2col mode feeds the engine.
template <cb_type TYPE> // with a file for each, so that they compile side by side
cb_status convolve_by_engine(cb_context *context, const conv_problem &job, const matmul_plan &plan);

// For few channels: the tensor cores' operands are picked out of a patch of the image.
void list_patches(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                  void *state);
cb_status convolve_patches(cb_context *context, const conv_problem &job);

// For few channels and a long filter, on any card: a window slides in registers.
void list_sliding(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                  void *state);
cb_status convolve_sliding(cb_context *context, const conv_problem &job);

// cp.async gathers the windows, whatever their geometry.
cb_status convolve_on_ampere(cb_context *context, const conv_problem &job, const matmul_plan &plan);

// In place of unfolding: a copy with whole chunks of channels, and then the cheapest plan for that.
bool pays_to_pad(const cb_context *context, const conv_problem &job);
cb_status convolve_padded(cb_context *context, const conv_problem &job);

// Some pixels whose windows are the rows of a matrix, by cb_gemm().
cb_status multiply_windows(cb_context *context, const conv_problem &job, int64_t first_pixel,
                           int64_t pixels, const void *windows, int64_t pitch);

// Anything, on any card: the windows are written out, and multiplied by cb_gemm().
void list_unfolded(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                   void *state);
cb_status convolve_unfolded(cb_context *context, const conv_problem &job);
