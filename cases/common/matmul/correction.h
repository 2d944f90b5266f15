// What the cost model's formulas miss, such as how neighbouring blocks meet in the L2, is learned
// instead: a network with one hidden layer scales their result, by a bounded factor.
#pragma once

#include "common/matmul/plan.h"

BEGIN_C

// Each hidden unit has a weight for each feature, and then its weight in the result.
enum {
    FEATURES = 32,
    HIDDEN_UNITS = 24,
    UNIT_WEIGHTS = FEATURES + 1,
    WEIGHTS = HIDDEN_UNITS * UNIT_WEIGHTS
};

#define LARGEST_CORRECTION 0.4 // as a logarithm, either way

// It has seen no other kernel, and no batch.
static inline bool is_corrected(const product_size *size, const matmul_plan *of) {
    return (of->path == WGMMA_PATH || of->path == DIRECT_PATH) && size->matrices <= 1;
}

// Each is scaled to lie between about -2 and 2.
typedef struct plan_features {
    double values[FEATURES];
} plan_features;

// `nanoseconds` is what the formulas say.
plan_features features_of(const cb_context *card, const product_size *size, const matmul_plan *plan,
                          double nanoseconds);

// The factor's logarithm. If `slopes` is not null, it gets the derivative by each weight.
double correction_for(const double *weights, const plan_features *of, double *slopes);

END_C
