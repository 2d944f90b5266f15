// The plan: how one product is run. plan.c lists the candidates, and cost.c prices them.
#pragma once

#include "common/context.h"

BEGIN_C

// A K tile is 128 bytes of each row, whatever the type. wgmma takes 64 rows, a strip, as its M, and
// any multiple of 8 as its N.
enum {
    K_TILE_BYTES = 128,
    HALF_K_TILE = K_TILE_BYTES / 2, // its values, in bf16 or fp16
    L2_LINE_BYTES = 128,
    STRIP = 64,
    WIDTH_STEP = 8,
    MOST_STAGES = 16,
    LOADER_WARPS = 4,
    // Shared memory holds the barriers, the ring, and the consumers' staging buffers.
    BARRIER_BYTES = 1024,
    STAGING_BYTES = STRIP * 128,
};

// The kernels. A tile's height runs along wgmma's M and picks one of these, and its width runs
// along wgmma's N and is a run-time value. This table alone decides which tiles exist.
typedef struct tile_kind {
    int height, widest;
    int warpgroups; // of consumers, which divide the strips among them
    int held_width; // how much of a finished tile fits in spare registers (staging.cuh)
    int producer_registers, consumer_registers; // of a thread, after setmaxnreg; 0 for no change
} tile_kind;

CONSTANT tile_kind TILE_KINDS[] = {
    {.height = 64, .widest = 256, .warpgroups = 1, .held_width = 256},
    {.height = 128,
     .widest = 256,
     .warpgroups = 2,
     .held_width = 256,
     .producer_registers = 40,
     .consumer_registers = 232},
    {.height = 192,
     .widest = 192,
     .warpgroups = 3,
     .held_width = 128,
     .producer_registers = 32,
     .consumer_registers = 160},
    {.height = 256,
     .widest = 160,
     .warpgroups = 2,
     .held_width = 64,
     .producer_registers = 40,
     .consumer_registers = 232},
};

// The tiles of the mma.sync kernels (warp_loop.cuh), and how their warps divide them.
typedef struct warp_tile_kind {
    int height, width;
    int warps_down, warps_across;
} warp_tile_kind;

CONSTANT warp_tile_kind WARP_TILE_KINDS[] = {
    {.height = 64, .width = 64, .warps_down = 2, .warps_across = 2},
    {.height = 128, .width = 128, .warps_down = 2, .warps_across = 4},
    {.height = 256, .width = 128, .warps_down = 4, .warps_across = 2},
};

// Without cp.async, a K tile in flight waits in registers.
static inline int warp_stages(const cb_context *card, int height, int width) {
    const bool three_fit = 3 * (height + width) * K_TILE_BYTES <= (int)card->shared_limit;
    return card->arch >= AMPERE && three_fit ? 3 : 2;
}

// Than an H200's, which is how the model tells the two kinds of Hopper that it has seen apart.
static inline bool has_smaller_l2(const cb_context *card) {
    return card->l2_bytes < 60 << 20;
}

enum { DIRECT_TILE = 32, DIRECT_TILE_K = 128, DIRECT_THIN = 8, DIRECT_BLOCKS_PER_SM = 3 };

// A or B.
typedef struct operand_size {
    int64_t extent;   // m or n
    bool is_k_major;  // K is its contiguous axis
    int alignment;    // of its rows, in bytes, up to the 128 of a line of the L2
    bool is_repacked; // the tensor cores' loads cannot take it as it lies
    bool is_gathered; // its rows are a convolution's windows
} operand_size;

// Rows that are shorter than a line share their lines, and lose nothing.
static inline int row_alignment(const void *first, int64_t pitch_bytes) {
    const uintptr_t starts =
        L2_LINE_BYTES |
        (pitch_bytes > L2_LINE_BYTES ? (uintptr_t)first | (uintptr_t)pitch_bytes : 0);
    return (int)(starts & -starts);
}

// The output that a format's kernels can round in their registers.
SHARED_FUNCTION cb_type rounded_type(cb_type input) {
    return input == CB_F16 ? CB_F16 : CB_BF16;
}

// How a finished tile leaves on Hopper (staging.cuh).
typedef enum store_path {
    // Finished and rounded in registers, and as a rule stored under the next tile's main loop:
    ROUNDED_BY_TMA,
    ROUNDED_BY_THREADS, // to rows that TMA cannot address
    // Staged as fp32, while the tensor cores wait:
    SUMS_BY_TMA,  // as they are
    ADDED_BY_TMA, // to the output, in the L2
    FINISHED_IN_QUADS,
    FINISHED_SINGLY,
} store_path;

// Some products have kernels for only a few of the wgmma tiles.
typedef enum tile_menu {
    EVERY_TILE,
    NO_WGMMA_TILE, // a batch or a convolution that a tensor map cannot cover
    GROUPED_TILES, // 128 high and swapped, with A's rows dealt by a table (scheduler.cuh)
    GATED_TILES,   // in which each warpgroup has whole pairs of gate and up (smooth_store.cuh)
    SCALED_TILES,  // unswapped, and as wide as a block of scales (scaled_loop.cuh)
} tile_menu;

SHARED_FUNCTION bool has_height(tile_menu menu, int height) {
    return menu == EVERY_TILE || (menu == GROUPED_TILES && height == 2 * STRIP) ||
           (menu == GATED_TILES && height != 3 * STRIP) || menu == SCALED_TILES;
}

// In a tall tile, a promotion takes the spare registers.
SHARED_FUNCTION bool holds_tile(tile_menu menu, int height) {
    return menu != SCALED_TILES || height <= 2 * STRIP;
}

// All that a plan depends on, besides the card.
typedef struct product_size {
    operand_size a, b;
    int64_t k;          // in pairs of bytes, with the zeros that fill a convolution's K tiles
    double input_bytes; // that must cross the memory bus
    store_path store;
    int output_bytes; // of an element
    bool reads_output, has_bias;
    bool is_smooth; // its activation, which takes long (smooth_store.cuh)
    bool has_direct_kernel, is_direct_only, loads_pairs; // gemm/final/direct.cu
    tile_menu menu;
    int64_t matrices; // in a batch, which is never split along K; 0 stands for 1
    int channels;     // of a tap, if TMA gathers the windows and so pads each tap to whole K tiles
} product_size;

// added_store.cuh
static inline bool rounds_with_addend(const product_size *size) {
    return size->reads_output && size->store == ROUNDED_BY_TMA;
}

// Of each row of a K tile. TMA is slow on a row that crosses the tensor's edge, so
// where all of K is less than a tile, the box is just wide enough (mainloop.cuh).
static inline int loaded_row_bytes(const product_size *size) {
    const bool may_be_narrow = size->a.is_k_major && size->b.is_k_major && size->menu == EVERY_TILE;
    return (int)lesser(may_be_narrow ? round_up(2 * size->k, 16) : INT32_MAX, K_TILE_BYTES);
}

static inline int64_t matrices_of(const product_size *size) {
    return greater(size->matrices, 1);
}

typedef enum kernel_path {
    WGMMA_PATH,
    DIRECT_PATH,
    MMA_SYNC_PATH,
    // The convolution's own (conv/final/), which count their work themselves:
    UNFOLDED_PATH,
    PATCHES_PATH,
    SLIDING_PATH,
    HALO_PATH,
    STREAMED_HALO_PATH,
    BUILT_HALO_PATH,
} kernel_path;

// What the busiest SM does on one of those.
typedef struct counted_work {
    double first_bytes; // that it loads before its first product
    double tiles;
    double cycles, bytes; // of each tile: its arithmetic at the hardware's rate, and its loads
    double chunks;        // of 64 by 64 outputs in each
    // What costs a tile's loads some time however few bytes it brings:
    double rounds; // a patch, or a staged line of samples
    double steps;  // a stage of filters, or a tap that goes alone
    double pixels; // that TMA steps over
} counted_work;

// What the two blocks of a cluster do together. Clusters of four would leave a tenth of the SMs
// idle.
typedef enum pairing {
    UNPAIRED,
    MULTICAST_A, // they need the same rows of A, and fetch them once for both
    MULTICAST_B,
    HALVES_OF_K, // they add up one tile between them (pair_sums.cuh), and have no other
} pairing;

typedef struct matmul_plan {
    kernel_path path;
    int splits;        // of K; partial_sums.cuh adds them up
    int height, width; // of a tile, where the path has a choice
    int product_rate;  // on the mma.sync path: an SM's multiply-adds a cycle
    counted_work work;
    // The rest is for the wgmma path, though the mma.sync path has stages too.
    bool is_swapped; // rows of B are wgmma's M and rows of A its N
    pairing pairing;
    // complete_plan() works these out.
    int stages, blocks;
    int loaders;         // warps for each operand, which take the stages in turn
    int staging_buffers; // of each consumer warpgroup: 1, or 2 if they fit
    int band;            // in clusters' tiles (scheduler.cuh)
    // The K tiles at the end of a block's last tile, or of every tile, in which its warpgroups take
    // turns (consumer.cuh).
    int turn_tiles;
    bool turns_always;
} matmul_plan;

// How an operand's rows are dealt to tiles: `wide_count` of `wide` rows, and the others of
// `narrow`.
typedef struct axis_tiles {
    int extent, count;
    int wide_count, wide, narrow;
    int stage_rows; // of 128 bytes, that a tile takes in the ring
} axis_tiles;

// What follows from a plan on the wgmma path.
typedef struct tile_grid_size {
    axis_tiles a, b;
    int a_units, b_units; // the tiles, or along the axis on which a cluster has two, their pairs
    int cluster, k_tiles, k_tiles_per_block;
    int64_t jobs; // of clusters
} tile_grid_size;

SHARED_FUNCTION int stage_bytes(const tile_grid_size *of) {
    return (of->a.stage_rows + of->b.stage_rows) * K_TILE_BYTES;
}

// An operand that is a single tile, of a single K tile, is the same in every job, and stays in the
// ring from its first lap. Otherwise every block would keep asking the L2 for the same few lines.
static inline bool is_resident(const product_size *size, const matmul_plan *tiled,
                               const tile_grid_size *grid, bool of_a) {
    return grid->k_tiles == 1 && (of_a ? grid->a : grid->b).count == 1 && size->matrices <= 1 &&
           size->menu != GROUPED_TILES && tiled->pairing != (of_a ? MULTICAST_A : MULTICAST_B);
}

// The order of the tiles cuts the shorter side into bands (scheduler.cuh).
static inline bool is_a_banded(const tile_grid_size *of) {
    return of->a.extent <= of->b.extent;
}

// Where a block receives the other half of its sums: those of every other warpgroup, in whole
// groups of 32 columns.
int landing_bytes(const matmul_plan *plan);

// Null if no kernel has that tile.
const tile_kind *kind_of(const matmul_plan *plan);

// Refuses a plan for the wgmma path that no kernel can run.
cb_status check_plan(const product_size *size, const matmul_plan *plan);

// These two need a tile that exists.
tile_grid_size grid_of(const product_size *size, const matmul_plan *plan);
matmul_plan complete_plan(const cb_context *context, const product_size *size, matmul_plan plan);

// For a job that DRAM bounds: the blocks that each SM should run, one after another.
int blocks_per_sm(const cb_context *card, int64_t tiles_per_sm);

// The plan's blocks, or more if its stores to DRAM bound it.
int launched_blocks(const cb_context *card, const product_size *size, const matmul_plan *plan);

// An SM's multiply-adds a cycle, with mma.sync and fp32 sums.
int product_rate_of(int arch);

// Visits every plan that is worth pricing on the context's card.
typedef void plan_visitor(void *state, const matmul_plan *plan);
void for_each_plan(const cb_context *context, const product_size *size, plan_visitor *visit,
                   void *state);

END_C
