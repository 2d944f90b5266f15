// Every path of the GEMM final, whether or not the cost model would choose it at a small shape.
#include "harness/platform.h"
#include "tests/plans.h"

SUITE(gemm_paths);

enum { K_TILE = HALF_K_TILE };

static const char *const LAYOUTS[] = {"", "a=km", "b=kn", "a=km b=kn"};
static const char *const EPILOGUES[] = {"",        "bias=1 act=relu", "out=f32", "out=f32 beta=1",
                                        "alpha=2", "beta=0.5 bias=1"};

static void assert_plans(const char *keys, int on_model) {
    assert_exact_in_plans("gemm", keys, on_model);
}

// Each width has a main loop of its own in each kernel. The model takes one layout for each.
static void assert_every_width(const tile_kind *kind) {
    cb_context *context = context_for(HOPPER);
    const int layouts = platform_is_model() ? 1 : (int)COUNT_OF(LAYOUTS);
    for (int width = WIDTH_STEP, turn = 0; width <= kind->widest; width += WIDTH_STEP, turn++) {
        for (int i = 0; i < layouts; i++) {
            const matmul_plan forced = {.splits = 1,
                                        .height = kind->height,
                                        .width = width,
                                        .is_swapped = (turn + i) % 3 != 0};
            const int along_m = kind->height + 8, along_n = 2 * width;
            assert_exact_in_plan(
                context, "gemm", forced, "m=%d n=%d k=72 %s %s",
                forced.is_swapped ? along_n : along_m, forced.is_swapped ? along_m : along_n,
                LAYOUTS[(turn + i) % COUNT_OF(LAYOUTS)], EPILOGUES[turn % COUNT_OF(EPILOGUES)]);
        }
    }
}

Test(gemm_paths, every_width_of_the_lower_tiles_is_exact) {
    assert_every_width(&TILE_KINDS[0]);
    assert_every_width(&TILE_KINDS[1]);
}

Test(gemm_paths, every_width_of_the_taller_tiles_is_exact) {
    for (size_t i = 2; i < COUNT_OF(TILE_KINDS); i++)
        assert_every_width(&TILE_KINDS[i]);
}

Test(gemm_paths, every_cluster_and_split_is_exact_at_every_height) {
    cb_context *context = context_for(HOPPER);
    int turn = 0;
    for (const tile_kind *kind = TILE_KINDS; kind < TILE_KINDS + COUNT_OF(TILE_KINDS); kind++)
        for (pairing pair = UNPAIRED; pair < HALVES_OF_K; pair++)
            for (int splits = 1; splits <= 3; splits += 2, turn++)
                assert_exact_in_plan(context, "gemm",
                                     (matmul_plan){.splits = splits,
                                                   .height = kind->height,
                                                   .width = 104,
                                                   .is_swapped = turn % 3 != 0,
                                                   .pairing = pair},
                                     "m=264 n=280 k=328 %s %s",
                                     LAYOUTS[turn / 2 % COUNT_OF(LAYOUTS)], EPILOGUES[turn % 5]);
    for (int i = 0; i < (int)COUNT_OF(EPILOGUES); i++)
        assert_exact_in_plan(context, "gemm",
                             (matmul_plan){.splits = 1,
                                           .height = STRIP << i % 2,
                                           .width = 72,
                                           .is_swapped = i % 3 != 0,
                                           .pairing = HALVES_OF_K},
                             "m=56 n=64 k=328 %s %s", LAYOUTS[i % COUNT_OF(LAYOUTS)], EPILOGUES[i]);
}

// The warpgroups take turns at the end of the last tile, and every earlier tile is held.
Test(gemm_paths, a_block_with_several_tiles_is_exact_in_every_epilogue) {
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    for (size_t i = 0; i < COUNT_OF(EPILOGUES); i++)
        for (size_t kind = platform_is_model() ? 1 + i % 3 : 0; kind < COUNT_OF(TILE_KINDS);
             kind += platform_is_model() ? COUNT_OF(TILE_KINDS) : 1)
            assert_exact_in_plan(context, "gemm",
                                 (matmul_plan){.splits = 1,
                                               .height = TILE_KINDS[kind].height,
                                               .width = 136,
                                               .is_swapped = i != 4},
                                 "m=264 n=392 k=264 %s", EPILOGUES[i]);
}

// K is as long as the ring is deep, so the warpgroups take turns at every tile.
Test(gemm_paths, an_addend_of_16_bits_is_exact_at_every_height_either_way_round) {
    static const char *const ADDENDS[] = {"beta=1", "alpha=2 beta=0.5 bias=1 act=relu",
                                          "beta=-1 bias=1 in=f16 ldc=400"};
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    for (size_t i = 0; i < 2 * COUNT_OF(TILE_KINDS); i++) {
        const tile_kind *kind = &TILE_KINDS[i / 2];
        const matmul_plan ran =
            assert_exact_in_plan(context, "gemm",
                                 (matmul_plan){.splits = 1,
                                               .height = kind->height,
                                               .width = kind->widest - (int)(i % 3) * WIDTH_STEP,
                                               .is_swapped = i % 2},
                                 "m=301 n=392 k=328 %s", ADDENDS[i % COUNT_OF(ADDENDS)]);
        cr_assert_eq(ran.turns_always, kind->warpgroups > 1);
    }
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=141 n=136 k=256 batch=3 beta=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=300 n=136 k=256 groups=3 beta=1");
    assert_exact(context, "gemm/final", QUICK_INPUTS, "m=200 n=264 k=256 in=e4m3 scale=row beta=1");
}

// The boxes are narrow, and the consumers have zeroed the rest of each row of the ring.
Test(gemm_paths, less_than_a_k_tile_is_exact) {
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    for (int i = 0; i < 8; i++)
        assert_exact_in_plan(context, "gemm",
                             (matmul_plan){.splits = 1,
                                           .height = TILE_KINDS[i / 2].height,
                                           .width = 72,
                                           .is_swapped = i % 2,
                                           .pairing = i % 3},
                             "m=301 n=392 k=%d lda=64 ldb=72", i < 7 ? 8 * i + 8 : 21);
    assert_exact(context, "gemm/final", ALL_INPUTS, "m=9 n=136 k=24 batch=5");
}

// The ring goes round several times, and only its first lap loads the operand that is one tile.
Test(gemm_paths, a_resident_operand_is_exact_on_either_side) {
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    for (int i = 0; i < 8; i++) {
        const bool of_a = i % 2;
        const matmul_plan forced = {
            .splits = 1, .height = STRIP, .width = 40, .is_swapped = i / 2 % 2, .pairing = i % 3};
        const matmul_plan ran = assert_exact_in_plan(
            context, "gemm", forced, "m=%d n=%d k=%d %s", of_a ? 40 : 2400, of_a ? 2400 : 40,
            i < 4 ? 24 : K_TILE, i < 4 ? "" : LAYOUTS[i % COUNT_OF(LAYOUTS)]);
        cr_assert_gt(2400 / STRIP / ran.blocks, 2 * ran.stages);
        cr_assert_eq(ran.staging_buffers, 2);
    }
}

Test(gemm_paths, every_source_of_tiles_can_stay_resident) {
    cb_context *context = context_for(HOPPER);
    context->sm_count = 2;
    static const char *const shapes[][2] = {{"gemm", "m=5000 n=128 k=128 in=e4m3 scale=block"},
                                            {"gemm", "m=40 n=5120 k=96 in=e4m3 scale=row"},
                                            {"gemm", "m=5000 n=128 k=64 act=swiglu"},
                                            {"gemm", "m=40 n=5120 k=64 act=swiglu"},
                                            {"conv", "n=2 h=100 w=100 c=48 k=40 r=1 s=1 stride=2"},
                                            {"conv", "n=1 h=12 w=12 c=64 k=5120 r=1 s=1 stride=2"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const matmul_plan forced = {.splits = 1, .height = 2 * STRIP, .width = 2 * STRIP};
        const matmul_plan ran =
            assert_exact_in_plan(context, shapes[i][0], forced, "%s", shapes[i][1]);
        cr_assert_gt(5000 / forced.height / ran.blocks, 2 * ran.stages, "%s", shapes[i][1]);
    }
}

Test(gemm_paths, every_listed_plan_is_exact) {
    assert_plans("m=300 n=264 k=584 bias=1 act=relu", 16);
    assert_plans("m=5 n=520 k=1100", 8);
}

Test(gemm_paths, every_layout_is_exact) {
    assert_plans("m=136 n=264 k=72 a=km", 8);
    assert_plans("m=136 n=264 k=72 b=kn", 8);
    assert_plans("m=135 n=263 k=257 a=km b=kn offset=1", 8);
}

Test(gemm_paths, every_store_is_exact) {
    assert_plans("m=270 n=330 k=64 out=f32", 8);
    assert_plans("m=270 n=332 k=64 out=f32 beta=1", 8);
    assert_plans("m=270 n=330 k=64 beta=0.5 bias=1", 8);
    assert_plans("m=270 n=328 k=64 beta=0.5 bias=1", 8);
    assert_plans("m=270 n=331 k=64 alpha=2 bias=1 offset=1", 8);
}

Test(gemm_paths, the_ring_takes_every_count_of_k_tiles) {
    cb_context *context = context_for(HOPPER);
    const matmul_plan widest = {.splits = 1, .height = 128, .width = 256, .pairing = MULTICAST_B};
    const matmul_plan deepest = {.splits = 1, .height = 64, .width = 8, .is_swapped = true};
    context->sm_count = 2;
    for (int k_tiles = 1; k_tiles <= 9; k_tiles++)
        assert_exact_in_plan(context, "gemm", widest, "m=130 n=264 k=%d", k_tiles * K_TILE);
    for (int k_tiles = 1; k_tiles <= 2 * MOST_STAGES + 1; k_tiles++)
        assert_exact_in_plan(context, "gemm", deepest, "m=20 n=16 k=%d", k_tiles * K_TILE);
}

Test(gemm_paths, a_block_with_no_job_stores_nothing) {
    assert_exact_in_plan(
        context_for(HOPPER), "gemm",
        (matmul_plan){.splits = 1, .height = 128, .width = 64, .is_swapped = true, .blocks = 3},
        "m=60 n=120 k=72 beta=2");
}

Test(gemm_paths, a_plan_that_no_kernel_runs_is_refused) {
    static const matmul_plan UNKNOWN[] = {{.splits = 1, .height = 128, .width = 100},
                                          {.splits = 1, .height = 192, .width = 200},
                                          {.splits = 1, .height = 96, .width = 128},
                                          {.splits = 3, .height = 64, .width = 64}};
    cb_context *context = context_for(HOPPER);
    const trial tried = trial_of("gemm/final", "m=64 n=64 k=128");
    fixture buffers;
    assert_success(fixture_open(&buffers, context, &tried.shape, 1));
    for (size_t i = 0; i < COUNT_OF(UNKNOWN); i++) {
        cr_assert_eq(find_tunable("gemm")->run(context, &UNKNOWN[i], &buffers.args),
                     CB_UNSUPPORTED);
        assert_contains(cb_last_error(),
                        UNKNOWN[i].splits > 1 ? "cannot be split" : "no kernel has a tile");
    }
    fixture_close(&buffers);
}

Test(gemm_paths, the_direct_kernel_takes_every_layout_and_split) {
    static const char *const extras[] = {"", "offset=1 bias=1", "a=km beta=2", "b=kn out=f32",
                                         "a=km b=kn"};
    cb_context *context = context_for(AMPERE);
    for (int splits = 1; splits <= 3; splits++)
        for (size_t i = 0; i < COUNT_OF(extras); i++)
            assert_exact_in_plan(context, "gemm",
                                 (matmul_plan){.path = DIRECT_PATH, .splits = splits},
                                 "m=35 n=41 k=302 %s", extras[i]);
    assert_exact_in_plan(context, "gemm", (matmul_plan){.path = DIRECT_PATH, .splits = 70},
                         "m=3 n=5 k=8900");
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
