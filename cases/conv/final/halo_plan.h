// How the halo paths (halo.cu and streamed_halo.cu) cut an image into tiles.
#pragma once

#include "common/matmul/plan.h"
#include "conv/geometry.h"

BEGIN_C

enum {
    HALO_FILTERS = 64, // of a block: wgmma's M
    // Its N. Under 128, shared memory is the limit.
    HALO_NARROWEST = 128,
    HALO_WIDEST = 256,
    HALO_PATCHES = 3, // one for each warpgroup, and one on its way
    HALO_MOST_PATCHES = 6,
    HALO_MOST_STEPS = 64,   // of 16 along K, if the filters are resident
    HALO_FILTER_STAGES = 8, // if they stream
    HALO_BARRIER_BYTES = 1024,
    // The pixels that a warpgroup builds at once (built_patch.cuh).
    BUILT_ROWS = 10,
    BUILT_COLUMNS = 16,
};

// The taps along one axis that share a patch: up to `span` of them, which lie `period` apart in the
// filter and `shift` apart in the patch. At a stride of 2 the odd taps need a patch of their own.
typedef struct tap_runs {
    int period, shift, span;
} tap_runs;

static inline bool is_halo(kernel_path path) {
    return path == HALO_PATH || path == STREAMED_HALO_PATH || path == BUILT_HALO_PATH;
}

typedef struct halo_plan {
    kernel_path path;
    tap_runs down, across;
    int rows, columns;     // of a tile's outputs
    int patch_rows, pitch; // of the pixels under them
    int width;       // from the first output to the last, at the patch's pitch; in whole eights
    int patch_bytes; // with what the last tap reads beyond its end
    int patches;     // in shared memory
    int passes;      // the patches that a tile needs
    int tap_steps, steps; // wgmmas for a tap, and for a tile
    int last_channels;    // of the last slab of up to 64, in whole steps
    int filter_rows;      // that a block loads
    bool packs_taps;      // a filter lies as it does in memory, and not a tap to each K tile
    int filter_tiles;     // in shared memory
    int tiles_down, tiles_across, tiles, blocks; // for each HALO_FILTERS filters
    int shared_bytes;
} halo_plan;

// A plan's height and width are the rows and columns of a tile's outputs. These two are for Hopper,
// and for sizes that a tensor map can hold.
void list_halos(const cb_context *context, const geometry *of, bool has_whole_chunks,
                plan_visitor *visit, void *state);
cb_status plan_halo(const cb_context *context, const geometry *of, const matmul_plan *chosen,
                    halo_plan *plan);

END_C
