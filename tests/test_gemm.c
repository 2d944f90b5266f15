// The shapes that break GEMM kernels. The case's own edge_checks run in test_attempts.c.
#include "harness/platform.h"
#include "tests/trials.h"

SUITE(gemm);

enum { TILE_K = 64 };

static void assert_every_depth(cb_context *context, const char *selector, int m, int n,
                               int stages) {
    for (int k_tiles = 1; k_tiles <= 2 * stages + 1; k_tiles++)
        assert_exact(context, selector, QUICK_INPUTS, "m=%d n=%d k=%d", m, n, k_tiles * TILE_K);
}

Test(gemm, the_cp_async_ring_takes_every_count_of_k_tiles) {
    assert_every_depth(context_for(AMPERE), "gemm/async_ring", 128, 128, 3);
}

Test(gemm, the_tma_rings_take_every_count_of_k_tiles) {
    static const char *const rings[] = {"gemm/tma_wgmma", "gemm/warp_specialised",
                                        "gemm/persistent", "gemm/multicast",
                                        "gemm/overlapped_epilogue"};
    cb_context *context = context_for(HOPPER);
    for (size_t i = 0; i < COUNT_OF(rings); i++)
        assert_every_depth(context, rings[i], 256, 256, 4);
}

Test(gemm, random_shapes_are_exact) {
    assert_exact_on_random_shapes(context_for(TURING), "gemm/final", 1,
                                  platform_is_model() ? 60 : 200);
}

static void assert_older_path(int arch) {
    cb_context *context = context_as(arch);
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=131 n=140 k=72");
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=2 n=3 k=4 offset=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=1100 n=130 k=24 lda=32");
    assert_exact_on_random_shapes(context, "gemm/final", arch, 25);
}

Test(gemm, the_path_of_sm_86_is_exact_in_its_shared_memory) {
    assert_older_path(86);
}

Test(gemm, the_path_of_sm_75_is_exact) {
    assert_older_path(TURING);
}

Test(gemm, random_data_gives_the_same_bits_every_run) {
    assert_repeatable(context_for(TURING), "gemm/final", "m=520 n=776 k=200");
}

Test(gemm, the_same_shape_follows_new_pointers) {
    cb_context *context = context_for(TURING);
    const trial tried = trial_of("gemm/final", "m=136 n=264 k=72");
    fixture buffers[2];
    for (int i = 0; i < 2; i++) {
        assert_success(fixture_open(&buffers[i], context, &tried.shape, i));
        const verdict found =
            check_inputs(&buffers[i], contender_of(tried.entry->attempt), NULL, 1);
        cr_assert_eq(found.outcome, EXACT, "%s", found.text);
    }
}

Test(gemm, offsets_past_2_to_the_31_are_exact) {
    if (platform_is_model())
        cr_skip_test("needs a GPU's memory");
    assert_exact(context_for(TURING), "gemm/final", 1, "m=46344 n=46344 k=16");
    assert_exact(context_for(TURING), "gemm/final", 1, "m=33000 n=8 k=66000");
    assert_exact(context_as(TURING), "gemm/final", 1, "m=46341 n=46341 k=16");
    assert_exact(context_as(AMPERE), "gemm/final", 1, "m=46341 n=46341 k=16");
}

Test(gemm, an_attempt_that_a_card_cannot_run_is_skipped_with_the_reason) {
    fixture buffers = {0};
    const trial hopper = trial_of("gemm/tma_wgmma", "m=128 n=256 k=64");
    const trial ragged = trial_of("gemm/shared_tiles", "m=128 n=250 k=64");
    cb_context *context = context_as(TURING);
    verdict found = run_trial(&hopper, &buffers, context, 1, 1);
    cr_assert_eq(found.outcome, SKIPPED);
    assert_contains(found.text, "needs Hopper (sm_90a), and this is sm_75");
    found = run_trial(&ragged, &buffers, context, 1, 1);
    cr_assert_eq(found.outcome, SKIPPED);
    assert_contains(found.text, "needs n to be a multiple of 32");
}
