// A final whose plan can be chosen for it: by `casebook tune`, which times the plans, and by the
// tests, which check them.
#pragma once

#include "common/matmul/plan.h"
#include "common/study/records.h"

BEGIN_C

typedef struct tunable {
    const char *study;
    product_size (*size_of)(const cb_context *context, const void *args);
    void (*list_plans)(const cb_context *context, const void *args, plan_visitor *visit,
                       void *state);
    // In the form of a contender's run(), with a matmul_plan as `plan`.
    cb_status (*run)(cb_context *context, const void *plan, const void *args);
    void (*draw_shape)(uint64_t *state, char text[SHAPE_TEXT]); // to fit to
    // Whether run() hands this plan's problem to another final, which chooses again. May be null.
    bool (*hands_on)(const void *args, const matmul_plan *plan);
} tunable;

// All such plans run the same, so the time of one stands for them.
static inline bool is_handed_on(const tunable *of, const void *args, const matmul_plan *which) {
    return of->hands_on && of->hands_on(args, which);
}

// From `least` to `most` with a uniform logarithm, and then rounded up to a multiple.
int64_t draw_between(uint64_t *state, int64_t least, int64_t most, int64_t multiple);
#define DRAW_FROM(state, choices) (choices)[draw_below(state, COUNT_OF(choices))]

// Null if the case has none.
const tunable *find_tunable(const char *study_name);

END_C
