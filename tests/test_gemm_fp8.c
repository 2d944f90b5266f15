// e4m3, its scales, and what it is refused.
#include "common/study/reference_float.h"
#include "tests/plans.h"

SUITE(gemm_fp8);

Test(gemm_fp8, the_references_e4m3_has_the_formats_landmarks_and_round_trips) {
    cr_assert(from_e4m3(0x7e) == 448 && from_e4m3(0x38) == 1 && from_e4m3(0x08) == 0x1p-6F &&
              from_e4m3(0x81) == -0x1p-9F && isnan(from_e4m3(0x7f)));
    for (uint32_t bits = 0; bits < 0xff; bits++)
        cr_assert_eq(rounded_bits(CB_E4M3, from_e4m3(bits)), bits);
    assert_references_agree("gemm", "m=5 n=130 k=144 in=e4m3 scale=block");
}

// With two SMs there are several waves, of which every other takes its scales backwards.
Test(gemm_fp8, every_tile_pairing_and_split_is_exact) {
    assert_exact_in_plans("gemm", "m=130 n=136 k=272 in=e4m3 scale=block bias=1", 8);
    assert_exact_in_plans("gemm", "m=9 n=131 k=1100 lda=1104 ldb=1104 in=e4m3 scale=block", 8);
    assert_exact_in_plans("gemm", "m=9 n=132 k=1040 in=e4m3 scale=row out=f32", 8);
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=20 n=640 k=400 in=e4m3 scale=block");
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=70 n=300 k=80 in=e4m3 scale=row act=gelu");
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=3 n=8 k=4096 in=e4m3 out=f16 beta=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS,
                 "m=9 n=256 k=144 in=e4m3 scale=block act=swiglu");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=9 n=50 k=32 in=e4m3 scale=row act=swiglu");
}

Test(gemm_fp8, a_block_with_several_tiles_is_exact_at_every_height) {
    static const char *const EXTRAS[] = {"scale=block", "scale=row bias=1", "scale=block out=f32",
                                         "scale=row beta=1"};
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    for (size_t i = 0; i < 2 * COUNT_OF(TILE_KINDS); i++)
        assert_exact_in_plan(context, "gemm",
                             (matmul_plan){.splits = 1,
                                           .height = TILE_KINDS[i / 2].height,
                                           .width = SCALE_BLOCK,
                                           .pairing = i % 3},
                             "m=341 n=264 k=400 in=e4m3 %s", EXTRAS[(i + i / 4 * 2) % 4]);
}

Test(gemm_fp8, what_it_cannot_take_is_refused_with_the_reason) {
    static const uint8_t zeros[4096];
    cb_context *context = context_for(HOPPER);
    uint8_t *memory = device_copy_of(context, zeros, sizeof zeros);
    const cb_gemm_args valid = {.size = sizeof valid,
                                .m = 16,
                                .n = 16,
                                .k = 16,
                                .a = memory,
                                .lda = 16,
                                .b = memory,
                                .ldb = 16,
                                .c = memory + 2048,
                                .ldc = 16,
                                .alpha = 1,
                                .input_type = CB_E4M3,
                                .a_scales = (float *)memory,
                                .b_scales = (float *)memory,
                                .scaling = CB_ROW_SCALES};
    assert_success(cb_gemm(context, &valid));
    assert_refused(cb_gemm, args.b_layout = CB_B_KN, CB_UNSUPPORTED, "K contiguous");
    assert_refused(cb_gemm, args.lda = 17, CB_UNSUPPORTED, "rows that start on 16 bytes");
    assert_refused(cb_gemm, args.b_scales = NULL, CB_INVALID_ARGUMENT, "b_scales is null");
    assert_refused(cb_gemm, args.input_type = CB_F16, CB_INVALID_ARGUMENT, "only CB_E4M3");
    assert_refused(cb_gemm, args.output_type = CB_E4M3, CB_UNSUPPORTED, "output_type is CB_E4M3");
    context = context_as(89);
    assert_refused(cb_gemm, (void)args, CB_UNSUPPORTED, "needs Hopper (sm_90a), and this is sm_89");
}
