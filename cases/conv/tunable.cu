// The final's dense paths with their plan chosen for them, and the shapes to which it is fitted.
#include "common/study/tunable.h"
#include "conv/final/paths.cuh"

#include <stdio.h>

static conv_problem job_of(const void *args) {
    return problem_of(*static_cast<const cb_conv2d_args *>(args));
}

static product_size size_for(const cb_context *context, const void *args) {
    return size_of(context, job_of(args));
}

static void list_plans(const cb_context *context, const void *args, plan_visitor *visit,
                       void *state) {
    for_each_conv_plan(context, job_of(args), visit, state);
}

static bool hands_on(const void *args, const matmul_plan *plan) {
    return is_left_to_gemm(job_of(args), *plan);
}

static cb_status run_plan(cb_context *context, const void *plan, const void *args) {
    return convolve_by_plan(context, job_of(args), *static_cast<const matmul_plan *>(plan));
}

// Most are layers of images, and one in six is a filter along a signal.
static void draw_shape(uint64_t *state, char text[SHAPE_TEXT]) {
    constexpr double MOST_FLOPS = 2e11, MOST_VALUES = 1e8;
    constexpr int TAPS[] = {1, 1, 2, 3, 3, 3, 3, 3, 5, 7}, STRIDES[] = {1, 1, 1, 2},
                  DILATIONS[] = {1, 1, 1, 1, 1, 1, 2, 6}, MULTIPLES[] = {8, 16, 32, 64};
    static const char *const EPILOGUES[] = {"", "", " bias=1 act=relu",
                                            " bias=1 act=relu residual=1"};
    const bool is_signal = draw_below(state, 6) == 0,
               has_few_channels = draw_below(state, is_signal ? 2 : 6) == 0;
    const int stride = DRAW_FROM(state, STRIDES), dilation = DRAW_FROM(state, DILATIONS),
              multiple = DRAW_FROM(state, MULTIPLES);
    const char *epilogue = DRAW_FROM(state, EPILOGUES);
    for (;;) {
        const int64_t n = draw_between(state, 1, 128, 1),
                      s = is_signal ? draw_between(state, 2, 2000, 1) : DRAW_FROM(state, TAPS),
                      r = is_signal ? 1 : s;
        const int64_t w = is_signal ? draw_between(state, 1000, 400000, 1)
                                    : draw_between(state, 7, 600, 1),
                      h = is_signal ? 1 : w;
        const int64_t c = has_few_channels ? draw_between(state, 1, 8, 1)
                                           : draw_between(state, 8, 768, multiple),
                      k = has_few_channels && is_signal ? draw_between(state, 1, 64, 1)
                                                        : draw_between(state, 8, 768, multiple);
        const double pixels = (double)(n * h * w);
        if (pixels * (double)greater(c, k) > MOST_VALUES ||
            2 * pixels * (double)(round_up(k, STRIP) * c * r * s) > MOST_FLOPS)
            continue;
        snprintf(text, SHAPE_TEXT,
                 "n=%d h=%d w=%d c=%d k=%d r=%d s=%d stride=%d dilation=%d pad_h=%d pad_w=%d%s",
                 (int)n, (int)h, (int)w, (int)c, (int)k, (int)r, (int)s, stride, dilation,
                 (int)r / 2 * dilation, (int)s / 2 * dilation, epilogue);
        return;
    }
}

static const tunable conv_plans = {.study = "conv",
                                   .size_of = size_for,
                                   .list_plans = list_plans,
                                   .run = run_plan,
                                   .draw_shape = draw_shape,
                                   .hands_on = hands_on};
REGISTER(TUNABLE_RECORD, conv_plans)
