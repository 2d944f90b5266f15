// The final with its plan chosen for it, and the shapes to which its cost model is fitted.
#include "common/study/tunable.h"
#include "gemm/final/paths.cuh"

#include <stdio.h>

static product_size size_for(const cb_context *context, const void *args) {
    return size_of(context, product_of(*static_cast<const cb_gemm_args *>(args)));
}

static void list_plans(const cb_context *context, const void *args, plan_visitor *visit,
                       void *state) {
    const product_size size = size_for(context, args);
    for_each_plan(context, &size, visit, state);
}

static cb_status run_plan(cb_context *context, const void *plan, const void *args) {
    return multiply_by_plan(context, product_of(*static_cast<const cb_gemm_args *>(args)),
                            *static_cast<const matmul_plan *>(plan));
}

constexpr double MOST_FLOPS = 2.5e11, MOST_WEIGHTS = 1.5e8;

// The products that have kernels or a plan of their own.
static void draw_other_format(uint64_t *state, char text[SHAPE_TEXT]) {
    static const char *const FORMATS[] = {" in=e4m3 scale=block", " in=e4m3 scale=row",
                                          " act=swiglu", nullptr};
    const char *format = DRAW_FROM(state, FORMATS);
    const int most = format ? 24000 : 1024, multiple = format ? 128 : 32;
    long long m = 0, n = 0, k = 0, batch = 1;
    do {
        m = draw_between(state, format ? 8 : 32, most / 2, format ? 1 : 8);
        n = draw_between(state, 4 * multiple - 96, most, multiple);
        k = draw_between(state, 4 * multiple - 96, most, multiple);
        batch = format ? 1 : draw_between(state, 8, 4000, 1);
    } while (2.0 * (double)(batch * m * n * k) > MOST_FLOPS ||
             (double)(batch * (m * n + m * k + n * k)) > MOST_WEIGHTS);
    snprintf(text, SHAPE_TEXT, "m=%lld n=%lld k=%lld batch=%lld%s", m, n, k, batch,
             format ? format : "");
}

// A convolution with one tap has very many rows, and little else.
static void draw_pointwise(uint64_t *state, char text[SHAPE_TEXT]) {
    static const char *const EPILOGUES[] = {"", " bias=1 act=relu", " beta=1 bias=1 act=relu"};
    const char *epilogue = DRAW_FROM(state, EPILOGUES);
    long long m = 0, n = 0, k = 0;
    do {
        m = draw_between(state, 3000, 1000000, 1);
        n = draw_between(state, 16, 1024, 32);
        k = draw_between(state, 8, 512, 16);
    } while ((double)(m * (n + k)) > MOST_WEIGHTS);
    snprintf(text, SHAPE_TEXT, "m=%lld n=%lld k=%lld%s", m, n, k, epilogue);
}

// Most are like a model's layers: any number of rows, and widths that are round. The others keep
// the model honest about small, thin and unaligned products.
static void draw_shape(uint64_t *state, char text[SHAPE_TEXT]) {
    constexpr int MULTIPLES[] = {1, 8, 8, 64, 64, 64, 256, 256, 256, 256},
                  LEAST_WIDTHS[] = {8, 384, 384, 384, 384, 384};
    static const char *const LAYOUTS[] = {"", "", "", "", "", " b=kn", " a=km b=kn"};
    static const char *const EPILOGUES[] = {"",
                                            "",
                                            "",
                                            "",
                                            "",
                                            "",
                                            "",
                                            "",
                                            " bias=1",
                                            " bias=1 act=relu",
                                            " beta=1",
                                            " beta=1 out=f32",
                                            " bias=1 act=gelu"};
    const int multiple = DRAW_FROM(state, MULTIPLES), least = DRAW_FROM(state, LEAST_WIDTHS);
    const char *layout = DRAW_FROM(state, LAYOUTS), *epilogue = DRAW_FROM(state, EPILOGUES);
    const uint64_t family = draw_below(state, 16);
    if (family < 3)
        return (family < 2 ? draw_other_format : draw_pointwise)(state, text);
    const int m_multiple = strstr(layout, "a=km") ? multiple : 1;
    long long m = 0, n = 0, k = 0;
    do {
        m = draw_below(state, 5) ? draw_between(state, 64, 12000, m_multiple)
                                 : draw_between(state, 1, 64, m_multiple);
        n = draw_between(state, least, 24000, multiple);
        k = draw_between(state, least, 24000, multiple);
    } while (2.0 * (double)(m * n * k) > MOST_FLOPS || (double)(n * k) > MOST_WEIGHTS);
    snprintf(text, SHAPE_TEXT, "m=%lld n=%lld k=%lld%s%s", m, n, k, layout, epilogue);
}

static const tunable gemm_plans = {.study = "gemm",
                                   .size_of = size_for,
                                   .list_plans = list_plans,
                                   .run = run_plan,
                                   .draw_shape = draw_shape};
REGISTER(TUNABLE_RECORD, gemm_plans)
