// The mma.sync engine, with its plans forced.
#include "common/matmul/cost.h"
#include "common/study/tunable.h"
#include "tests/plans.h"

SUITE(gemm_warps);

static matmul_plan plan_of(size_t kind, int splits) {
    return (matmul_plan){.path = MMA_SYNC_PATH,
                         .splits = splits,
                         .height = WARP_TILE_KINDS[kind].height,
                         .width = WARP_TILE_KINDS[kind].width};
}

static void assert_tiles(int arch, size_t kinds, const char *type) {
    static const char *const SHAPES[] = {"m=263 n=140 k=131 lda=136 ldb=136 bias=1 act=relu",
                                         "m=261 n=139 k=67 a=km b=kn lda=264 ldb=144 beta=2",
                                         "m=136 n=132 k=136 a=km out=f32",
                                         "m=130 n=136 k=72 b=kn offset=1 out=f32 beta=1"};
    cb_context *context = context_as(arch);
    for (size_t kind = 0; kind < kinds; kind++) {
        for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
            assert_exact_in_plan(context, "gemm", plan_of(kind, 1 + (int)(i + kind) % 2),
                                 "%s in=%s", SHAPES[i], type);
        for (int k_tiles = 1; k_tiles <= 7; k_tiles++)
            assert_exact_in_plan(context, "gemm", plan_of(kind, 1), "m=20 n=24 k=%d in=%s",
                                 k_tiles * 64 - 8, type);
    }
    assert_exact_in_plan(context, "gemm", plan_of(0, 1), "m=1100 n=130 k=24 in=%s", type);
    cr_assert_eq(context->workspace_used, 0);
}

Test(gemm_warps, every_tile_layout_and_split_is_exact_on_sm_80) {
    assert_tiles(AMPERE, COUNT_OF(WARP_TILE_KINDS), "bf16");
}

Test(gemm_warps, the_tiles_of_sm_86_are_exact_in_fp16) {
    assert_tiles(86, COUNT_OF(WARP_TILE_KINDS), "f16");
}

Test(gemm_warps, sm_75_has_tensor_cores_for_fp16) {
    assert_tiles(TURING, 2, "f16");
}

static matmul_plan chosen(int arch, int sm_count, const char *keys) {
    cb_context *context = context_as(arch);
    const trial tried = trial_of("gemm/final", keys);
    operand operands[MAX_OPERANDS];
    call_args args;
    tried.shape.study->operands(&tried.shape, operands);
    tried.shape.study->bind(&tried.shape, operands, &args);
    context->sm_count = sm_count;
    context->shared_limit = arch == AMPERE ? 163 << 10 : context->shared_limit;
    const product_size size = find_tunable("gemm")->size_of(context, &args);
    cr_assert(!size.a.is_repacked && !size.b.is_repacked, "%s", keys);
    return choose_plan(context, &size);
}

Test(gemm_warps, the_plan_follows_the_cards_shared_memory_and_sms) {
    cr_assert_eq(chosen(AMPERE, 108, "m=8192 n=8192 k=4096 a=km b=kn").height, 256);
    const matmul_plan in_99_kib = chosen(86, 82, "m=8192 n=8192 k=4096");
    cr_assert_eq(in_99_kib.stages * (in_99_kib.height + in_99_kib.width) * K_TILE_BYTES, 96 << 10);
    cr_assert_eq(chosen(TURING, 40, "m=8192 n=8192 k=4096 in=f16").path, MMA_SYNC_PATH);
    cr_assert_gt(chosen(89, 128, "m=256 n=256 k=32768").splits, 1);
    cr_assert_eq(chosen(89, 2, "m=256 n=256 k=32768").splits, 1);
}
