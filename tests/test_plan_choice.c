// The built-in cost model's choice of a plan, and each thread's memory of it.
#include "harness/base/text.h"
#include "harness/check/catalog.h"
#include "harness/timing/suite.h"
#include "harness/tune/fit.h"
#include "tests/plans.h"
#include "tests/shell.h"

#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(plan_choice);

// Of a product with the default keys, and rows that start on lines.
static product_size draw_product(uint64_t *state) {
    const int64_t m = 1 + (int64_t)draw_below(state, 16 << draw_below(state, 9));
    const int64_t n = 64 + 64 * (int64_t)draw_below(state, 2 << draw_below(state, 7));
    const int64_t k = 64 + 64 * (int64_t)draw_below(state, 2 << draw_below(state, 7));
    return (product_size){.a = {.extent = m, .is_k_major = true, .alignment = L2_LINE_BYTES},
                          .b = {.extent = n, .is_k_major = true, .alignment = L2_LINE_BYTES},
                          .k = k,
                          .input_bytes = 2 * (double)((m + n) * k),
                          .store = ROUNDED_BY_TMA,
                          .output_bytes = 2,
                          .has_direct_kernel = true,
                          .loads_pairs = true};
}

static void assert_chooses_cheapest(const cb_context *card, const product_size *size,
                                    const char *when) {
    const matmul_plan chosen = choose_plan(card, size),
                      cheapest = cheapest_plan(FITTED, card, size);
    cr_assert(are_same_plans(&chosen, &cheapest), "%s, at %lld by %lld by %lld", when,
              (long long)size->a.extent, (long long)size->b.extent, (long long)size->k);
}

// With `first` in scope: the choice is right once `change` is made to `size` or to `card`.
#define assert_notices(change)                                                                     \
    do {                                                                                           \
        product_size size = first;                                                                 \
        cb_context card = HOPPER_CARD;                                                             \
        change;                                                                                    \
        assert_chooses_cheapest(&card, &size, #change);                                            \
    } while (0)

Test(plan_choice, a_remembered_plan_is_not_given_for_a_size_or_card_that_differs_in_one_thing) {
    uint64_t state = 1;
    for (int i = 0; i < 200; i++) {
        const product_size first = draw_product(&state);
        assert_chooses_cheapest(&HOPPER_CARD, &first, "at first");
        assert_notices(size.a.is_k_major = false);
        assert_notices(size.b.is_k_major = false);
        assert_notices(size.a.is_repacked = true);
        assert_notices(size.b.is_repacked = true);
        assert_notices(size.a.is_gathered = true);
        assert_notices(size.a.alignment = 16);
        assert_notices(size.b.alignment = 16);
        assert_notices(size.input_bytes *= 8);
        assert_notices(size.store = FINISHED_SINGLY);
        assert_notices(size.output_bytes = 4);
        assert_notices(size.reads_output = true);
        assert_notices(size.has_bias = true);
        assert_notices(size.is_smooth = true);
        assert_notices(size.has_direct_kernel = false);
        assert_notices(size.is_direct_only = true);
        assert_notices(size.loads_pairs = false);
        assert_notices(card.sm_count = 114);
        assert_notices(card.l2_bytes = 60 << 20);
        assert_notices(card.arch = AMPERE);
    }
}

Test(plan_choice, the_choice_is_the_cheapest_plan_after_its_memory_has_overflowed) {
    for (int pass = 0; pass < 2; pass++) {
        uint64_t state = 1;
        for (int i = 0; i < 1000; i++) {
            const product_size size = draw_product(&state);
            assert_chooses_cheapest(&HOPPER_CARD, &size, pass ? "once forgotten" : "at first");
            assert_chooses_cheapest(&HOPPER_CARD, &size, "remembered");
        }
    }
}

static void assert_regret(const char *run, const char *case_name, size_t shapes, double mean,
                          double worst, size_t untimed) {
    const tunable *of = find_tunable(case_name);
    tuning_data data = {0};
    failure why;
    cr_assert(read_samples(path_of("%s/results/%s", getenv("SOURCE"), run).text, of, &data, &why),
              "%s", why.text);
    for (size_t i = 0; i < data.count; i++)
        cr_assert_null(target_at(find_study(case_name), data.shapes[i].keys), "%s is a suite's",
                       data.shapes[i].keys);
    const regrets found = regrets_of(FITTED, &data, of, true);
    cr_assert_geq(found.shapes, shapes);
    cr_assert_leq(found.mean, mean);
    cr_assert_leq(found.worst, worst, "at %s", found.worst_at->keys);
    cr_assert_leq(found.untimed, untimed);
    free(data.shapes);
}

// The aim is 2% on average and 10% at worst. The second is not met, so this holds what is.
Test(plan_choice, the_built_in_model_keeps_its_regret_on_the_recorded_shapes) {
    skip_unless_model(); // a build for the GPU may have the reader's own fit
    skip_outside_checkout();
    assert_regret("h100-tuning", "gemm", 150, 0.016, 0.18, 0);
    assert_regret("h200-tuning", "gemm", 150, 0.01, 0.11, 0);
    assert_regret("h200-tuning", "conv", 50, 0.031, 0.26, 1);
    assert_regret("h200-retimed", "gemm", 120, 0.01, 0.13, 0);
    assert_regret("h200-retimed", "conv", 40, 0.024, 0.25, 0);
}

// By the formulas alone, and with no price on DRAM's bandwidth, so that only its latency is left.
static double estimate_at(const product_size *size, matmul_plan priced) {
    double coefficients[COEFFICIENTS];
    memcpy(coefficients, FITTED, sizeof coefficients);
    coefficients[PER_INPUT_BYTE] = 0;
    priced.splits = 1;
    priced = priced.path == WGMMA_PATH ? complete_plan(&HOPPER_CARD, size, priced) : priced;
    return estimate_nanoseconds(coefficients, &HOPPER_CARD, size, &priced);
}

Test(plan_choice, a_pixel_that_another_tap_has_read_is_no_miss) {
    const matmul_plan priced = {
        .path = WGMMA_PATH, .height = 128, .width = 256, .is_swapped = true};
    tuning_shape at = {.of = find_tunable("conv"),
                       .keys = "n=3 h=300 w=300 c=192 k=128 r=3 s=3 pad=1"};
    cr_assert(describe_shape(&HOPPER_CARD, &at, &(failure){0}));
    product_size unshared = at.size;
    unshared.input_bytes *= 9;
    cr_assert_lt(estimate_at(&at.size, priced), estimate_at(&unshared, priced));
}

Test(plan_choice, a_full_wave_of_the_direct_kernel_costs_more_than_one_block) {
    product_size one = draw_product(&(uint64_t){1});
    one.a.extent = one.b.extent = DIRECT_TILE;
    product_size wave = one;
    wave.a.extent *= HOPPER_CARD.sm_count;
    const matmul_plan priced = {.path = DIRECT_PATH};
    cr_assert_lt(estimate_at(&one, priced), estimate_at(&wave, priced));
}

static double input_bytes_at(const char *keys) {
    tuning_shape at = {.of = find_tunable("conv")};
    FORMAT(at.keys, "n=1 h=60 w=60 c=64 k=8 %s", keys);
    cr_assert(describe_shape(&HOPPER_CARD, &at, &(failure){0}), "%s", at.keys);
    return at.size.input_bytes;
}

Test(plan_choice, pixels_that_a_stride_skips_cost_nothing) {
    enum { PIXEL_BYTES = 2 * 64, TAP_BYTES = 8 * PIXEL_BYTES };
    cr_assert_eq(input_bytes_at("r=1 s=1 stride=2"), 30 * 30 * PIXEL_BYTES + TAP_BYTES);
    cr_assert_eq(input_bytes_at("r=2 s=2 stride=3"), 40 * 40 * PIXEL_BYTES + 4 * TAP_BYTES);
    cr_assert_eq(input_bytes_at("r=3 s=3 stride=2"), 60 * 60 * PIXEL_BYTES + 9 * TAP_BYTES);
    cr_assert_eq(input_bytes_at("r=3 s=3 stride=2 dilation=2"),
                 30 * 30 * PIXEL_BYTES + 9 * TAP_BYTES);
}
