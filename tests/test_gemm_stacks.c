// Batched and grouped products.
#include "common/study/reference_float.h"
#include "tests/plans.h"

#include <stdlib.h>

SUITE(gemm_stacks);

static const int CARDS[] = {TURING, 86, HOPPER};

// Rows that end inside a box of the output, and a K that ends inside a K tile, in every store.
Test(gemm_stacks, no_plan_lets_one_matrix_reach_the_next) {
    assert_exact_in_plans("gemm", "m=69 n=136 k=72 batch=3 bias=1", 12);
    assert_exact_in_plans("gemm", "m=136 n=72 k=128 batch=2 a=km b=kn", 8);
    assert_exact_in_plans("gemm", "m=72 n=72 k=72 batch=2 b=kn", 4);
    assert_exact_in_plans("gemm", "m=69 n=68 k=64 batch=3 out=f32 beta=1", 8);
    assert_exact_in_plans("gemm", "m=69 n=67 k=64 batch=3 in=f16", 4);
    assert_references_agree("gemm", "m=33 n=5 k=37 batch=2 a=km beta=1");
    assert_references_agree("gemm", "m=70 n=5 k=37 groups=3 b=kn");
}

// The inputs have empty groups, groups of one row, and all the rows in one (gemm/inputs.cu).
Test(gemm_stacks, groups_are_exact_on_every_card) {
    static const char *const SHAPES[] = {"m=300 n=136 k=72 groups=3 in=f16 bias=1 act=relu",
                                         "m=90 n=72 k=128 groups=37 b=kn",
                                         "m=40 n=648 k=72 groups=5",
                                         "m=410 n=264 k=136 groups=3",
                                         "m=70 n=40 k=72 groups=4 b=kn in=f16 out=f32",
                                         "m=100 n=132 k=64 groups=2 out=f32 beta=1",
                                         "m=600 n=256 k=200 groups=3 a=km in=f16",
                                         "m=9 n=5 k=3 groups=12 act=gelu",
                                         "m=9 n=8 k=0 groups=2 bias=1"};
    for (size_t card = 0; card < COUNT_OF(CARDS); card++) {
        cb_context *context = context_as(CARDS[card]);
        for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
            assert_exact(context, "gemm/final", 4, "%s", SHAPES[i]);
        cr_assert_eq(context->workspace_used, 0);
    }
}

enum { ROWS = 40, SIDE = 8, GROUPS = 4 };

// A is ones, and group g's B is g + 1, so a row of C says which group took it. C has a second half.
static cb_gemm_args telling_groups(cb_context *context) {
    uint16_t factors[(ROWS + GROUPS * SIDE) * SIDE];
    for (int i = 0; i < (int)COUNT_OF(factors); i++) {
        const int value = i < ROWS * SIDE ? 1 : 1 + (i - ROWS * SIDE) / (SIDE * SIDE);
        store_float(factors, CB_BF16, i, (float)value);
    }
    const uint16_t *a = device_copy_of(context, factors, sizeof factors);
    return (cb_gemm_args){
        .size = sizeof(cb_gemm_args),
        .m = ROWS,
        .n = SIDE,
        .k = SIDE,
        .a = a,
        .lda = SIDE,
        .b = a + ROWS * SIDE,
        .ldb = SIDE,
        .ldc = SIDE,
        .alpha = 1.0F / SIDE,
        .output_type = CB_F32,
        .c = device_copy_of(context, (float[2 * ROWS * SIDE]){0}, sizeof(float[2 * ROWS * SIDE])),
        .stride_b = SIDE * SIDE,
        .groups = GROUPS,
        .group_ends = device_copy_of(context, (int32_t[GROUPS]){0}, sizeof(int32_t[GROUPS]))};
}

Test(gemm_stacks, a_replay_follows_new_ends_and_no_ends_reach_outside_c) {
    static const int32_t ENDS[][GROUPS] = {
        {3, 3, 20, 40}, {30, 10, -5, 35}, {INT32_MAX, 7, 41, INT32_MIN}, {0, 0, 0, 0}};
    for (size_t card = 0; card < COUNT_OF(CARDS); card++) {
        cb_context *context = context_as(CARDS[card]);
        const cb_gemm_args args = telling_groups(context);
        cudaGraph_t graph = NULL;
        cudaGraphExec_t replay = NULL;
        assert_cuda(cudaStreamBeginCapture(context->stream, cudaStreamCaptureModeGlobal));
        assert_success(cb_gemm(context, &args));
        assert_cuda(cudaStreamEndCapture(context->stream, &graph));
        assert_cuda(cudaGraphInstantiate(&replay, graph, 0));
        for (size_t i = 0; i < COUNT_OF(ENDS); i++) {
            assert_cuda(
                cudaMemsetAsync(args.c, 0, sizeof(float[2 * ROWS * SIDE]), context->stream));
            assert_cuda(cudaMemcpyAsync((void *)args.group_ends, ENDS[i], sizeof ENDS[i],
                                        cudaMemcpyHostToDevice, context->stream));
            assert_cuda(cudaGraphLaunch(replay, context->stream));
            float *c = host_copy_of(context, args.c, sizeof(float[2 * ROWS * SIDE]));
            for (int at = 0; at < 2 * ROWS * SIDE; at++) {
                int group = 0;
                while (group < GROUPS && at / SIDE >= lesser(ENDS[i][group], ROWS))
                    group++;
                cr_assert_eq(c[at], group < GROUPS ? group + 1 : 0, "ends %zu, row %d", i,
                             at / SIDE);
            }
            free(c);
        }
    }
}

// Heads that lie side by side in C, a B that all share, and an addend apart from C.
Test(gemm_stacks, strides_need_not_be_whole_matrices) {
    enum {
        M = 24,
        N = 16,
        K = 32,
        BATCH = 3,
        INPUTS = BATCH * (M + N) * K,
        OUTPUTS = BATCH * M * N
    };
    static const int64_t STRIDES[][5] = {
        {BATCH * K, K, N * K, BATCH * N, N}, {K, M * K, 0, N, M * N}, {K, 0, N * K, N, M * N}};
    uint16_t host[INPUTS + 2 * OUTPUTS];
    for (size_t i = 0; i < COUNT_OF(STRIDES) * COUNT_OF(CARDS); i++) {
        for (size_t at = 0; at < COUNT_OF(host); at++)
            store_float(host, CB_F16, (int64_t)at, (float)(scramble(at) % 7));
        cb_context *context = context_as(CARDS[i / COUNT_OF(STRIDES)]);
        uint16_t *places[] = {device_copy_of(context, host, sizeof host), host};
        const int64_t *by = STRIDES[i % COUNT_OF(STRIDES)];
        cb_gemm_args args[2];
        for (int j = 0; j < 2; j++)
            args[j] = (cb_gemm_args){.size = sizeof *args,
                                     .m = M,
                                     .n = N,
                                     .k = K,
                                     .a = places[j],
                                     .lda = by[0],
                                     .b = places[j] + BATCH * M * K,
                                     .ldb = K,
                                     .c = places[j] + INPUTS,
                                     .ldc = by[3],
                                     .alpha = 1,
                                     .beta = 2,
                                     .input_type = CB_F16,
                                     .output_type = CB_F16,
                                     .addend = places[j] + INPUTS + OUTPUTS,
                                     .batch = BATCH,
                                     .stride_a = by[1],
                                     .stride_b = by[2],
                                     .stride_c = by[4]};
        assert_success(cb_gemm(context, &args[0]));
        find_study("gemm")->cpu_reference(&args[1]);
        cr_assert_arr_eq(host_copy_of(context, places[0], sizeof host), host, sizeof host,
                         "case %zu", i);
    }
}

Test(gemm_stacks, impossible_stacks_are_refused_with_the_reason) {
    cb_context *context = context_for(TURING);
    cb_gemm_args valid = telling_groups(context);
    assert_refused(cb_gemm, args.group_ends = NULL, CB_INVALID_ARGUMENT,
                   "groups is 4, but group_ends is null");
    assert_refused(cb_gemm, args.groups = 0, CB_INVALID_ARGUMENT, "groups is 0");
    assert_refused(cb_gemm, args.batch = 2, CB_UNSUPPORTED, "takes no batch");
    assert_refused(cb_gemm, args.group_ends = args.c, CB_INVALID_ARGUMENT, "C overlaps group_ends");
    valid.group_ends = NULL;
    valid.groups = 0;
    valid.batch = 2;
    valid.stride_c = ROWS * SIDE;
    assert_success(cb_gemm(context, &valid));
    assert_refused(cb_gemm, args.stride_c--, CB_INVALID_ARGUMENT, "the matrices of C overlap");
    assert_refused(cb_gemm, args.stride_a = -1, CB_INVALID_ARGUMENT, "stride of A is -1");
    assert_refused(cb_gemm, args.batch = INT64_MAX, CB_INVALID_ARGUMENT, "too large");
    assert_refused(cb_gemm, args.addend = (float *)args.c + ROWS * SIDE;
                   args.beta = 1, CB_INVALID_ARGUMENT, "C overlaps addend");
}
