#include "common/tiling.h"

#include <math.h>

static const struct tile_shape {
    int rows, columns;
    bool takes_panels;
} TILES[] = {{128, 256, true}, {128, 192, false}, {128, 160, false}, {128, 128, true},
             {128, 64, true},  {256, 128, false}, {256, 64, false},  {64, 256, true},
             {64, 192, false}, {64, 160, false},  {64, 128, true},   {64, 64, true}};

static double predict(const cb_context *context, const product_size *work, const tiling *cut,
                      int64_t waves) {
    const double area = cut->tile_rows * cut->tile_columns;
    const double fetch =
        (cut->tile_rows / cut->cluster_columns + cut->tile_columns / cut->cluster_rows) * 128 /
        80.0;
    const double step = fmax(area / 32 / 1.65 * (area < 32768 ? 1.05 : 1), fetch);
    const double loop = (double)waves * ((double)ceil_div(work->k_tiles, cut->splits) * step + 100);
    (void)context;
    return 2000 + fmax(loop, work->bytes / 4000) + area / 32 +
           (cut->cluster_rows * cut->cluster_columns > 1 ? 300 : 0) +
           (cut->splits > 1 ? 2000 + (double)work->rows * work->columns * cut->splits * 8 / 5000
                            : 0);
}

static int64_t stacks_of(const product_size *work, const tiling *cut) {
    return ceil_div(work->rows, cut->tile_rows * cut->cluster_rows) *
           ceil_div(work->columns, cut->tile_columns * cut->cluster_columns);
}

static int resident_clusters(const cb_context *context, const tiling *cut) {
    const int size = cut->cluster_rows * cut->cluster_columns;
    return size == 4 ? context->sm_count / 16 * 4 + (context->sm_count < 16)
                     : context->sm_count / size;
}

static tiling completed(const cb_context *context, const product_size *work, tiling cut) {
    enum { BAND_ROWS = 2048 };
    const int64_t jobs = stacks_of(work, &cut) * cut.splits;
    const int64_t waves = ceil_div(jobs, resident_clusters(context, &cut));
    const int room = (int)context->shared_limit - bytes_before_ring(cut.tile_rows);
    cut.stages = (int)lesser(room / stage_bytes(cut.tile_rows, cut.tile_columns), MOST_STAGES);
    cut.blocks = (int)lesser(jobs, resident_clusters(context, &cut)) * cut.cluster_rows *
                 cut.cluster_columns;
    cut.band = BAND_ROWS / (cut.tile_rows * cut.cluster_rows);
    cut.nanoseconds = predict(context, work, &cut, waves);
    return cut;
}

// Unsplit, and split so as to fill half a wave, one or two.
static int list_splits(const cb_context *context, const product_size *work, tiling cut,
                       tiling *tilings) {
    int count = 0;
    tilings[count++] = completed(context, work, cut);
    const int64_t stacks = stacks_of(work, &cut);
    for (int half_waves = 1; half_waves <= 4 && stacks < resident_clusters(context, &cut);
         half_waves *= 2) {
        const int64_t wanted =
            lesser(resident_clusters(context, &cut) * half_waves / 2 / stacks, work->k_tiles / 2);
        // Equal parts, of which none is empty.
        const int splits =
            (int)ceil_div(work->k_tiles, ceil_div(work->k_tiles, greater(wanted, 1)));
        if (splits == cut.splits)
            continue;
        cut.splits = splits;
        tilings[count++] = completed(context, work, cut);
    }
    return count;
}

int list_tilings(const cb_context *context, const product_size *work, tiling *tilings) {
    int count = 0;
    for (const struct tile_shape *tile = TILES; tile < TILES + COUNT_OF(TILES); tile++) {
        if (work->is_transposed && !tile->takes_panels)
            continue;
        for (int down = 1; down <= (work->rows > tile->rows ? 2 : 1); down++)
            for (int across = 1; across <= (work->columns > tile->columns ? 2 : 1); across++)
                count +=
                    list_splits(context, work, (tiling){tile->rows, tile->columns, down, across, 1},
                                tilings + count);
    }
    return count;
}

tiling choose_tiling(const cb_context *context, const product_size *work) {
    tiling tilings[MOST_TILINGS];
    const int count = list_tilings(context, work, tilings);
    int best = 0;
    for (int i = 1; i < count; i++)
        best = tilings[i].nanoseconds < tilings[best].nanoseconds ? i : best;
    return tilings[best];
}
