#include "conv/final/halo_plan.h"

enum { K_TILE = HALF_K_TILE, K_STEP = 16, LARGEST_BOX = 256, MOST_ROWS = 32 };

static int halo_of(tap_runs runs) {
    return (runs.span - 1) * runs.shift;
}

// Runs of about equal length, with a halo of at most `most_halo` pixels. Multiplies *passes by
// their number.
static tap_runs cut_taps(window_axis axis, int most_halo, int *passes) {
    const int period = tap_period(axis);
    const int64_t shift = (int64_t)period * axis.dilation / axis.stride,
                  taps = ceil_div(axis.taps, period),
                  span = ceil_div(taps, ceil_div(taps, 1 + most_halo / shift));
    int64_t runs = 0;
    for (int phase = 0; phase < lesser(period, axis.taps); phase++)
        runs += ceil_div(ceil_div(axis.taps - phase, period), span);
    *passes *= (int)runs;
    return (tap_runs){.period = period, .shift = span > 1 ? (int)shift : 0, .span = (int)span};
}

// False if they cannot be.
static bool keep_filters_resident(const geometry *of, halo_plan *plan) {
    const int taps = of->down.taps * of->across.taps;
    plan->passes = 1;
    plan->down = cut_taps(of->down, LARGEST_BOX, &plan->passes);
    plan->across = cut_taps(of->across, LARGEST_BOX, &plan->passes);
    plan->tap_steps = (int)ceil_div(of->channels, K_STEP);
    plan->steps = taps * plan->tap_steps;
    plan->packs_taps = of->channels % K_STEP == 0;
    plan->filter_tiles = plan->packs_taps ? (int)ceil_div(of->depth, K_TILE) : taps;
    return of->down.stride == 1 && of->across.stride == 1 && plan->passes == 1 &&
           of->channels <= K_TILE && plan->steps <= HALO_MOST_STEPS;
}

// The halo between two rows of a tile is wasted products, so only a tile of one row has a long one.
static bool stream_filters(const geometry *of, halo_plan *plan) {
    enum { SHORT_HALO = 8, LONG_HALO = 32 };
    plan->passes = (int)ceil_div(of->channels, K_TILE);
    plan->down = cut_taps(of->down, SHORT_HALO, &plan->passes);
    plan->across = cut_taps(of->across, plan->rows > 1 ? SHORT_HALO : LONG_HALO, &plan->passes);
    plan->tap_steps = (int)ceil_div(of->channels, K_STEP);
    plan->steps = of->down.taps * of->across.taps * plan->tap_steps;
    plan->filter_tiles = HALO_FILTER_STAGES;
    return true;
}

// False unless a stride's rows of a window fit in one row of a patch (built_patch.cuh).
static bool build_patches(const geometry *of, halo_plan *plan) {
    const double MOST_VALUES = 1 << 30; // of a padded image
    const int64_t run = (int64_t)of->across.taps * of->channels;
    if (of->down.stride * round_up(run, K_STEP) > K_TILE || of->down.dilation > 1 ||
        of->across.dilation > 1)
        return false;
    plan->passes = 1;
    plan->down = (tap_runs){.period = of->down.stride,
                            .shift = 1,
                            .span = (int)ceil_div(of->down.taps, of->down.stride)};
    plan->across = (tap_runs){.period = 1, .span = 1};
    plan->tap_steps = (int)ceil_div(run, K_STEP);
    plan->steps = of->down.taps * plan->tap_steps;
    plan->filter_tiles = (int)ceil_div(plan->steps, K_TILE / K_STEP);
    return plan->steps <= HALO_MOST_STEPS && (of->down.size + 2.0 * of->down.pad) *
                                                     (of->across.size + 2.0 * of->across.pad) *
                                                     of->channels <=
                                                 MOST_VALUES;
}

// The blocks that this many SMs can run at once, for each HALO_FILTERS filters.
static int slots_of(int sms, const geometry *of) {
    return (int)greater(1, sms / ceil_div(of->filters, HALO_FILTERS));
}

// Tiles of even widths, and as many as finish in the same waves as the fewest would.
static void deal_columns(const cb_context *context, const geometry *of, int64_t widest,
                         halo_plan *plan) {
    const int halo = halo_of(plan->across), outputs = of->across.outputs;
    plan->tiles_down = (int)ceil_div(of->down.outputs, plan->rows);
    const int64_t strips = of->images * plan->tiles_down, fewest = ceil_div(outputs, widest),
                  slots = slots_of(context->sm_count, of), waves = ceil_div(strips * fewest, slots),
                  narrowest = greater(1, ceil_div(HALO_NARROWEST + halo, plan->rows) - halo);
    plan->columns = (int)ceil_div(
        outputs, greater(fewest, lesser(waves * slots / strips, outputs / narrowest)));
    plan->tiles_across = (int)ceil_div(outputs, plan->columns);
    plan->tiles = (int)strips * plan->tiles_across;
    plan->blocks = (int)ceil_div(plan->tiles, waves);
}

// False if no tile of this many rows fits.
static bool shape_tiles(const cb_context *context, const geometry *of, halo_plan *plan) {
    const int halo = halo_of(plan->across);
    const int fixed_bytes = HALO_BARRIER_BYTES + plan->filter_tiles * HALO_FILTERS * K_TILE_BYTES,
              room = (int)context->shared_limit - fixed_bytes;
    plan->patch_rows = plan->rows + halo_of(plan->down);
    const int64_t widest =
        lesser(lesser((HALO_WIDEST + halo) / plan->rows, LARGEST_BOX / of->across.stride),
               (room / HALO_PATCHES / K_TILE_BYTES - 2 * WIDTH_STEP) / plan->patch_rows) -
        halo;
    if (widest < 1 || plan->patch_rows * of->down.stride > LARGEST_BOX)
        return false;
    deal_columns(context, of, widest, plan);
    plan->pitch = plan->columns + halo;
    plan->width =
        (int)greater(round_up(plan->rows * plan->pitch - halo, WIDTH_STEP), HALO_NARROWEST);
    const int64_t read = halo_of(plan->down) * plan->pitch + halo + plan->width,
                  staged = plan->rows * plan->columns + 1; // with a row for the dropped columns
    plan->patch_bytes = K_TILE_BYTES * (int)round_up(greater(read, staged), WIDTH_STEP);
    plan->patches = (int)lesser(room / plan->patch_bytes, HALO_MOST_PATCHES);
    plan->shared_bytes = fixed_bytes + plan->patches * plan->patch_bytes;
    return plan->patches >= HALO_PATCHES;
}

static bool complete_halo(const cb_context *context, const geometry *of, halo_plan *plan) {
    enum { MOST_TILE_STEPS = 1 << 18 }; // so that the wait for a turn ends well within its deadline
    const double MOST_STEPS = 1 << 30;  // of a block, which counts its stages in an int
    if (of->groups > 1 || greater(of->down.stride, of->across.stride) > LONGEST_STRIDE)
        return false;
    plan->last_channels = (int)round_up((of->channels - 1) % K_TILE + 1, K_STEP);
    plan->filter_rows = (int)lesser(of->filters, HALO_FILTERS);
    const bool takes_filters = plan->path == HALO_PATH         ? keep_filters_resident(of, plan)
                               : plan->path == BUILT_HALO_PATH ? build_patches(of, plan)
                                                               : stream_filters(of, plan);
    return takes_filters && plan->steps <= MOST_TILE_STEPS && shape_tiles(context, of, plan) &&
           (double)ceil_div(plan->tiles, plan->blocks) * plan->steps < MOST_STEPS;
}

// A wgmma takes a cycle for every two of its N.
static counted_work work_of(const cb_context *context, const geometry *of, const halo_plan *plan) {
    const double slabs = (double)ceil_div(of->channels, K_TILE),
                 patch = plan->path == BUILT_HALO_PATH
                             ? (double)(round_up(plan->patch_rows, BUILT_ROWS) *
                                        round_up(plan->pitch, BUILT_COLUMNS) * K_TILE_BYTES)
                             : plan->patch_rows * plan->pitch * of->channels * 2 / slabs,
                 filters = (double)(plan->filter_rows * of->depth * 2);
    const bool streams = plan->path == STREAMED_HALO_PATH;
    const int64_t blocks = plan->blocks * ceil_div(of->filters, HALO_FILTERS);
    return (counted_work){.first_bytes = patch + !streams * filters,
                          .tiles = (double)(ceil_div(plan->tiles, plan->blocks) *
                                            ceil_div(blocks, context->sm_count)),
                          .cycles = (double)plan->steps * plan->width / 2,
                          .bytes = plan->passes * patch + streams * filters,
                          .chunks = (double)plan->width / STRIP,
                          .rounds = plan->passes,
                          .steps = streams * slabs * of->down.taps * of->across.taps,
                          .pixels = (double)(plan->path != BUILT_HALO_PATH) * plan->passes *
                                    plan->patch_rows * plan->pitch * of->across.stride};
}

// The filters stream only in tiles for which they cannot be resident.
void list_halos(const cb_context *context, const geometry *of, bool has_whole_chunks,
                plan_visitor *visit, void *state) {
    const bool by_tma = has_whole_chunks && of->channels >= K_STEP;
    const int height = of->down.outputs;
    for (int rows = 1; rows <= lesser(height, MOST_ROWS); rows++) {
        if (rows > 1 && ceil_div(height, rows) == ceil_div(height, rows - 1))
            continue; // as many lower tiles will do
        halo_plan plan = {.path = by_tma ? HALO_PATH : BUILT_HALO_PATH, .rows = rows};
        if (!complete_halo(context, of, &plan)) {
            plan = (halo_plan){.path = STREAMED_HALO_PATH, .rows = rows};
            if (!by_tma || !complete_halo(context, of, &plan))
                continue;
        }
        visit(state, &(matmul_plan){.path = plan.path,
                                    .splits = 1,
                                    .height = rows,
                                    .width = plan.columns,
                                    .work = work_of(context, of, &plan)});
    }
}

// DRAM bounds a layer of one tap and few channels. But on an H200 the SM is the limit once the
// filters stream.
static int launched_halo_blocks(const cb_context *context, const geometry *of,
                                const halo_plan *plan) {
    const bool is_bound_by_dram = of->down.taps * of->across.taps == 1 &&
                                  of->channels <= (has_smaller_l2(context) ? 2 : 1) * K_TILE;
    const int each =
        is_bound_by_dram ? blocks_per_sm(context, ceil_div(plan->tiles, plan->blocks)) : 1;
    return each > 1 ? slots_of(each * context->sm_count, of) : plan->blocks;
}

cb_status plan_halo(const cb_context *context, const geometry *of, const matmul_plan *chosen,
                    halo_plan *plan) {
    *plan = (halo_plan){.path = chosen->path, .rows = chosen->height};
    if (plan->rows <= 0 || !complete_halo(context, of, plan))
        return refuse(CB_UNSUPPORTED, "this layer has no haloed tile of %d rows", plan->rows);
    plan->blocks = launched_halo_blocks(context, of, plan);
    return CB_SUCCESS;
}
