// More blocks than SMs, for the jobs that DRAM bounds.
#include "conv/final/halo_plan.h"
#include "tests/plans.h"

SUITE(extra_blocks);

enum { H100_L2 = 50 << 20, H200_L2 = 60 << 20 };

static cb_context card_with(size_t l2_bytes, final_part left_out) {
    cb_context card = HOPPER_CARD;
    card.l2_bytes = l2_bytes;
    card.left_out = left_out;
    return card;
}

static int gemm_blocks(cb_context card, int64_t m, int64_t n, int64_t k) {
    const product_size size = {
        .a = {m, true, L2_LINE_BYTES}, .b = {n, true, L2_LINE_BYTES}, .k = k, .output_bytes = 2};
    const matmul_plan tiled =
        complete_plan(&card, &size, (matmul_plan){.splits = 1, .height = 128, .width = 256});
    return launched_blocks(&card, &size, &tiled);
}

Test(extra_blocks, only_a_tall_product_of_short_k_gets_them_and_only_on_slower_memory) {
    enum { SMS = 132, WAVE = SMS * 128 };
    const cb_context h100 = card_with(H100_L2, NO_PART);
    cr_assert_eq(gemm_blocks(h100, 11 * WAVE, 256, 64), SMS);
    cr_assert_eq(gemm_blocks(h100, 18 * WAVE, 256, 128), 3 * SMS);
    cr_assert_eq(gemm_blocks(h100, 90 * WAVE, 256, 64), 4 * SMS);
    cr_assert_eq(gemm_blocks(h100, 90 * WAVE, 256, 192), SMS);
    cr_assert_eq(gemm_blocks(h100, 90 * WAVE, 128, 64), SMS);
    cr_assert_eq(gemm_blocks(h100, 90 * WAVE, 2048, 64), SMS);
    cr_assert_eq(gemm_blocks(card_with(H200_L2, NO_PART), 90 * WAVE, 256, 64), SMS);
    cr_assert_eq(gemm_blocks(card_with(H100_L2, THE_EXTRA_BLOCKS), 90 * WAVE, 256, 64), SMS);
}

// Of a signal with 128 filters, which gives each SM about 24 tiles.
static int halo_blocks(cb_context card, int channels, int taps) {
    enum { SAMPLES = 400000, FILTERS = 2 * HALO_FILTERS };
    const geometry signal = geometry_of(&(cb_conv2d_args){
        .n = 1, .h = 1, .w = SAMPLES, .c = channels, .k = FILTERS, .r = 1, .s = taps});
    const matmul_plan chosen = {.path = channels > 64 ? STREAMED_HALO_PATH : HALO_PATH,
                                .height = 1};
    halo_plan tiled;
    assert_success(plan_halo(&card, &signal, &chosen, &tiled));
    return tiled.blocks * FILTERS / HALO_FILTERS;
}

Test(extra_blocks, only_a_halo_of_one_tap_and_few_channels_gets_them) {
    const cb_context h100 = card_with(H100_L2, NO_PART), h200 = card_with(H200_L2, NO_PART);
    cr_assert_eq(halo_blocks(h100, 128, 1), 4 * h100.sm_count);
    cr_assert_eq(halo_blocks(h200, 64, 1), 2 * h200.sm_count);
    cr_assert_leq(halo_blocks(h200, 128, 1), h200.sm_count);
    cr_assert_leq(halo_blocks(h100, 192, 1), h100.sm_count);
    cr_assert_leq(halo_blocks(h100, 64, 3), h100.sm_count);
}

Test(extra_blocks, both_kernels_are_exact_with_them) {
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    context->l2_bytes = H100_L2;
    for (pairing paired = UNPAIRED; paired <= MULTICAST_B; paired++)
        assert_exact_in_plan(
            context, "gemm",
            (matmul_plan){.splits = 1, .height = 64, .width = 72, .pairing = paired},
            "m=1300 n=136 k=%d bias=1", paired ? 72 : 24);
    cr_assert(is_exact_on_path(context, "conv", HALO_PATH, QUICK_INPUTS,
                               "n=3 h=33 w=49 c=16 k=72 r=1 s=1 residual=1"));
    cr_assert(is_exact_on_path(context, "conv", STREAMED_HALO_PATH, QUICK_INPUTS,
                               "n=3 h=33 w=49 c=72 k=72 r=1 s=1 residual=1"));
}
