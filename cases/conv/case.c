// Convolution: 2-D forward cross-correlation, NHWC by KRSC, with GEMM's arithmetic and epilogue.
#include "conv/case.h"

#include "common/study/product_inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const shape_key KEYS[] = {
    [CONV_N] = {"n"},
    [CONV_H] = {"h"},
    [CONV_W] = {"w"},
    [CONV_C] = {"c"},
    [CONV_K] = {"k"},
    [CONV_R] = {"r"},
    [CONV_S] = {"s"},
    [CONV_STRIDE] = {"stride", "1"},
    {"stride_h", "stride"},
    {"stride_w", "stride"},
    [CONV_PAD] = {"pad", "0"},
    {"pad_h", "pad"},
    {"pad_w", "pad"},
    [CONV_DILATION] = {"dilation", "1"},
    {"dilation_h", "dilation"},
    {"dilation_w", "dilation"},
    [CONV_BIAS] = {"bias", "0", .choices = "0|1"},
    [CONV_ACT] = {"act", "none", .choices = "none|relu|gelu|silu"},
    [CONV_STAGES] = {"stages", "any"},
    [CONV_RESIDUAL] = {"residual", "0", .choices = "0|1"},
    [CONV_GROUPS] = {"groups", "1"},
    [CONV_IN_TYPE] = {"in", "bf16", .choices = INPUT_CHOICES},
    [CONV_OUT_TYPE] = {"out", "in", .choices = OUTPUT_CHOICES},
    {NULL},
};

static const char *const CHECKS[] = {
    "n=2 h=5 w=7 c=3 k=5 r=2 s=3 pad=1",
    "n=2 h=9 w=10 c=64 k=128 r=3 s=3 pad=1",
    "n=1 h=13 w=11 c=128 k=128 r=2 s=1 stride=2 pad_h=2 dilation=3",
    "n=1 h=6 w=6 c=64 k=128 r=1 s=2 bias=1 act=relu",
    NULL,
};

static const char *const EDGE_CHECKS[] = {
    "n=0 h=4 w=4 c=8 k=8 r=1 s=1",
    "n=2 h=0 w=4 c=8 k=8 r=1 s=1",
    "n=2 h=4 w=4 c=8 k=0 r=1 s=1",
    "n=2 h=4 w=4 c=8 k=8 r=0 s=1",
    "n=2 h=4 w=4 c=0 k=8 r=3 s=3 bias=1 act=relu",
    "n=1 h=1 w=1 c=1 k=1 r=1 s=1",
    "n=1 h=1 w=1 c=64 k=8 r=3 s=3 pad=1",
    "n=2 h=9 w=12 c=40 k=24 r=5 s=2 pad_h=3 pad_w=1",
    "n=2 h=12 w=9 c=72 k=67 r=1 s=3 stride_h=3 pad_w=2 dilation_w=2 bias=1",
    "n=2 h=37 w=41 c=3 k=70 r=7 s=7 stride=2 pad=3 bias=1 act=relu",
    "n=1 h=9 w=9 c=64 k=16 r=3 s=3 pad=1 offset=1",
    "n=1 h=7 w=7 c=131 k=9 r=3 s=3 bias=1",
    "n=1 h=2 w=3 c=32 k=8 r=1 s=1 pad_w=128",
    "n=1 h=2 w=3 c=32 k=8 r=2 s=2 pad_h=129",
    "n=1 h=3 w=140 c=32 k=8 r=2 s=2 dilation_w=128",
    "n=1 h=3 w=140 c=32 k=8 r=2 s=2 dilation_w=129",
    "n=1 h=2 w=8 c=32 k=8 r=1 s=2 pad_w=128 dilation_w=255",
    "n=1 h=2 w=8 c=32 k=8 r=1 s=2 pad_w=128 dilation_w=256",
    "n=1 h=20 w=20 c=32 k=8 r=2 s=2 stride=8",
    "n=1 h=20 w=20 c=32 k=8 r=2 s=2 stride=9",
    "n=2 h=9 w=7 c=24 k=40 r=1 s=1 bias=1 act=relu residual=1",
    "n=2 h=9 w=7 c=72 k=40 r=3 s=3 pad=1 bias=1 act=relu residual=1",
    "n=2 h=9 w=7 c=3 k=5 r=3 s=3 residual=1 offset=1",
    "n=2 h=9 w=19 c=24 k=24 r=3 s=3 pad=1 groups=24 bias=1 act=relu",
    "n=2 h=9 w=19 c=32 k=32 r=3 s=3 pad=1 groups=8 residual=1",
    "n=2 h=6 w=5 c=6 k=9 r=3 s=2 groups=3 bias=1",
    "n=1 h=6 w=5 c=80 k=48 r=3 s=3 pad=1 groups=2 bias=1",
    "n=2 h=4 w=4 c=0 k=8 r=3 s=3 groups=4 bias=1",
    NULL,
};

static const char *const QUICK_SUITE[] = {
    "n=8 h=28 w=28 c=128 k=128 r=3 s=3 pad=1",
    "n=64 h=28 w=28 c=128 k=128 r=3 s=3 pad=1",
    NULL,
};

static const target MEAN_TARGETS[] = {
    {"mean", "mean", "ratio", 1.17},
    {"mean", "models", "ratio", 1.25},
    {"mean", "grouped", "ratio", 1.50},
    {NULL},
};

static int64_t along(const shape *of, int key, int axis) {
    return of->value[key + axis] == TIGHT ? of->value[key] : of->value[key + axis];
}

cb_conv2d_args conv_sizes(const shape *of) {
    const int64_t *value = of->value;
    return (cb_conv2d_args){
        .size = sizeof(cb_conv2d_args),
        .n = value[CONV_N],
        .h = value[CONV_H],
        .w = value[CONV_W],
        .c = value[CONV_C],
        .k = value[CONV_K],
        .r = value[CONV_R],
        .s = value[CONV_S],
        .stride_h = along(of, CONV_STRIDE, 1),
        .stride_w = along(of, CONV_STRIDE, 2),
        .pad_h = along(of, CONV_PAD, 1),
        .pad_w = along(of, CONV_PAD, 2),
        .dilation_h = along(of, CONV_DILATION, 1),
        .dilation_w = along(of, CONV_DILATION, 2),
        .input_type = input_type_for(value[CONV_IN_TYPE]),
        .output_type = output_type_for(value[CONV_IN_TYPE], value[CONV_OUT_TYPE]),
        .activation = (cb_activation)value[CONV_ACT],
        .groups = value[CONV_GROUPS],
    };
}

static geometry geometry_in(const shape *of) {
    const cb_conv2d_args args = conv_sizes(of);
    return geometry_of(&args);
}

// Equal axes are spelled with the one key, and unequal ones with theirs. The default is the least.
static cb_status settle_axes(shape *parsed, int key) {
    const int64_t usual = strtol(KEYS[key].preset, NULL, 10);
    const int64_t axes[] = {along(parsed, key, 1), along(parsed, key, 2)};
    if (lesser(axes[0], axes[1]) < usual)
        return refuse(CB_INVALID_ARGUMENT, "a %s of 0 goes nowhere; give 1 or more",
                      KEYS[key].name);
    parsed->value[key] = axes[0] == axes[1] ? axes[0] : usual;
    for (int i = 0; i < 2; i++)
        parsed->value[key + 1 + i] = axes[i] == parsed->value[key] ? TIGHT : axes[i];
    return CB_SUCCESS;
}

static cb_status settle(shape *parsed) {
    for (int key = CONV_STRIDE; key <= CONV_DILATION; key += CONV_PAD - CONV_STRIDE)
        TRY(settle_axes(parsed, key));
    settle_output(parsed->value[CONV_IN_TYPE], &parsed->value[CONV_OUT_TYPE]);
    if (parsed->value[CONV_GROUPS] == 0)
        return refuse(CB_INVALID_ARGUMENT, "groups=0 leaves no filters; give 1 or more");
    const cb_conv2d_args args = conv_sizes(parsed);
    return find_geometry(&args, &(geometry){.channels = 0});
}

static operand tensor(const char *name, operand_role role, int64_t rows, int64_t columns) {
    return (operand){name, role, 2, true, rows, columns, columns, NULL};
}

static int operands_of(const shape *of, operand *operands) {
    const geometry sizes = geometry_in(of);
    const int64_t k = of->value[CONV_K];
    operands[CONV_IMAGE] = tensor(
        "in", ROLE_READ, sizes.images * sizes.down.size * sizes.across.size, of->value[CONV_C]);
    operands[CONV_FILTER] = tensor("filter", ROLE_READ, k, sizes.depth);
    operands[CONV_BIASES] = tensor("bias", ROLE_READ, of->value[CONV_BIAS], k);
    operands[CONV_RESIDUALS] =
        tensor("residual", ROLE_READ, of->value[CONV_RESIDUAL] * sizes.pixels, k);
    operands[CONV_OUT] = tensor("out", ROLE_WRITTEN, sizes.pixels, k);
    return CONV_OPERANDS;
}

static void bind(const shape *of, const operand *operands, void *args) {
    ((ladder_args *)args)->stages = (int)of->value[CONV_STAGES];
    cb_conv2d_args *conv = args;
    *conv = conv_sizes(of);
    conv->in = operands[CONV_IMAGE].data;
    conv->filter = operands[CONV_FILTER].data;
    conv->bias = of->value[CONV_BIAS] ? operands[CONV_BIASES].data : NULL;
    conv->residual = of->value[CONV_RESIDUAL] ? operands[CONV_RESIDUALS].data : NULL;
    conv->out = operands[CONV_OUT].data;
}

// The filter plays A, which picks and weighs, and the image B. Every tap of a window meets the
// large values of the cancelling input, so only so many taps stay exact.
static cb_status fill(cb_context *context, const shape *of, const operand *operands, int input,
                      uint64_t seed) {
    enum { MOST_CANCELLING_TAPS = 1000 };
    const bool is_too_wide =
        input == CANCELLATION && of->value[CONV_R] * of->value[CONV_S] > MOST_CANCELLING_TAPS;
    const cb_conv2d_args sizes = conv_sizes(of);
    const product_input recipe = {is_too_wide ? TINY_INTEGERS : input, seed,
                                  operands[CONV_FILTER].columns, sizes.input_type,
                                  sizes.output_type};
    TRY(fill_product_operand(context, &operands[CONV_FILTER], recipe, PART_A, false));
    TRY(fill_product_operand(context, &operands[CONV_IMAGE], recipe, PART_B, false));
    TRY(fill_product_operand(context, &operands[CONV_RESIDUALS], recipe, PART_C, false));
    return fill_product_operand(context, &operands[CONV_BIASES], recipe, PART_BIAS, false);
}

static double flops_of(const shape *of) {
    const geometry sizes = geometry_in(of);
    return 2.0 * (double)sizes.pixels * (double)of->value[CONV_K] * (double)sizes.depth;
}

static cost least_cost(const shape *of) {
    const geometry sizes = geometry_in(of);
    const double pixels = (double)sizes.images * sizes.down.size * sizes.across.size;
    cost least = cost_of_operands(of);
    least.bytes_read -=
        (pixels - pixels_read(&sizes)) * (double)of->value[CONV_C] * sizeof(uint16_t);
    return least;
}

static void random_small_shape(uint64_t *state, char text[SHAPE_TEXT]) {
    const int64_t multiple = draw_below(state, 3) ? 8 : 1;
    const int groups = draw_below(state, 3) ? 1 : 1 + (int)draw_size(state, 12);
    int used = snprintf(text, SHAPE_TEXT, "n=%d groups=%d", (int)draw_size(state, 4), groups);
    const int64_t channels = round_up(draw_size(state, 50) + draw_below(state, 2) * 30, multiple);
    used += snprintf(text + used, SHAPE_TEXT - used, " c=%d", (int)round_up(channels, groups));
    used += snprintf(text + used, SHAPE_TEXT - used, " k=%d",
                     (int)round_up(draw_size(state, 200), groups));
    for (int axis = 0; axis < 2; axis++) {
        const int taps = (int)draw_size(state, 4), dilation = (int)draw_size(state, 3);
        const int pad = (int)draw_below(state, 4), stride = (int)draw_size(state, 3);
        const int size = (int)(greater((taps - 1) * dilation - 2 * pad, 0) + draw_size(state, 20));
        const char name = "hw"[axis];
        used += snprintf(text + used, SHAPE_TEXT - used,
                         " %c=%d %c=%d stride_%c=%d pad_%c=%d dilation_%c=%d", name, size,
                         "rs"[axis], taps, name, stride, name, pad, name, dilation);
    }
    static const char *const extras[] = {"bias=1", "act=relu", "residual=1",
                                         "in=f16", "offset=1", "out=f16"};
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (draw_below(state, 3 + i) == 0)
            used += snprintf(text + used, SHAPE_TEXT - used, " %s", extras[i]);
}

// For the sweep, a layer as networks have them: the larger the image, the fewer its channels.
static void random_shape(uint64_t *state, bool small, char text[SHAPE_TEXT]) {
    if (small) {
        random_small_shape(state, text);
        return;
    }
    const int images = (int)draw_size(state, 64), side = 6 + (int)draw_size(state, 200);
    const int channels = 16 * (int)draw_size(state, 1000 / side),
              filters = 16 * (int)draw_size(state, 1000 / side);
    const int taps = (int[]){1, 3, 3, 5}[draw_below(state, 4)],
              stride = draw_below(state, 4) ? 1 : 2;
    snprintf(text, SHAPE_TEXT, "n=%d h=%d w=%d c=%d k=%d r=%d s=%d stride=%d pad=%d", images, side,
             side, channels, filters, taps, taps, stride, taps / 2);
}

// The ladder's layer, at any batch.
static int64_t batch_of_layer(const shape *of) {
    int64_t layer[MAX_KEYS] = {
        [CONV_H] = 28, [CONV_W] = 28, [CONV_C] = 128,        [CONV_K] = 128,
        [CONV_R] = 3,  [CONV_S] = 3,  [CONV_STAGES] = TIGHT, [CONV_GROUPS] = 1};
    for (int key = CONV_STRIDE; key < CONV_BIAS; key++) // 1 for both axes, and none for just one
        layer[key] = key == CONV_STRIDE || key == CONV_PAD || key == CONV_DILATION ? 1 : TIGHT;
    layer[CONV_N] = of->value[CONV_N];
    return memcmp(of->value, layer, sizeof layer) == 0 ? layer[CONV_N] : 0;
}

cb_status conv_has_no_stages(const shape *of) {
    return of->value[CONV_STAGES] == TIGHT
               ? CB_SUCCESS
               : refuse(CB_UNSUPPORTED,
                        "has its own number of stages; conv/deep_ring takes the key");
}

bool conv_keeps_size(const cb_conv2d_args *conv, int side) {
    return conv->r == side && conv->s == side && conv->pad_h == side / 2 &&
           conv->pad_w == side / 2 &&
           (conv->stride_h | conv->stride_w | conv->dilation_h | conv->dilation_w) == 1;
}

cb_status conv_accepts_plain(const shape *of, int c_multiple, int k_multiple, bool with_epilogue) {
    const geometry sizes = geometry_in(of);
    const cost work = cost_of_operands(of);
    if (of->value[KEY_OFFSET] || (!with_epilogue && (of->value[CONV_BIAS] || of->value[CONV_ACT])))
        return refuse(CB_UNSUPPORTED, "takes no %soffset; conv/final takes every key",
                      with_epilogue ? "" : "bias, act or ");
    if (of->value[CONV_RESIDUAL] || sizes.groups > 1)
        return refuse(CB_UNSUPPORTED, "takes no residual or groups; conv/final takes every key");
    if (of->value[CONV_IN_TYPE] || of->value[CONV_OUT_TYPE] || of->value[CONV_ACT] > CB_RELU)
        return refuse(CB_UNSUPPORTED, "takes no fp16, GELU or SiLU; conv/final takes every key");
    if (work.flops == 0 || work.bytes_read + work.bytes_written > INT32_MAX)
        return refuse(CB_UNSUPPORTED, "needs tensors that are not empty, and under 2 GiB together");
    if (sizes.channels % c_multiple || sizes.filters % k_multiple)
        return refuse(CB_UNSUPPORTED, "needs c to be a multiple of %d, and k of %d", c_multiple,
                      k_multiple);
    return CB_SUCCESS;
}

static const study conv = {
    .name = "conv",
    .summary = "2-D cross-correlation, NHWC by KRSC; bf16 or fp16 in, fp32 sums, one rounding",
    .keys = KEYS,
    .settle = settle,
    .operands = operands_of,
    .bind = bind,
    .flops = flops_of,
    .cost = least_cost,
    .inputs = PRODUCT_INPUTS,
    .fill = fill,
    .cpu_reference = conv_cpu_reference,
    .gpu_reference = conv_gpu_reference,
    .checks = CHECKS,
    .edge_checks = EDGE_CHECKS,
    .quick_suite = QUICK_SUITE,
    .full_suite = CONV_FULL_SUITE,
    .models_suite = CONV_MODELS_SUITE,
    .formats_suite = CONV_FORMATS_SUITE,
    .mean_targets = MEAN_TARGETS,
    .is_judged_isolated = true,
    .random_shape = random_shape,
    .ladder_shape = "n=64 h=28 w=28 c=128 k=128 r=3 s=3 pad=1",
    .size_label = "images",
    .size = batch_of_layer,
};
REGISTER(STUDY_RECORD, conv)
