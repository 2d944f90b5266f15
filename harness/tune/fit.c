#include "harness/tune/fit.h"

#include <math.h>
#include <string.h>

static double predicted_us(const double *coefficients, const tuning_shape *at,
                           const matmul_plan *plan) {
    return predict_nanoseconds(coefficients, &at->card, &at->size, plan) / 1e3;
}

static double fastest_us(const tuning_shape *at) {
    double least = INFINITY;
    for (int i = 0; i < at->count; i++)
        least = fmin(least, at->plans[i].microseconds);
    return least;
}

typedef struct search {
    const double *coefficients;
    const tuning_shape *at;
    double least_us;
} search;

static void keep_least(void *state, const matmul_plan *listed) {
    search *of = state;
    if (!is_handed_on(of->at->of, &of->at->args, listed))
        of->least_us = fmin(of->least_us, predicted_us(of->coefficients, of->at, listed));
}

regrets regrets_of(const double *coefficients, const tuning_data *data, const tunable *of,
                   bool held_out) {
    regrets found = {0};
    for (const tuning_shape *at = data->shapes; at < data->shapes + data->count; at++) {
        if (at->of != of || at->is_held_out != held_out || at->count == 0)
            continue;
        const timed_plan *picked = at->plans;
        for (const timed_plan *each = at->plans; each < at->plans + at->count; each++)
            if (predicted_us(coefficients, at, &each->plan) <
                predicted_us(coefficients, at, &picked->plan))
                picked = each;
        search all = {coefficients, at, INFINITY};
        of->list_plans(&at->card, &at->args, keep_least, &all);
        const double regret = picked->microseconds / fastest_us(at) - 1;
        found.untimed += all.least_us < predicted_us(coefficients, at, &picked->plan);
        found.mean += (regret - found.mean) / (double)++found.shapes;
        if (!found.worst_at || regret > found.worst) {
            found.worst = regret;
            found.worst_at = at;
        }
    }
    return found;
}

// What counts is the choice, so most of the loss is the regret of a soft choice, which has a slope.
// The errors in the times keep the coefficients near what their names say. This gives the loss's
// derivative by the logarithm of each plan's predicted time.
static void loss_slopes(const tuning_shape *at, const double *log_ns, double *slopes) {
    const double SOFTNESS = 0.02, LARGE_REGRET = 0.05, NEAR = 0.3, SPREAD_WEIGHT = 16,
                 BIAS_WEIGHT = 6;
    const double fastest = fastest_us(at);
    double chance[MOST_TIMED_PLANS], harm[MOST_TIMED_PLANS], weight[MOST_TIMED_PLANS],
        error[MOST_TIMED_PLANS];
    double chances = 0, regret = 0, weights = 0, bias = 0, least = INFINITY;
    for (int i = 0; i < at->count; i++)
        least = fmin(least, log_ns[i]);
    for (int i = 0; i < at->count; i++) {
        const double lost = log(at->plans[i].microseconds / fastest);
        harm[i] = lost * (1 + fmin(lost / LARGE_REGRET, 3));
        error[i] = log_ns[i] - log(at->plans[i].microseconds * 1e3);
        chances += chance[i] = exp((least - log_ns[i]) / SOFTNESS);
        weights += weight[i] = NEAR * NEAR / (NEAR * NEAR + lost * lost);
        regret += chance[i] * harm[i];
        bias += weight[i] * error[i];
    }
    regret /= chances;
    bias /= weights;
    for (int i = 0; i < at->count; i++)
        slopes[i] =
            chance[i] / chances * (regret - harm[i]) / SOFTNESS +
            2 * weight[i] / weights * (SPREAD_WEIGHT * (error[i] - bias) + BIAS_WEIGHT * bias);
}

// These two add one shape's part to the loss's derivatives. The first is by the logarithms of the
// named coefficients, which so stay positive, and takes differences.
static void add_formula_slopes(double *coefficients, const tuning_shape *at, double *sums) {
    const double NUDGE = 1e-4;
    double log_ns[MOST_TIMED_PLANS] = {0}, slopes[MOST_TIMED_PLANS];
    for (int i = 0; i < at->count; i++)
        log_ns[i] =
            log(estimate_nanoseconds(coefficients, &at->card, &at->size, &at->plans[i].plan));
    loss_slopes(at, log_ns, slopes);
    for (int c = 0; c < FIRST_WEIGHT; c++) {
        // These are for other cards, and Hopper's few gathered layers would skew them.
        if (at->card.arch == HOPPER && c >= WARPS_START && c <= WARPS_PER_PARTIAL_SUM)
            continue;
        const double kept = coefficients[c];
        coefficients[c] *= 1 + NUDGE;
        for (int i = 0; i < at->count; i++)
            sums[c] +=
                slopes[i] *
                (log(estimate_nanoseconds(coefficients, &at->card, &at->size, &at->plans[i].plan)) -
                 log_ns[i]) /
                NUDGE;
        coefficients[c] = kept;
    }
}

static void add_weight_slopes(double *coefficients, const tuning_shape *at, double *sums) {
    static double by_weight[MOST_TIMED_PLANS][WEIGHTS];
    double log_ns[MOST_TIMED_PLANS] = {0}, slopes[MOST_TIMED_PLANS];
    for (int i = 0; i < at->count; i++) {
        const matmul_plan *plan = &at->plans[i].plan;
        const double estimate = estimate_nanoseconds(coefficients, &at->card, &at->size, plan);
        log_ns[i] = log(estimate);
        if (!is_corrected(&at->size, plan))
            continue;
        const plan_features features = features_of(&at->card, &at->size, plan, estimate);
        log_ns[i] += correction_for(&coefficients[FIRST_WEIGHT], &features, by_weight[i]);
    }
    loss_slopes(at, log_ns, slopes);
    for (int i = 0; i < at->count; i++)
        for (int w = 0; w < WEIGHTS && is_corrected(&at->size, &at->plans[i].plan); w++)
            sums[FIRST_WEIGHT + w] += slopes[i] * by_weight[i][w];
}

// Adam, on a few shapes at each step. The weights also decay, or they would learn the noise.
static void descend(double *coefficients, const tuning_data *data, int steps, bool of_weights) {
    enum { SHAPES_A_STEP = 24 };
    const double FIRST_RATE = of_weights ? 0.005 : 0.04, DECAY = 0.3, SLOPE_MEMORY = 0.9,
                 SIZE_MEMORY = 0.99, FLAT = 1e-3;
    double slopes[COEFFICIENTS] = {0}, sizes[COEFFICIENTS] = {0};
    uint64_t state = 1;
    for (int step = 1; step <= steps && data->count > 0; step++) {
        double slope[COEFFICIENTS] = {0};
        for (int drawn = 0; drawn < SHAPES_A_STEP; drawn++) {
            const tuning_shape *at = &data->shapes[draw_below(&state, data->count)];
            if (!at->is_held_out && at->count > 0)
                (of_weights ? add_weight_slopes : add_formula_slopes)(coefficients, at, slope);
        }
        const double rate = FIRST_RATE * (1 - (double)(step - 1) / steps),
                     warmth = 1 - pow(SIZE_MEMORY, step);
        for (int i = of_weights ? FIRST_WEIGHT : 0; i < (of_weights ? COEFFICIENTS : FIRST_WEIGHT);
             i++) {
            slopes[i] += (1 - SLOPE_MEMORY) * (slope[i] - slopes[i]);
            sizes[i] += (1 - SIZE_MEMORY) * (slope[i] * slope[i] - sizes[i]);
            const double move = -rate * slopes[i] / (sqrt(sizes[i] / warmth) + FLAT);
            coefficients[i] = of_weights ? coefficients[i] * (1 - rate * DECAY) + move
                                         : coefficients[i] * exp(move);
        }
    }
}

// The correction starts afresh, from random units that add nothing yet.
void fit_coefficients(double *coefficients, const tuning_data *data, int steps) {
    enum { WEIGHT_STEPS_A_STEP = 12 }; // they are that much cheaper
    uint64_t state = 1;
    descend(coefficients, data, steps, false);
    for (int w = 0; w < WEIGHTS; w++)
        coefficients[FIRST_WEIGHT + w] =
            w % UNIT_WEIGHTS == FEATURES ? 0 : (double)draw_below(&state, 1001) / 1500 - 1.0 / 3;
    descend(coefficients, data, steps * WEIGHT_STEPS_A_STEP, true);
}

void print_coefficients(FILE *to, const double *coefficients) {
    static const char *const NAMES[] = {
#define COEFFICIENT(name, value) #name,
#define HIDDEN_UNIT(...)
#include "common/matmul/coefficients.def"
    };
    fputs("// Written by `casebook tune`. Times are in nanoseconds, and cost.c says how each is "
          "used.\n",
          to);
    for (int i = 0; i < FIRST_WEIGHT; i++)
        fprintf(to, "COEFFICIENT(%s, %.4g)\n", NAMES[i], coefficients[i]);
    fputs("// The weights of correction.c.\n", to);
    for (int w = 0; w < WEIGHTS; w++)
        fprintf(to, "%s%.3f%s", w % UNIT_WEIGHTS == 0 ? "HIDDEN_UNIT(" : ", ",
                coefficients[FIRST_WEIGHT + w], w % UNIT_WEIGHTS == FEATURES ? ")\n" : "");
}
