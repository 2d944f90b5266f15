#include "tests/plans.h"

#include "common/matmul/cost.h"
#include "harness/base/text.h"
#include "harness/platform.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const cb_context HOPPER_CARD = {
    .arch = HOPPER, .sm_count = 132, .shared_limit = 227 << 10, .largest_copy = LARGEST_COPY};

bool are_same_plans(const matmul_plan *a, const matmul_plan *b) {
    return a->path == b->path && a->height == b->height && a->width == b->width &&
           a->is_swapped == b->is_swapped && a->pairing == b->pairing && a->splits == b->splits &&
           a->stages == b->stages && a->blocks == b->blocks && a->loaders == b->loaders;
}

static fixture *fixture_for(cb_context *context, const char *case_name, const char *keys) {
    static fixture reused;
    char selector[64];
    FORMAT(selector, "%s/final", case_name);
    const trial tried = trial_of(selector, keys);
    const verdict found = prepare_fixture(&reused, context, &tried.shape, 1);
    cr_assert_eq(found.outcome, EXACT, "%s: %s", keys, found.text);
    return &reused;
}

static void assert_exact_on(fixture *buffers, const tunable *of, const matmul_plan *forced,
                            int inputs, const char *keys) {
    const verdict found =
        check_inputs(buffers, (contender){.run = of->run, .self = forced}, NULL, inputs);
    cr_assert_eq(found.outcome, EXACT,
                 "%s on path %d, in tiles of %dx%d%s, pairing %d and %d splits: %s", keys,
                 forced->path, forced->height, forced->width, forced->is_swapped ? " swapped" : "",
                 forced->pairing, forced->splits, found.text);
}

matmul_plan assert_exact_in_plan(cb_context *context, const char *case_name, matmul_plan forced,
                                 const char *keys, ...) {
    const tunable *of = find_tunable(case_name);
    char text[SHAPE_TEXT];
    va_list arguments;
    va_start(arguments, keys);
    vsnprintf(text, sizeof text, keys, arguments);
    va_end(arguments);
    fixture *buffers = fixture_for(context, case_name, text);
    const product_size size = of->size_of(context, &buffers->args);
    matmul_plan completed =
        forced.path == WGMMA_PATH ? complete_plan(context, &size, forced) : forced;
    completed.blocks = forced.blocks ? forced.blocks : completed.blocks;
    assert_exact_on(buffers, of, &completed, QUICK_INPUTS, text);
    return completed;
}

typedef struct plan_list {
    matmul_plan *plans;
    size_t count;
} plan_list;

static void add_plan(void *state, const matmul_plan *listed) {
    plan_list *to = state;
    *PUSH(to->plans, to->count) = *listed;
}

bool is_exact_on_path(cb_context *context, const char *case_name, kernel_path path, int inputs,
                      const char *keys) {
    const tunable *of = find_tunable(case_name);
    fixture *buffers = fixture_for(context, case_name, keys);
    plan_list all = {0};
    of->list_plans(context, &buffers->args, add_plan, &all);
    const product_size size = of->size_of(context, &buffers->args);
    contest held = {FITTED, context, &size, .nanoseconds = INFINITY};
    for (size_t i = 0; i < all.count; i++)
        if (all.plans[i].path == path)
            keep_if_faster(&held, &all.plans[i]);
    free(all.plans);
    if (held.nanoseconds < INFINITY)
        assert_exact_on(buffers, of, &held.best, inputs, keys);
    return held.nanoseconds < INFINITY;
}

void assert_exact_in_plans(const char *case_name, const char *keys, size_t on_model) {
    static cb_context *context;
    context = context ? context : context_for(HOPPER);
    const tunable *of = find_tunable(case_name);
    fixture *buffers = fixture_for(context, case_name, keys);
    plan_list all = {0};
    of->list_plans(context, &buffers->args, add_plan, &all);
    const size_t taken = platform_is_model() && on_model < all.count ? on_model : all.count;
    cr_assert_gt(taken, 0);
    for (size_t i = 0; i < taken; i++)
        assert_exact_on(buffers, of, &all.plans[(i * all.count + all.count / 2) / taken],
                        QUICK_INPUTS, keys);
    free(all.plans);
}
