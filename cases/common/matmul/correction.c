#include "common/matmul/correction.h"

#include <math.h>

// A value far beyond those that were timed counts as the edge of their range.
static double log_scaled(double value, double usual, double spread) {
    return fmax(-2.5, fmin(2.5, log2f((float)(value / usual)) / spread));
}

plan_features features_of(const cb_context *card, const product_size *size, const matmul_plan *plan,
                          double nanoseconds) {
    const bool is_direct = plan->path != WGMMA_PATH;
    const matmul_plan tiled = is_direct ? (matmul_plan){.splits = plan->splits,
                                                        .height = STRIP,
                                                        .width = DIRECT_TILE,
                                                        .stages = 1,
                                                        .blocks = card->sm_count}
                                        : *plan;
    const tile_grid_size grid = grid_of(size, &tiled);
    const operand_size *m = tiled.is_swapped ? &size->b : &size->a,
                       *n = tiled.is_swapped ? &size->a : &size->b;
    const axis_tiles *along_m = tiled.is_swapped ? &grid.b : &grid.a,
                     *along_n = tiled.is_swapped ? &grid.a : &grid.b;
    const double flops = 2 * (double)m->extent * (double)n->extent * (double)size->k;
    const double fetched_bytes =
        2 * (double)size->k *
        ((double)size->a.extent * grid.b_units + (double)size->b.extent * grid.a_units);
    return (plan_features){{
        1,
        is_direct,
        log_scaled(tiled.height, 128, 0.7),
        log_scaled(tiled.width, 64, 1.2),
        tiled.width % STRIP == 0,
        !tiled.is_swapped,
        tiled.pairing == MULTICAST_A,
        tiled.pairing == MULTICAST_B,
        tiled.pairing == HALVES_OF_K,
        tiled.splits > 1,
        log_scaled(tiled.splits, 1, 2),
        log_scaled(tiled.stages, 7, 0.7),
        4 * ((double)tiled.blocks / card->sm_count - 0.75),
        log_scaled((double)ceil_div(grid.jobs * grid.cluster, tiled.blocks), 1, 2),
        log_scaled(grid.k_tiles_per_block, 24, 2),
        log_scaled(along_m->count, 12, 2),
        log_scaled(along_n->count, 4, 2),
        log_scaled((double)m->extent, along_m->count * (double)tiled.height, 1),
        !m->is_k_major,
        !n->is_k_major,
        log_scaled(L2_LINE_BYTES, (double)lesser(m->alignment, n->alignment), 2),
        size->store >= SUMS_BY_TMA,
        size->store == ROUNDED_BY_THREADS || size->store >= FINISHED_IN_QUADS,
        size->has_bias,
        log_scaled(nanoseconds, 20000, 2),
        size->input_bytes / nanoseconds / 800 - 1.5, // GB/s
        flops / nanoseconds / 3e5 - 1,               // GFLOP/s
        fetched_bytes / nanoseconds / 4000 - 1.5,
        has_smaller_l2(card),
        size->a.is_gathered,
        size->is_smooth || rounds_with_addend(size),
        size->menu != EVERY_TILE,
    }};
}

// Like tanh, and cheaper.
static double squashed(double value, double *slope) {
    const double shrunk = 1 / sqrt(1 + value * value);
    *slope = shrunk * shrunk * shrunk;
    return value * shrunk;
}

double correction_for(const double *weights, const plan_features *of, double *slopes) {
    double hidden[HIDDEN_UNITS], hidden_slopes[HIDDEN_UNITS];
    double total = 0, slope = 0;
    for (size_t unit = 0; unit < HIDDEN_UNITS; unit++) {
        const double *own = &weights[unit * UNIT_WEIGHTS];
        double sum = 0;
        for (int i = 0; i < FEATURES; i++)
            sum += own[i] * of->values[i];
        hidden[unit] = squashed(sum, &hidden_slopes[unit]);
        total += own[FEATURES] * hidden[unit];
    }
    const double correction = LARGEST_CORRECTION * squashed(total, &slope);
    for (size_t unit = 0; slopes && unit < HIDDEN_UNITS; unit++) {
        const size_t first = unit * UNIT_WEIGHTS;
        const double through =
            LARGEST_CORRECTION * slope * weights[first + FEATURES] * hidden_slopes[unit];
        for (int i = 0; i < FEATURES; i++)
            slopes[first + i] = through * of->values[i];
        slopes[first + FEATURES] = LARGEST_CORRECTION * slope * hidden[unit];
    }
    return correction;
}
