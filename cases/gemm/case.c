// GEMM: C = act(alpha A B + beta C + bias), with fp32 sums and one rounding.
#include "gemm/case.h"

#include "common/study/product_inputs.h"

#include <stdio.h>

static const shape_key KEYS[] = {
    [GEMM_M] = {"m"},
    [GEMM_N] = {"n"},
    [GEMM_K] = {"k"},
    [GEMM_A] = {"a", "mk", .choices = "mk|km"},
    [GEMM_B] = {"b", "nk", .choices = "nk|kn"},
    [GEMM_LDA] = {"lda", "tight"},
    [GEMM_LDB] = {"ldb", "tight"},
    [GEMM_LDC] = {"ldc", "tight"},
    [GEMM_ALPHA] = {"alpha", "1", .is_real = true},
    [GEMM_BETA] = {"beta", "0", .is_real = true},
    [GEMM_BIAS] = {"bias", "0", .choices = "0|1"},
    [GEMM_ACT] = {"act", "none", .choices = "none|relu|gelu|silu|swiglu"},
    [GEMM_IN] = {"in", "bf16", .choices = INPUT_CHOICES "|e4m3"},
    [GEMM_OUT] = {"out", "in", .choices = OUTPUT_CHOICES "|f32"},
    [GEMM_BATCH] = {"batch", "1"},
    [GEMM_GROUPS] = {"groups", "1"},
    [GEMM_SCALE] = {"scale", "none", .choices = "none|row|block"},
    {NULL},
};

static const char *const CHECKS[] = {
    "m=2 n=3 k=4",
    "m=100 n=72 k=40",
    "m=128 n=256 k=192",
    NULL,
};

static const char *const EDGE_CHECKS[] = {
    "m=0 n=8 k=8",
    "m=8 n=0 k=8",
    "m=9 n=16 k=0",
    "m=9 n=16 k=0 beta=2 bias=1 act=relu",
    "m=40 n=48 k=64 alpha=0 beta=-1",
    "m=1 n=1 k=1",
    "m=130 n=264 k=24",
    "m=64 n=72 k=2040",
    "m=128 n=128 k=4096", // on an H100 or an H200, parts of K that TMA stores
    "m=136 n=264 k=72 offset=1",
    "m=131 n=259 k=67",
    "m=200 n=136 k=72 lda=80 ldb=96 ldc=144",
    "m=200 n=136 k=72 lda=73 ldb=75 ldc=137 alpha=0.1 beta=0.3",
    "m=136 n=300 k=128 ldc=304 alpha=-2 bias=1 act=relu",
    "m=136 n=264 k=64 bias=1",
    "m=136 n=264 k=64 beta=1 bias=1 out=f32",
    "m=136 n=264 k=136 a=km",
    "m=136 n=264 k=136 b=kn",
    "m=135 n=263 k=137 a=km b=kn",
    "m=511 n=1024 k=96 in=f16",
    "m=40 n=48 k=64 in=f16 alpha=64 bias=1",
    "m=136 n=264 k=64 alpha=0.25 bias=1 act=gelu",
    "m=3 n=1 k=3 batch=70000",
    "m=69 n=72 k=64 batch=3 bias=1",
    "m=150 n=136 k=72 groups=5",
    "m=136 n=400 k=64 alpha=0.25 act=swiglu",
    "m=70 n=136 k=272 in=e4m3 scale=block",
    "m=30000 n=64 k=64",
    "m=1408 n=1408 k=384",
    "m=46341 n=46341 k=16",
    NULL,
};

static const char *const QUICK_SUITE[] = {
    "m=512 n=512 k=512",
    "m=1024 n=1024 k=1024",
    "m=2048 n=2048 k=2048",
    "m=4096 n=4096 k=4096",
    NULL,
};

static const target MEAN_TARGETS[] = {
    {"mean", "mean", "ratio", 1.00},
    {"mean", "models", "ratio", 1.01},
    {"mean", "fp8", "ratio", 1.08},
    {NULL},
};

static cb_type input_type_of(const shape *of) {
    return input_type_for(of->value[GEMM_IN]);
}

static cb_type output_type_of(const shape *of) {
    return output_type_for(of->value[GEMM_IN], of->value[GEMM_OUT]);
}

static int64_t matrices_of_b(const shape *of) {
    return of->value[GEMM_BATCH] * of->value[GEMM_GROUPS];
}

// A or B: `outer` rows of k, or the transpose of that. The matrices of a batch follow each other.
static operand factor(const shape *of, const char *name, int outer, int layout, int pitch,
                      int64_t matrices) {
    const int64_t rows = of->value[of->value[layout] ? GEMM_K : outer];
    const int64_t columns = of->value[of->value[layout] ? outer : GEMM_K];
    return (operand){name,
                     ROLE_READ,
                     bytes_of_type(input_type_of(of)),
                     true,
                     matrices * rows,
                     columns,
                     pitch_of(of, pitch, columns),
                     NULL};
}

static operand scales(const shape *of, const char *name, int64_t rows) {
    const int64_t kind = of->value[GEMM_SCALE],
                  parts = kind == CB_BLOCK_SCALES ? ceil_div(of->value[GEMM_K], SCALE_BLOCK)
                                                  : kind == CB_ROW_SCALES;
    return (operand){name, ROLE_READ, sizeof(float), true, rows, parts, parts, NULL};
}

static int operands_of(const shape *of, operand *operands) {
    const int64_t n = of->value[GEMM_N], batch = of->value[GEMM_BATCH],
                  groups = of->value[GEMM_GROUPS];
    const int64_t columns = of->value[GEMM_ACT] == CB_SWIGLU ? n / 2 : n;
    const int bytes = bytes_of_type(output_type_of(of));
    const operand_role role = of->real[GEMM_BETA] == 0 ? ROLE_WRITTEN : ROLE_UPDATED;
    operands[OPERAND_A] = factor(of, "A", GEMM_M, GEMM_A, GEMM_LDA, batch);
    operands[OPERAND_B] = factor(of, "B", GEMM_N, GEMM_B, GEMM_LDB, matrices_of_b(of));
    operands[OPERAND_BIAS] =
        (operand){"bias", ROLE_READ, bytes, true, of->value[GEMM_BIAS], n, n, NULL};
    operands[OPERAND_ENDS] = (operand){"group_ends", ROLE_READ, sizeof(int32_t), false,
                                       groups > 1,   groups,    groups,          NULL};
    operands[OPERAND_A_SCALES] = scales(of, "a_scales", of->value[GEMM_M]);
    operands[OPERAND_B_SCALES] = scales(
        of, "b_scales", of->value[GEMM_SCALE] == CB_BLOCK_SCALES ? ceil_div(n, SCALE_BLOCK) : n);
    operands[OPERAND_C] = (operand){
        "C", role, bytes, true, batch * of->value[GEMM_M], columns, pitch_of(of, GEMM_LDC, columns),
        NULL};
    return GEMM_OPERANDS;
}

static cb_status check_stacking(const shape *of) {
    const int64_t batch = of->value[GEMM_BATCH], groups = of->value[GEMM_GROUPS];
    const int64_t longest =
        greater(of->value[GEMM_K], greater(of->value[GEMM_M], of->value[GEMM_N]));
    if (batch == 0 || groups == 0 || lesser(batch, groups) > 1)
        return refuse(CB_INVALID_ARGUMENT,
                      "batch=%lld groups=%lld; give 1 for one of them, and 1 or more for the other",
                      (long long)batch, (long long)groups);
    if ((double)matrices_of_b(of) * (double)longest > 0x1p56)
        return refuse(CB_INVALID_ARGUMENT, "the batch has more than 2^56 rows; give a smaller one");
    return CB_SUCCESS;
}

static cb_status settle(shape *parsed) {
    operand operands[GEMM_OPERANDS];
    TRY(check_stacking(parsed));
    if (parsed->value[GEMM_ACT] == CB_SWIGLU &&
        (parsed->value[GEMM_N] % 2 || parsed->real[GEMM_BETA] != 0))
        return refuse(CB_INVALID_ARGUMENT,
                      "act=swiglu halves n and reads no C; give an even n, and no beta");
    if (parsed->value[GEMM_SCALE] && input_type_of(parsed) != CB_E4M3)
        return refuse(CB_INVALID_ARGUMENT, "only in=e4m3 has scales; give that, or no scale");
    settle_output(parsed->value[GEMM_IN], &parsed->value[GEMM_OUT]);
    operands_of(parsed, operands);
    TRY(settle_pitch(parsed, GEMM_LDA, operands[OPERAND_A].columns));
    TRY(settle_pitch(parsed, GEMM_LDB, operands[OPERAND_B].columns));
    return settle_pitch(parsed, GEMM_LDC, operands[OPERAND_C].columns);
}

static int64_t stride_of(const operand *stack, int64_t matrices) {
    return stack->columns ? stack->rows / matrices * stack->pitch : 0;
}

static void bind(const shape *of, const operand *operands, void *args) {
    *(cb_gemm_args *)args = (cb_gemm_args){
        .size = sizeof(cb_gemm_args),
        .m = of->value[GEMM_M],
        .n = of->value[GEMM_N],
        .k = of->value[GEMM_K],
        .a = operands[OPERAND_A].data,
        .lda = operands[OPERAND_A].pitch,
        .b = operands[OPERAND_B].data,
        .ldb = operands[OPERAND_B].pitch,
        .c = operands[OPERAND_C].data,
        .ldc = operands[OPERAND_C].pitch,
        .bias = of->value[GEMM_BIAS] ? operands[OPERAND_BIAS].data : NULL,
        .alpha = of->real[GEMM_ALPHA],
        .beta = of->real[GEMM_BETA],
        .a_layout = (cb_a_layout)of->value[GEMM_A],
        .b_layout = (cb_b_layout)of->value[GEMM_B],
        .input_type = input_type_of(of),
        .output_type = output_type_of(of),
        .activation = (cb_activation)of->value[GEMM_ACT],
        .batch = of->value[GEMM_BATCH],
        .stride_a = stride_of(&operands[OPERAND_A], of->value[GEMM_BATCH]),
        .stride_b = stride_of(&operands[OPERAND_B], matrices_of_b(of)),
        .stride_c = stride_of(&operands[OPERAND_C], of->value[GEMM_BATCH]),
        .groups = of->value[GEMM_GROUPS],
        .group_ends = of->value[GEMM_GROUPS] > 1 ? operands[OPERAND_ENDS].data : NULL,
        .a_scales = operands[OPERAND_A_SCALES].data,
        .b_scales = operands[OPERAND_B_SCALES].data,
        .scaling = (cb_scaling)of->value[GEMM_SCALE],
    };
}

static cb_status fill(cb_context *context, const shape *of, const operand *operands, int input,
                      uint64_t seed) {
    const product_input recipe = {input, seed, of->value[GEMM_K], input_type_of(of),
                                  output_type_of(of)};
    TRY(fill_product_operand(context, &operands[OPERAND_A], recipe, PART_A, of->value[GEMM_A]));
    TRY(fill_product_operand(context, &operands[OPERAND_B], recipe, PART_B, of->value[GEMM_B]));
    TRY(fill_product_operand(context, &operands[OPERAND_BIAS], recipe, PART_BIAS, false));
    TRY(fill_product_operand(context, &operands[OPERAND_A_SCALES], recipe, PART_A_SCALES, false));
    TRY(fill_product_operand(context, &operands[OPERAND_B_SCALES], recipe, PART_B_SCALES, false));
    TRY(fill_group_ends(context, &operands[OPERAND_ENDS], of->value[GEMM_M], input, seed));
    if (operands[OPERAND_C].role == ROLE_WRITTEN)
        return CB_SUCCESS;
    return fill_product_operand(context, &operands[OPERAND_C], recipe, PART_C, false);
}

static double flops_of(const shape *of) {
    return 2.0 * (double)of->value[GEMM_M] * (double)of->value[GEMM_N] * (double)of->value[GEMM_K] *
           (double)of->value[GEMM_BATCH];
}

static int tensor_speed_of(const shape *of) {
    return 2 / bytes_of_type(input_type_of(of));
}

static void random_shape(uint64_t *state, bool small, char text[SHAPE_TEXT]) {
    // Half the shapes have rows in multiples of 16 bytes, as real models do.
    const int64_t multiple = draw_below(state, 2) ? 8 : 1;
    long long size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = round_up(draw_size(state, small ? 600 : 16384), axis ? multiple : 1);
    int used = snprintf(text, SHAPE_TEXT, "m=%lld n=%lld k=%lld", size[0], size[1], size[2]);
    static const char *const extras[] = {"a=km",     "b=kn",        "lda=608",  "ldb=601",
                                         "ldc=616",  "alpha=-0.75", "beta=0.5", "bias=1",
                                         "act=relu", "out=f32",     "offset=3", "in=f16"};
    for (size_t i = 0; small && i < COUNT_OF(extras); i++)
        if (draw_below(state, 4) == 0)
            used += snprintf(text + used, SHAPE_TEXT - used, " %s", extras[i]);
    if (small && size[0] * size[1] * size[2] < 1 << 22 && draw_below(state, 3) == 0)
        snprintf(text + used, SHAPE_TEXT - used, draw_below(state, 2) ? " batch=3" : " groups=5");
}

static bool has_only_sizes(const shape *of) {
    static const int pitches[] = {GEMM_LDA, GEMM_LDB, GEMM_LDC};
    static const int switches[] = {GEMM_A,  GEMM_B,   GEMM_BIAS, GEMM_ACT,
                                   GEMM_IN, GEMM_OUT, KEY_OFFSET};
    bool plain = of->real[GEMM_ALPHA] == 1 && of->real[GEMM_BETA] == 0 && matrices_of_b(of) == 1;
    for (size_t i = 0; i < COUNT_OF(pitches); i++)
        plain &= of->value[pitches[i]] == TIGHT;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        plain &= of->value[switches[i]] == 0;
    return plain;
}

static int64_t cube_side(const shape *of) {
    const int64_t side = of->value[GEMM_M];
    const bool is_cube = of->value[GEMM_N] == side && of->value[GEMM_K] == side;
    const bool is_round = side % 256 == 0; // odd sizes are another story
    return has_only_sizes(of) && is_cube && is_round ? side : 0;
}

cb_status gemm_accepts_epilogue(const shape *of, int m_multiple, int n_multiple, int k_multiple) {
    shape bare = *of;
    bare.value[GEMM_BIAS] = bare.value[GEMM_ACT] = 0;
    TRY(gemm_accepts_plain(&bare, m_multiple, n_multiple, k_multiple));
    return of->value[GEMM_BIAS] && of->value[GEMM_ACT] == CB_RELU
               ? CB_SUCCESS
               : refuse(CB_UNSUPPORTED, "needs bias=1 act=relu");
}

cb_status gemm_accepts_plain(const shape *of, int m_multiple, int n_multiple, int k_multiple) {
    enum { LARGEST = 32768 }; // every index then fits in 31 bits
    const int multiples[] = {[GEMM_M] = m_multiple, [GEMM_N] = n_multiple, [GEMM_K] = k_multiple};
    if (!has_only_sizes(of))
        return refuse(CB_UNSUPPORTED, "takes only m, n and k; gemm/final takes every key");
    for (int key = GEMM_M; key <= GEMM_K; key++) {
        if (of->value[key] < 1 || of->value[key] > LARGEST)
            return refuse(CB_UNSUPPORTED, "needs %s from 1 to %d", KEYS[key].name, LARGEST);
        if (of->value[key] % multiples[key])
            return refuse(CB_UNSUPPORTED, "needs %s to be a multiple of %d", KEYS[key].name,
                          multiples[key]);
    }
    return CB_SUCCESS;
}

static const study gemm = {
    .name = "gemm",
    .summary = "C = act(alpha A B + beta C + bias); bf16, fp16 or e4m3 in, fp32 sums, one rounding",
    .keys = KEYS,
    .settle = settle,
    .operands = operands_of,
    .bind = bind,
    .flops = flops_of,
    .inputs = PRODUCT_INPUTS,
    .fill = fill,
    .cpu_reference = gemm_cpu_reference,
    .gpu_reference = gemm_gpu_reference,
    .checks = CHECKS,
    .edge_checks = EDGE_CHECKS,
    .quick_suite = QUICK_SUITE,
    .full_suite = GEMM_FULL_SUITE,
    .random_shape = random_shape,
    .ladder_shape = "m=4096 n=4096 k=4096",
    .size_label = "m = n = k",
    .size = cube_side,
    .models_suite = GEMM_MODELS_SUITE,
    .mean_targets = MEAN_TARGETS,
    .is_judged_isolated = true,
    .formats_suite = GEMM_FORMATS_SUITE,
    .tensor_speed = tensor_speed_of,
};
REGISTER(STUDY_RECORD, gemm)
