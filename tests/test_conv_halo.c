// The halo paths, on a card of two SMs, so that a block has many tiles.
#include "harness/base/text.h"
#include "tests/plans.h"

SUITE(conv_halo);

static bool tries(kernel_path path, int inputs, const char *keys) {
    static cb_context *context;
    context = context ? context : context_for(HOPPER);
    context->sm_count = 2;
    return is_exact_on_path(context, "conv", path, inputs, keys);
}

static void assert_exact_by(kernel_path path, int inputs, const char *keys) {
    cr_assert(tries(path, inputs, keys), "%s has no plan on path %d", keys, path);
}

// The lone NaN lies in the first row of the second image, at its left edge.
Test(conv_halo, never_mixes_images_or_rows) {
    static const char *const SHAPES[] = {"h=190 w=1", "h=30 w=7", "h=2 w=255", "h=2 w=257"};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        char keys[SHAPE_TEXT];
        FORMAT(keys, "n=2 %s c=16 k=8 r=3 s=%d pad_h=1 pad_w=%d", SHAPES[i], i ? 3 : 1, i > 0);
        assert_exact_by(HALO_PATH, ALL_INPUTS, keys);
    }
    assert_exact_by(STREAMED_HALO_PATH, ALL_INPUTS,
                    "n=2 h=12 w=15 c=16 k=8 r=3 s=3 pad=1 stride=2");
}

Test(conv_halo, takes_every_count_of_channels_with_the_whole_epilogue) {
    for (int channels = 16; channels <= 136; channels += channels < 64 ? 8 : 16) {
        char keys[SHAPE_TEXT];
        FORMAT(keys, "n=1 h=20 w=23 c=%d k=%d r=3 s=3 pad=1 %s", channels, channels % 64 + 24,
               channels % 3 ? "bias=1 act=relu residual=1" : "bias=1");
        assert_exact_by(channels <= 64 ? HALO_PATH : STREAMED_HALO_PATH, QUICK_INPUTS, keys);
    }
}

Test(conv_halo, applies_the_smooth_activations) {
    assert_exact_by(HALO_PATH, ALL_INPUTS, "n=1 h=20 w=23 c=32 k=24 r=3 s=3 pad=1 bias=1 act=silu");
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS,
                    "n=1 h=20 w=23 c=72 k=72 r=3 s=3 pad=1 act=gelu residual=1 in=f16");
    assert_exact_by(BUILT_HALO_PATH, QUICK_INPUTS,
                    "n=1 h=40 w=46 c=3 k=16 r=3 s=3 stride=2 pad=1 bias=1 act=silu");
}

Test(conv_halo, goes_round_its_rings_many_times) {
    assert_exact_by(HALO_PATH, QUICK_INPUTS, "n=9 h=21 w=40 c=16 k=16 r=2 s=2 residual=1");
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS,
                    "n=9 h=21 w=40 c=16 k=16 r=3 s=2 stride=2 residual=1 in=f16");
}

Test(conv_halo, takes_filters_of_any_length_along_either_axis) {
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS, "n=1 h=1 w=900 c=16 k=8 r=1 s=301");
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS, "n=2 h=500 w=1 c=24 k=8 r=70 s=1 pad_h=69");
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS,
                    "n=2 h=1 w=1600 c=32 k=72 r=1 s=3 dilation_w=300 pad_w=200");
}

Test(conv_halo, takes_the_images_of_a_plain_product_as_one_row) {
    assert_exact_by(HALO_PATH, QUICK_INPUTS, "n=5 h=13 w=17 c=64 k=72 r=1 s=1 residual=1 act=relu");
    assert_exact_by(STREAMED_HALO_PATH, QUICK_INPUTS, "n=3 h=7 w=31 c=136 k=64 r=1 s=1 residual=1");
}

Test(conv_halo, builds_patches_for_few_channels) {
    assert_exact_by(BUILT_HALO_PATH, ALL_INPUTS, "n=2 h=37 w=41 c=3 k=64 r=7 s=7 stride=2 pad=3");
    assert_exact_by(BUILT_HALO_PATH, QUICK_INPUTS,
                    "n=7 h=40 w=40 c=3 k=72 r=3 s=3 pad=1 bias=1 act=relu residual=1");
    assert_exact_by(BUILT_HALO_PATH, QUICK_INPUTS,
                    "n=1 h=64 w=64 c=4 k=16 r=4 s=4 stride=4 in=f16");
    assert_exact_by(BUILT_HALO_PATH, QUICK_INPUTS,
                    "n=1 h=1 w=900 c=1 k=8 r=1 s=64 stride_w=5 pad_w=70");
    uint64_t state = 1;
    for (int i = 0; i < 20; i++) {
        const int c = (int)draw_size(&state, 5), r = (int)draw_size(&state, 9),
                  s = (int)draw_size(&state, 3);
        char keys[SHAPE_TEXT];
        FORMAT(keys, "n=2 k=8 c=%d r=%d s=%d h=%d", c, r, s, r + (int)draw_below(&state, 40));
        APPEND(keys, " w=%d stride_h=%d stride_w=%d pad_h=%d pad_w=%d",
               s + (int)draw_below(&state, 70), 1 + i % 4, 1 + i % 3, i % 5, i % 7);
        assert_exact_by(BUILT_HALO_PATH, QUICK_INPUTS, keys);
    }
}

static void assert_exact_at_random(kernel_path path, int most_stride) {
    uint64_t state = 1;
    for (int ran = 0, drawn = 0; ran < 25; drawn++) {
        cr_assert_lt(drawn, 100, "the path hardly ever has a plan");
        char keys[SHAPE_TEXT];
        FORMAT(keys, "n=1 residual=%d c=%d", ran % 2,
               16 + 8 * (int)draw_below(&state, most_stride > 1 ? 9 : 3));
        APPEND(keys, " k=%d", 8 * (int)draw_size(&state, 10));
        for (int axis = 0; axis < 2; axis++) {
            const int taps = (int)draw_size(&state, 5), dilation = (int)draw_size(&state, 4),
                      pad = (int)draw_below(&state, 5),
                      stride = (int)draw_size(&state, most_stride);
            APPEND(keys, " %c=%d %c=%d pad_%c=%d dilation_%c=%d stride_%c=%d", "hw"[axis],
                   (taps - 1) * dilation + (int)draw_size(&state, axis ? 90 : 20), "rs"[axis], taps,
                   "hw"[axis], pad, "hw"[axis], dilation, "hw"[axis], stride);
        }
        ran += tries(path, QUICK_INPUTS, keys);
    }
}

Test(conv_halo, random_geometries_are_exact) {
    assert_exact_at_random(HALO_PATH, 1);
    assert_exact_at_random(STREAMED_HALO_PATH, 8);
}
