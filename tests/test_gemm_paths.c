// Every path of the GEMM final, whether or not the cost model would choose it at a small shape.
#include "harness/platform.h"
#include "tests/trials.h"

SUITE(gemm_paths);

static void assert_tilings(const char *keys, int on_model) {
    assert_exact_in_tilings("gemm/final", keys, gemm_tilings, gemm_with_tiling, on_model);
}

Test(gemm_paths, every_tile_cluster_and_split_is_exact) {
    assert_tilings("m=300 n=264 k=328 bias=1 act=relu", 40);
}

Test(gemm_paths, every_layout_is_exact) {
    assert_tilings("m=136 n=264 k=72 a=km", 8);
    assert_tilings("m=136 n=264 k=72 b=kn", 8);
    assert_tilings("m=135 n=263 k=257 a=km b=kn offset=1", 8);
}

Test(gemm_paths, every_delivery_is_exact) {
    assert_tilings("m=270 n=330 k=64 out=f32", 12);
    assert_tilings("m=270 n=330 k=64 beta=0.5 bias=1", 8);
    assert_tilings("m=270 n=328 k=64 beta=0.5 bias=1", 12);
    assert_tilings("m=270 n=331 k=64 alpha=2 bias=1 offset=1", 12);
}

Test(gemm_paths, the_ring_takes_every_count_of_k_tiles) {
    cb_context *context = context_for(HOPPER);
    const tiling widest = {
        128,      256, 2, 1, 1, .stages = 4, .blocks = 2, .early_tiles = 2, .outbox_halves = 2,
        .band = 1};
    const tiling deepest = {
        64, 64, 1, 1, 1, .stages = MOST_STAGES, .blocks = 1, .outbox_halves = 1, .band = 1};
    for (int k_tiles = 1; k_tiles <= 2 * widest.stages + 1; k_tiles++)
        assert_forced(context, "gemm/final", (contender){gemm_with_tiling, &widest},
                      "m=130 n=264 k=%d", k_tiles * K_TILE);
    for (int k_tiles = 1; k_tiles <= 2 * deepest.stages + 1; k_tiles++)
        assert_forced(context, "gemm/final", (contender){gemm_with_tiling, &deepest},
                      "m=130 n=8 k=%d", k_tiles * K_TILE);
}

Test(gemm_paths, the_cp_async_path_takes_every_count_of_k_tiles_and_layout) {
    cb_context *context = context_as(86);
    const contender ring = {gemm_with_tiling, &(tiling){0}};
    for (int k_tiles = 1; k_tiles <= 7; k_tiles++)
        assert_forced(context, "gemm/final", ring, "m=100 n=72 k=%d", k_tiles * K_TILE - 8);
    assert_forced(context, "gemm/final", ring, "m=131 n=140 k=67 a=km b=kn beta=2 bias=1");
    assert_forced(context, "gemm/final", ring, "m=1100 n=130 k=24 offset=1 out=f32");
}

Test(gemm_paths, the_direct_kernel_takes_every_layout_and_split) {
    static const char *const extras[] = {"", "offset=1 bias=1", "a=km beta=2", "b=kn out=f32",
                                         "a=km b=kn"};
    cb_context *context = context_for(AMPERE);
    for (int splits = 1; splits <= 3; splits++)
        for (size_t i = 0; i < COUNT_OF(extras); i++)
            assert_forced(context, "gemm/final", (contender){gemm_directly, &splits},
                          "m=35 n=41 k=302 %s", extras[i]);
    assert_forced(context, "gemm/final", (contender){gemm_directly, &(int){70}}, "m=3 n=5 k=8900");
}

Test(gemm_paths, factors_beyond_the_scratch_bound_go_in_parts) {
    cb_context *context = context_for(AMPERE);
    context->largest_copy = 100000;
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=530 n=700 k=101 bias=1 beta=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=531 n=701 k=101 a=km b=kn out=f32 bias=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=200 n=200 k=1001");
    cr_assert_eq(context->workspace_used, 0);
}

Test(gemm_paths, a_split_product_has_the_same_bits_every_run) {
    assert_repeatable(context_for(TURING), "gemm/final", "m=64 n=64 k=8192");
}
