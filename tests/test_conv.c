// The geometries that break convolutions. The case's own edge_checks run in test_attempts.c.
#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/platform.h"
#include "tests/plans.h"

SUITE(conv);

Test(conv, the_gpu_reference_agrees_with_the_cpu_one) {
    assert_references_agree("conv", "n=2 h=5 w=6 c=35 k=9 r=2 s=3 stride_h=2 pad_w=2 dilation_h=2");
    assert_references_agree(
        "conv", "n=1 h=3 w=3 c=2 k=3 r=3 s=3 pad=1 bias=1 act=relu residual=1 offset=1");
    assert_references_agree("conv", "n=1 h=3 w=4 c=6 k=30 r=2 s=3 groups=3 bias=1");
}

Test(conv, the_reference_slides_the_filter_without_flipping_it) {
    enum { ONE = 0x3f80, TWO = 0x4000, THREE = 0x4040, FOUR = 0x4080, EIGHT = 0x4100 };
    const uint16_t in[] = {ONE, TWO, THREE, FOUR}, filter[] = {ONE, TWO};
    uint16_t out[3] = {0};
    const cb_conv2d_args args = {sizeof args, 1, 1, 4, 1, 1,  1,      2,    1,
                                 2,           0, 1, 1, 1, in, filter, NULL, out};
    find_study("conv")->cpu_reference(&args);
    cr_assert(out[0] == TWO && out[1] == EIGHT && out[2] == FOUR, "%x %x %x", out[0], out[1],
              out[2]);
}

Test(conv, random_geometries_are_exact) {
    assert_exact_on_random_shapes(context_for(TURING), "conv/final", 1,
                                  platform_is_model() ? 60 : 300);
}

Test(conv, the_paths_of_sm_86_are_exact_in_its_shared_memory) {
    assert_exact_on_random_shapes(context_as(86), "conv/final", 2, 30);
}

Test(conv, the_path_of_sm_75_is_exact) {
    assert_exact_on_random_shapes(context_as(TURING), "conv/final", 3, 20);
}

Test(conv, every_tile_cluster_and_split_is_exact) {
    assert_exact_in_plans(
        "conv", "n=3 h=19 w=11 c=72 k=264 r=2 s=2 stride_h=2 pad=1 dilation_w=2 bias=1", 16);
    assert_exact_in_plans("conv", "n=2 h=9 w=11 c=72 k=136 r=2 s=2 residual=1", 6);
}

Test(conv, the_paths_for_few_channels_are_exact) {
    static const struct {
        kernel_path path;
        int inputs;
        const char *keys;
    } TRIED[] = {
        {SLIDING_PATH, ALL_INPUTS, "n=2 h=1 w=1570 c=1 k=1 r=1 s=29 pad_w=3"},
        {SLIDING_PATH, QUICK_INPUTS, "n=1 h=900 w=1 c=2 k=2 r=781 s=1 bias=1 act=gelu residual=1"},
        {SLIDING_PATH, QUICK_INPUTS,
         "n=1 h=5 w=30 c=3 k=2 r=2 s=12 pad=1 stride_h=2 dilation_h=2 in=f16 offset=1"},
        {PATCHES_PATH, ALL_INPUTS, "n=2 h=11 w=19 c=8 k=70 r=3 s=3 pad=1 bias=1"},
        {PATCHES_PATH, QUICK_INPUTS, "n=1 h=20 w=37 c=3 k=9 r=7 s=7 stride=2 pad=3 in=f16"},
    };
    cb_context *context = context_for(AMPERE);
    for (size_t i = 0; i < COUNT_OF(TRIED); i++)
        cr_assert(is_exact_on_path(context, "conv", TRIED[i].path, TRIED[i].inputs, TRIED[i].keys),
                  "%s has no such plan", TRIED[i].keys);
}

Test(conv, windows_that_tile_the_image_are_exact) {
    static const char *const KEYS[] = {
        "h=48 w=64 c=3 r=16 s=16 stride=16 bias=1", "h=9 w=12 c=12 r=2 s=2 stride=2 residual=1",
        "h=6 w=12 c=6 r=3 s=4 stride_w=4 pad_h=1", "h=1 w=400 c=1 r=1 s=40 stride_w=40",
        "h=8 w=8 c=8 r=4 s=4 stride=4 offset=1"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        assert_exact(context_for(HOPPER), "conv/final", ALL_INPUTS, "n=3 k=24 %s", KEYS[i]);
}

// These are all the same product, of 225 pixels an image by 9 taps, and no one plan suits them all.
Test(conv, a_remembered_plan_is_not_given_for_another_geometry) {
    static const char *const KEYS[] = {"", "offset=1", "stride=2 pad=7",
                                       "stride=3 pad=15 dilation=2", "out=f16"};
    cb_context *context = context_for(HOPPER);
    context->sm_count = 1;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        assert_exact(context, "conv/final", 1, "n=8 h=17 w=17 c=16 k=16 r=3 s=3 %s", KEYS[i]);
}

Test(conv, windows_beyond_the_scratch_bound_go_in_parts) {
    cb_context *context = context_as(TURING);
    context->largest_copy = 5000;
    assert_exact(context, "conv/final", QUICK_INPUTS,
                 "n=2 h=9 w=7 c=5 k=11 r=3 s=3 pad=1 bias=1 residual=1");
}

// A residual keeps these from the path that picks its operands out of a patch.
Test(conv, odd_channels_are_padded_if_the_copy_fits) {
    cb_context *context = context_for(AMPERE);
    assert_exact(context, "conv/final", ALL_INPUTS,
                 "n=2 h=9 w=7 c=18 k=16 r=3 s=3 pad=1 residual=1");
    assert_exact(context, "conv/final", QUICK_INPUTS,
                 "n=1 h=9 w=7 c=24 k=11 r=2 s=1 residual=1 offset=1");
    context->largest_copy = 14000; // the filter and two images
    assert_exact(context, "conv/final", QUICK_INPUTS, "n=5 h=9 w=7 c=18 k=16 r=3 s=3 residual=1");
    context->largest_copy = 5000;
    assert_exact(context, "conv/final", QUICK_INPUTS, "n=2 h=9 w=7 c=18 k=16 r=3 s=3 residual=1");
    cr_assert_eq(context->workspace_used, 0);
}

Test(conv, the_residual_may_be_the_output) {
    enum { ONE = 0x3f80, TWO = 0x4000, THREE = 0x4040, SEVEN = 0x40e0 };
    const uint16_t values[] = {TWO, THREE, ONE};
    cb_context *context = context_for(TURING);
    uint16_t *memory = device_copy_of(context, values, sizeof values);
    const cb_conv2d_args args = {sizeof args,
                                 1,
                                 1,
                                 1,
                                 1,
                                 1,
                                 1,
                                 1,
                                 .in = memory,
                                 .filter = memory + 1,
                                 .out = memory + 2,
                                 .residual = memory + 2};
    assert_success(cb_conv2d(context, &args));
    const uint16_t *after = host_copy_of(context, memory, sizeof values);
    cr_assert_eq(after[2], SEVEN);
}

Test(conv, a_batch_past_the_grid_limit_is_exact) {
    cb_context *context = context_for(TURING);
    assert_exact(context, "conv/final", 1, "n=65537 h=1 w=1 c=32 k=8 r=1 s=1");
    if (platform_is_model())
        return;
    assert_exact(context, "conv/final", 1, "n=65537 h=4 w=4 c=3 k=8 r=3 s=3 pad=1");
    assert_exact(context, "conv/final", 1, "n=65537 h=4 w=4 c=64 k=64 r=3 s=3 pad=1");
}

Test(conv, offsets_past_2_to_the_31_are_exact) {
    if (platform_is_model())
        cr_skip_test("needs a GPU's memory");
    assert_exact(context_for(TURING), "conv/final", 1, "n=520 h=256 w=256 c=64 k=64 r=1 s=1");
    assert_exact(context_for(TURING), "conv/final", 1, "n=520 h=256 w=256 c=1 k=64 r=1 s=1");
    assert_exact(context_as(AMPERE), "conv/final", 1,
                 "n=520 h=256 w=256 c=64 k=8 r=1 s=1 stride=4");
}

Test(conv, random_data_gives_the_same_bits_every_run) {
    assert_repeatable(context_for(TURING), "conv/final", "n=1 h=7 w=7 c=512 k=64 r=3 s=3 pad=1");
}

Test(conv, equal_geometries_are_spelled_alike) {
    static const char *const spellings[][2] = {{"pad_h=2 pad_w=2", " pad=2"},
                                               {"pad=2 pad_w=0", " pad_h=2"},
                                               {"stride=3 stride_h=2", " stride_h=2 stride_w=3"},
                                               {"dilation=1", ""}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        char keys[SHAPE_TEXT];
        FORMAT(keys, "n=1 h=9 w=9 c=1 k=1 r=3 s=3 %s", spellings[i][0]);
        const trial tried = trial_of("conv/final", keys);
        format_shape(&tried.shape, keys);
        cr_assert_str_eq(strstr(keys, "s=3") + 3, spellings[i][1]);
    }
}

Test(conv, the_limit_leaves_out_the_pixels_that_a_stride_skips) {
    enum { PIXEL_BYTES = 2 * 16, TAP_BYTES = 4 * PIXEL_BYTES };
    const trial some = trial_of("conv/final", "n=3 h=20 w=20 c=16 k=8 r=1 s=1 stride=2 groups=2"),
                all = trial_of("conv/final", "n=3 h=20 w=20 c=16 k=8 r=2 s=2 stride=2 groups=2");
    cr_assert_eq(cost_of(&some.shape).bytes_read, 3 * 10 * 10 * PIXEL_BYTES + TAP_BYTES);
    cr_assert_eq(cost_of(&all.shape).bytes_read, 3 * 20 * 20 * PIXEL_BYTES + 4 * TAP_BYTES);
}

Test(conv, impossible_arguments_are_refused_with_the_reason) {
    static uint16_t zeros[4096];
    cb_context *context = context_for(TURING);
    uint16_t *memory = device_copy_of(context, zeros, sizeof zeros);
    const cb_conv2d_args valid = {
        sizeof valid,        1, 4, 4, 8, 8, 3, 3, .in = memory, .filter = memory + 1024,
        .out = memory + 2048};
    assert_success(cb_conv2d(context, &valid));
    assert_refused(cb_conv2d, args.dilation_w = 2, CB_INVALID_ARGUMENT,
                   "filter's width is 5, but the padded image's is only 4");
    assert_refused(cb_conv2d, args.pad_h = -1, CB_INVALID_ARGUMENT, "padding's height is -1");
    assert_refused(cb_conv2d, args.k = -1, CB_INVALID_ARGUMENT, "k=-1");
    assert_refused(cb_conv2d, args.n = INT64_MAX, CB_INVALID_ARGUMENT, "too large");
    assert_refused(cb_conv2d, args.filter = NULL, CB_INVALID_ARGUMENT, "filter is null");
    assert_refused(cb_conv2d, args.out = memory + 100, CB_INVALID_ARGUMENT, "out overlaps in");
    assert_refused(cb_conv2d, args.residual = memory + 2050, CB_INVALID_ARGUMENT,
                   "out overlaps residual");
    assert_refused(cb_conv2d, args.groups = 3, CB_INVALID_ARGUMENT,
                   "groups=3 must divide both c=8 and k=8");
    assert_refused(cb_conv2d, args.groups = -1, CB_INVALID_ARGUMENT, "groups=-1");
    assert_refused(cb_conv2d, args.output_type = CB_F32, CB_UNSUPPORTED, "output_type");
    assert_refused(cb_conv2d, args.size = 0, CB_INVALID_ARGUMENT, "sizeof");
}
