// The cost model: what a plan will take, in nanoseconds. Its form is the hardware's, and
// `casebook tune` fits its coefficients, which are in coefficients.def.
#pragma once

#include "common/matmul/correction.h"

BEGIN_C

// The named coefficients come first, and then the correction's weights.
typedef enum coefficient {
#define COEFFICIENT(name, value) name,
#define HIDDEN_UNIT(...)
#include "common/matmul/coefficients.def"
#undef COEFFICIENT
#undef HIDDEN_UNIT
    FIRST_WEIGHT,
    COEFFICIENTS = FIRST_WEIGHT + WEIGHTS
} coefficient;

extern const double FITTED[COEFFICIENTS];

// They price every path, with the copies and the second kernel that the plan needs: the first by
// the formulas alone, and the second with the correction.
double estimate_nanoseconds(const double *coefficients, const cb_context *card,
                            const product_size *size, const matmul_plan *plan);
double predict_nanoseconds(const double *coefficients, const cb_context *card,
                           const product_size *size, const matmul_plan *plan);

// The second from the first, for a caller that has it already.
double correct_estimate(const double *coefficients, const cb_context *card,
                        const product_size *size, const matmul_plan *plan, double estimate);

// A plan_visitor whose state is a contest, which starts with a time of infinity.
typedef struct contest {
    const double *coefficients;
    const cb_context *card;
    const product_size *size;
    matmul_plan best;
    double nanoseconds;
} contest;

plan_visitor keep_if_faster;

// The plan predicted to be fastest. The latter uses FITTED, and remembers each thread's latest
// choices.
matmul_plan cheapest_plan(const double *coefficients, const cb_context *context,
                          const product_size *size);
matmul_plan choose_plan(const cb_context *context, const product_size *size);

// The same memory, for a choice that also depends on `details` of the problem. It calls `find` only
// if it has not seen them.
typedef struct plan_details {
    int32_t values[16];
} plan_details;

typedef matmul_plan plan_finder(const cb_context *context, const product_size *size,
                                const void *problem);
matmul_plan remember_plan(const cb_context *context, const product_size *size,
                          const plan_details *details, plan_finder *find, const void *problem);

END_C
