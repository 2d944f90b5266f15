// Choosing the plan. Pricing some hundreds of candidates takes longer than the launch, so each
// thread remembers what it chose for the sizes that it has seen.
#include "common/matmul/cost.h"

#include <math.h>
#include <string.h>

void keep_if_faster(void *state, const matmul_plan *plan) {
    contest *held = state;
    const double estimate = estimate_nanoseconds(held->coefficients, held->card, held->size, plan);
    if (estimate * exp(-LARGEST_CORRECTION) > held->nanoseconds)
        return;
    const double nanoseconds =
        correct_estimate(held->coefficients, held->card, held->size, plan, estimate);
    if (nanoseconds < held->nanoseconds) {
        held->best = *plan;
        held->nanoseconds = nanoseconds;
    }
}

matmul_plan cheapest_plan(const double *coefficients, const cb_context *context,
                          const product_size *size) {
    contest held = {
        .coefficients = coefficients, .card = context, .size = size, .nanoseconds = INFINITY};
    for_each_plan(context, size, keep_if_faster, &held);
    return held.best;
}

// Everything that a choice depends on, with no padding, so that it can be compared as bytes.
typedef struct question {
    int64_t words[7];
    plan_details details;
} question;

static int64_t flags_of(const operand_size *of) {
    return of->is_k_major | of->is_repacked << 1 | of->is_gathered << 2 | of->alignment << 3;
}

static question question_of(const cb_context *context, const product_size *size,
                            const plan_details *details) {
    const int64_t flags = flags_of(&size->a) << 48 | flags_of(&size->b) << 32 | size->menu << 24 |
                          size->store << 16 | size->output_bytes << 8 | size->is_smooth << 5 |
                          size->reads_output << 4 | size->has_bias << 3 |
                          size->has_direct_kernel << 2 | size->is_direct_only << 1 |
                          size->loads_pairs;
    const int64_t card = (int64_t)has_smaller_l2(context) << 56 |
                         (int64_t)context->shared_limit << 32 | context->sm_count << 16 |
                         context->left_out << 8 | context->arch;
    return (question){{size->a.extent, size->b.extent, size->k, llround(size->input_bytes), flags,
                       card, size->matrices},
                      *details};
}

matmul_plan remember_plan(const cb_context *context, const product_size *size,
                          const plan_details *details, plan_finder *find, const void *problem) {
    enum { SETS = 32, WAYS = 8 };
    static _Thread_local struct answer {
        question asked;
        matmul_plan plan;
    } remembered[SETS][WAYS]; // the newest of each set first
    const question asked = question_of(context, size, details);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(asked.words); i++)
        hash = scramble(hash + asked.words[i]);
    struct answer *set = remembered[hash % SETS];
    for (int way = 0; way < WAYS; way++)
        if (memcmp(&set[way].asked, &asked, sizeof asked) == 0)
            return set[way].plan;
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    *set = (struct answer){asked, find(context, size, problem)};
    return set->plan;
}

static matmul_plan find_cheapest(const cb_context *context, const product_size *size,
                                 const void *coefficients) {
    return cheapest_plan(coefficients, context, size);
}

matmul_plan choose_plan(const cb_context *context, const product_size *size) {
    return remember_plan(context, size, &(plan_details){0}, find_cheapest, FITTED);
}
