#include "harness/tune/sampling.h"

#include "common/matmul/cost.h"
#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/timing/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_PLANS = 48, FINALISTS = 6, FIRST_ROUNDS = 2, FINAL_ROUNDS = 5, SHORT_BURST_US = 300 };

tuning_shape draw_tuning_shape(const tunable *of, uint64_t seed, size_t index) {
    const study *known = find_study(of->study);
    tuning_shape drawn = {.of = of, .is_held_out = index % 4 == 3};
    uint64_t state = scramble(scramble(seed) + index);
    do {
        shape parsed;
        of->draw_shape(&state, drawn.keys);
        if (parse_shape(known, drawn.keys, &parsed, &(failure){0}))
            format_shape(&parsed, drawn.keys);
    } while (target_at(known, drawn.keys));
    return drawn;
}

typedef struct shortlist {
    const tuning_shape *at;
    timed_plan *plans; // with their predicted times
    size_t count;
} shortlist;

static void add_priced(void *state, const matmul_plan *listed) {
    shortlist *to = state;
    *PUSH(to->plans, to->count) = (timed_plan){
        *listed, predict_nanoseconds(FITTED, &to->at->card, &to->at->size, listed) / 1e3};
}

static int by_time(const void *left, const void *right) {
    const double a = ((const timed_plan *)left)->microseconds,
                 b = ((const timed_plan *)right)->microseconds;
    return (a > b) - (a < b);
}

static bool are_alike(const matmul_plan *a, const matmul_plan *b) {
    return a->path == b->path && a->height == b->height && a->is_swapped == b->is_swapped &&
           a->pairing == b->pairing && (a->splits > 1) == (b->splits > 1);
}

// The model may be wrong about a whole kind of plan, so each one taken counts against its like.
static double handicap(const tuning_shape *at, const matmul_plan *of, const matmul_plan *taken) {
    if (is_handed_on(at->of, &at->args, of) && is_handed_on(at->of, &at->args, taken))
        return INFINITY;
    return are_alike(of, taken) ? 1.04 : 1;
}

static void pick_plans(tuning_shape *at) {
    const double HOPELESS = 8; // times the best prediction
    shortlist all = {.at = at};
    at->of->list_plans(&at->card, &at->args, add_priced, &all);
    for (size_t taken = 0; taken < all.count && taken < TIMED_PLANS; taken++) {
        qsort(all.plans + taken, all.count - taken, sizeof *all.plans, by_time);
        if (all.plans[taken].microseconds > HOPELESS * all.plans[0].microseconds)
            break;
        at->plans[at->count++] = all.plans[taken];
        for (size_t i = taken + 1; i < all.count; i++)
            all.plans[i].microseconds *= handicap(at, &all.plans[i].plan, &all.plans[taken].plan);
    }
    free(all.plans);
}

// Every plan gets the batch that was sized for the first.
static cb_status race_plans(track *on, const tunable *of, const runner *first, timed_plan *plans,
                            int count, size_t rounds) {
    runner *runners = resize(NULL, count, sizeof *runners);
    runner *field[TIMED_PLANS];
    for (int i = 0; i < count; i++) {
        runners[i] = *first;
        runners[i].who = (contender){.run = of->run, .self = &plans[i].plan};
        field[i] = &runners[i];
    }
    const cb_status status = race(on, field, count, rounds);
    for (int i = 0; i < count && status == CB_SUCCESS; i++)
        plans[i].microseconds =
            tidy(rounds > FIRST_ROUNDS ? median_us(&runners[i])
                                       : fmin(runners[i].call_us[0], runners[i].call_us[1]));
    free(runners);
    return status;
}

// Only Hopper has kernels for these, and Turing's tensor cores have no bf16.
static void suit_card(tuning_shape *at, int arch) {
    static const char *const HOPPERS_OWN[] = {" in=e4m3", " act=swiglu"};
    for (size_t i = 0; i < COUNT_OF(HOPPERS_OWN) && arch != HOPPER; i++) {
        char *found = strstr(at->keys, HOPPERS_OWN[i]);
        if (found)
            *found = '\0';
    }
    if (arch < AMPERE)
        APPEND(at->keys, " in=f16");
}

cb_status time_plans(track *on, tuning_shape *at) {
    const tunable *of = at->of;
    shape parsed;
    failure why;
    runner first;
    suit_card(at, on->context->arch);
    if (!parse_shape(find_study(of->study), at->keys, &parsed, &why))
        return refuse(CB_INVALID_ARGUMENT, "%s", why.text);
    on->timing = ISOLATED;
    on->burst_us = SHORT_BURST_US;
    if (!on->watch)
        TRY(stopwatch_open(on->context, &on->watch));
    rotation_close(&on->buffers);
    TRY(rotation_open(&on->buffers, on->context, &parsed, 1));
    at->args = on->buffers.sets[0].args;
    at->card = *on->context;
    at->size = of->size_of(on->context, &at->args);
    pick_plans(at);
    TRY(calibrate(on, (contender){.run = of->run, .self = &at->plans[0].plan}, &first));
    TRY(race_plans(on, of, &first, at->plans, at->count, FIRST_ROUNDS));
    // The fastest are timed again, since the least of many noisy times is too low.
    qsort(at->plans, at->count, sizeof *at->plans, by_time);
    return race_plans(on, of, &first, at->plans, (int)lesser(at->count, FINALISTS), FINAL_ROUNDS);
}
