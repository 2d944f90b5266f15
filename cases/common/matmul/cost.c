#include "common/matmul/cost.h"

#include <math.h>

// Things that overlap take a little longer than the longest: the eighth root of the eighth powers.
static double overlapped(const double *times, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double square = times[i] * times[i], fourth = square * square;
        sum += fourth * fourth;
    }
    return sqrt(sqrt(sqrt(sum)));
}

#define OVERLAPPED(...)                                                                            \
    overlapped((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

// An H100 has five stacks of memory and an H200 six faster ones, and each stack brings 10 MiB of L2
// with its bandwidth. These are how much longer the former takes.
static double dram_slowness(const double *c, const cb_context *card) {
    return 1 + has_smaller_l2(card) * c[SLOWER_DRAM_WITH_SMALLER_L2];
}

static double l2_slowness(const double *c, const cb_context *card) {
    return 1 + has_smaller_l2(card) * c[SLOWER_WITH_SMALLER_L2];
}

// What one K tile of an operand asks of the memory system, in rows of 128 bytes.
typedef struct traffic {
    double rows;     // that reach shared memory
    double requests; // the same, weighted by how hard each is to fetch
    double fetched;  // those of them that this block asks the L2 for
    double misses;   // this block's share of those that come from DRAM
    double boxes;
} traffic;

// A row that straddles two lines takes two requests, and one that straddles sectors more bytes.
static double straddling(const double *c, int alignment) {
    return (alignment < L2_LINE_BYTES) * c[IF_STRADDLING_LINES] +
           (alignment < 64) * c[IF_STRADDLING_HALF_LINES] +
           (alignment < 32) * c[IF_STRADDLING_SECTORS];
}

// A convolution's taps read the same pixels, and only the first to ask for one waits for DRAM.
static double first_reads(const product_size *size, const operand_size *of) {
    const double gathered_bytes = 2 * (double)size->k * (double)(size->a.extent + size->b.extent);
    return of->is_gathered ? fmin(1, size->input_bytes / gathered_bytes) : 1;
}

static traffic traffic_of(const double *c, const product_size *size, const operand_size *of,
                          const axis_tiles *tiles, int sharers, bool is_multicast) {
    const double rows = fmin(tiles->wide, tiles->extent);
    const int starts = of->is_k_major || tiles->count == 1 ? of->alignment
                                                           : of->alignment | 2 * tiles->wide,
              alignment = starts & -starts;
    const double requests =
        rows * (1 + straddling(c, alignment) * (of->is_gathered ? c[STRADDLING_IF_GATHERED] : 1) +
                !of->is_k_major * c[IF_IN_PANELS] + of->is_gathered * c[IF_GATHERED]);
    return (traffic){.rows = rows,
                     .requests = requests,
                     .fetched = requests * (is_multicast ? c[IF_MULTICAST] : 1) *
                                (1 + c[IF_FEW_SHARERS] / sharers),
                     .misses = rows / sharers * first_reads(size, of),
                     .boxes = of->is_k_major ? 1 : ceil(rows / STRIP)};
}

// A plan on the wgmma path, with what the rest of this file works out from it.
typedef struct priced {
    const double *c;
    const cb_context *card;
    const product_size *size;
    const matmul_plan *plan;
    const tile_kind *kind;
    traffic a, b;
    int k_tiles;         // of a block's tile
    double waves, width; // the latter on average, in the block that takes longest
    double busy;         // the share of the SMs
} priced;

// The share of the K tiles whose rows cross the tensor's edge.
static double cut_share(const product_size *size) {
    const int64_t run = size->channels ? size->channels : size->k;
    return run % HALF_K_TILE != 0 && loaded_row_bytes(size) == K_TILE_BYTES
               ? 1.0 / (double)ceil_div(run, HALF_K_TILE)
               : 0;
}

// The slowest of the tensor cores, shared memory, the instructions and the loads. With the card at
// its power limit, whatever else draws power also slows the clock.
static double k_tile_time(const priced *of) {
    const double *c = of->c;
    const matmul_plan *plan = of->plan;
    const double strips = (double)plan->height / STRIP, rows = of->a.rows + of->b.rows;
    const double operand_rows = strips * (STRIP + of->width),
                 fetched = (of->a.fetched + of->b.fetched) * of->busy *
                           (1 + (plan->pairing == HALVES_OF_K) * c[IF_HALVED]);
    const bool is_scaled = of->size->menu == SCALED_TILES;
    const double products =
        plan->height * of->width *
        (c[PER_PRODUCT] *
             (1 + c[SLOWER_WHEN_BUSY] * of->busy + is_scaled * c[SLOWER_WHEN_PROMOTED] +
              (of->kind->warpgroups == 1) * c[SLOWER_FOR_A_WARPGROUP_ALONE]) +
         !plan->is_swapped * c[POWER_UNSWAPPED]);
    const bool is_multicast = plan->pairing == MULTICAST_A || plan->pairing == MULTICAST_B;
    // A pair moves in step, so either block's wait for DRAM holds up both.
    const double own_misses =
        is_multicast * (plan->pairing == MULTICAST_A ? of->b.misses : of->a.misses) * of->busy;
    // The longer K is, the more a row costs the L2: probably, the blocks that share it drift apart.
    const double l2_rows = fetched * l2_slowness(c, of->card),
                 length = of->k_tiles / (of->k_tiles + c[LONG_K_TILES]);
    const double latency = c[LATENCY] + c[LATENCY_OF_DRAM] * (of->a.misses + of->b.misses) / rows +
                           is_multicast * c[LATENCY_OF_CLUSTER];
    return OVERLAPPED(products + c[POWER_PER_FETCHED_ROW] * fetched +
                          c[POWER_PER_OPERAND_ROW] * operand_rows * of->busy,
                      c[PER_OPERAND_ROW] * operand_rows + c[PER_WRITTEN_ROW] * rows,
                      c[PER_LAP] + c[PER_LAP_OF_STRIP] * strips +
                          is_scaled * c[PER_PROMOTION] * strips / of->kind->warpgroups,
                      c[PER_BOX] * (of->a.boxes + of->b.boxes) / plan->loaders,
                      c[PER_RECEIVED_ROW] * (of->a.requests + of->b.requests),
                      c[PER_CUT_ROW] * rows * cut_share(of->size),
                      c[PER_FETCHED_ROW_OF_LONG_K] * l2_rows * length,
                      c[PER_FETCHED_ROW] * l2_rows + c[PER_OWN_MISS] * own_misses +
                          c[PER_MISS] * (of->a.misses + of->b.misses) * of->busy,
                      latency / fmax(plan->stages - 1, 1)) +
           c[STALL_PER_MISS] * (of->a.misses + of->b.misses) / plan->stages +
           is_multicast * c[STALL_OF_CLUSTER];
}

// How a warpgroup's tile leaves (consumer.cuh).
typedef struct store_work {
    store_path path;
    bool is_straight;
    double chunks, held, slow_time; // the last for each chunk, if threads store it
} store_work;

static store_work store_of(const priced *of) {
    static const coefficient SLOW[] = {[ROUNDED_BY_THREADS] = PER_SCALAR_CHUNK,
                                       [SUMS_BY_TMA] = PER_SUMS_CHUNK,
                                       [ADDED_BY_TMA] = PER_SUMS_CHUNK,
                                       [FINISHED_IN_QUADS] = PER_FINISHED_CHUNK,
                                       [FINISHED_SINGLY] = PER_SINGLY_FINISHED_CHUNK};
    const store_path path = of->plan->splits > 1 ? SUMS_BY_TMA : of->size->store;
    const int strips = of->kind->height / STRIP / of->kind->warpgroups;
    const double chunks =
        (double)(strips * ceil_div(of->plan->width, path <= ROUNDED_BY_THREADS ? 64 : 32));
    return (store_work){
        .path = path,
        .is_straight = of->plan->is_swapped && path == ROUNDED_BY_TMA && !of->size->reads_output,
        .chunks = chunks,
        .held =
            path <= ADDED_BY_TMA && holds_tile(of->size->menu, of->plan->height) &&
                    (path == SUMS_BY_TMA || !(of->size->is_smooth || rounds_with_addend(of->size)))
                ? fmin(chunks, strips * of->kind->held_width / 64.0)
                : 0,
        .slow_time = path == ROUNDED_BY_TMA ? 0 : of->c[SLOW[path]] * sqrt(of->kind->warpgroups)};
}

// From one tile's last product to the next one's first, and what its stores take from that tile.
static double gap_time(const priced *of, const store_work *store) {
    const double *c = of->c;
    return c[PER_TILE] + (of->kind->warpgroups == 1) * c[PER_TILE_OF_WARPGROUP_ALONE] +
           c[store->is_straight ? PER_STRAIGHT_CHUNK : PER_HELD_CHUNK] * store->held +
           c[PER_UNHELD_CHUNK] * (store->chunks - store->held) +
           c[PER_UNSHELTERED_CHUNK] * fmax(0, store->held - of->k_tiles) +
           store->slow_time * store->chunks +
           of->size->has_bias * !of->plan->is_swapped * c[PER_BIASED_COLUMN] * of->width;
}

// The store of a block's last tile, which nothing hides.
static double end_time(const priced *of, const store_work *store) {
    const double *c = of->c;
    const double bytes =
        of->a.rows * of->b.rows * (of->plan->splits > 1 ? 4 : of->size->output_bytes);
    return store->chunks * (c[LAST_PER_CHUNK] + c[LAST_PER_SLOW_CHUNK] * store->slow_time) +
           bytes * (c[LAST_PER_BYTE] + c[LAST_PER_BYTE_OF_ALL] * of->busy) +
           !store->is_straight *
               (c[LAST_NOT_STRAIGHT] + c[LAST_PER_CHUNK_NOT_STRAIGHT] * store->chunks);
}

// What an activation or an addend costs all the warpgroups, which share the schedulers. A gate and
// its up are activated as one chunk.
static double finishing_time(const priced *of, const store_work *store) {
    const double per_chunk = of->size->is_smooth * of->c[PER_ACTIVATED_CHUNK] +
                             rounds_with_addend(of->size) * of->c[PER_ADDED_CHUNK];
    return (of->plan->splits == 1) * per_chunk * store->chunks * of->kind->warpgroups /
           (of->size->menu == GATED_TILES ? 2 : 1);
}

// The L2 serves one line to one SM at a time, which tells where every block asks for the same few.
static double crowding(const product_size *size, const axis_tiles *tiles, bool is_multicast) {
    return (is_multicast ? 0.5 : 1) * K_TILE_BYTES / loaded_row_bytes(size) / tiles->count;
}

// Until the first product, and what else a call pays once. `crowd` is how many blocks then ask for
// one line.
static double start_time(const priced *of, double crowd) {
    const double *c = of->c;
    const product_size *size = of->size;
    return c[START] + (of->plan->pairing != UNPAIRED) * c[START_OF_CLUSTER] +
           size->a.is_gathered * c[START_IF_GATHERED] + size->is_smooth * c[START_IF_SMOOTH] +
           size->reads_output * c[START_IF_READING] + c[START_PER_ROW] * (of->a.rows + of->b.rows) +
           c[START_PER_FETCHED_ROW] * (of->a.fetched + of->b.fetched) * of->busy +
           crowd * (c[START_PER_CROWDED_BLOCK] + c[START_PER_CROWDED_CUT_BLOCK] * cut_share(size));
}

// Whether the chunks of a row of the output share lines of the L2.
static bool splits_lines(const product_size *size) {
    return size->b.extent > STRIP && size->b.extent * size->output_bytes % L2_LINE_BYTES != 0;
}

static double wgmma_time(const double *c, const cb_context *card, const product_size *size,
                         const matmul_plan *plan) {
    const tile_grid_size grid = grid_of(size, plan);
    const bool halves_k = plan->pairing == HALVES_OF_K;
    const axis_tiles *along_n = plan->is_swapped ? &grid.a : &grid.b;
    const double jobs = (double)grid.jobs * grid.cluster, waves = ceil(jobs / plan->blocks),
                 tiles = (double)grid.a.count * grid.b.count * plan->splits * (1 + halves_k) *
                         (double)matrices_of(size);
    const double spare_width =
        plan->width - (double)round_up(along_n->extent, WIDTH_STEP) / along_n->count;
    const priced of = {
        .c = c,
        .card = card,
        .size = size,
        .plan = plan,
        .kind = kind_of(plan),
        .a = traffic_of(c, size, &size->a, &grid.a, grid.b.count, plan->pairing == MULTICAST_A),
        .b = traffic_of(c, size, &size->b, &grid.b, grid.a.count, plan->pairing == MULTICAST_B),
        .k_tiles = grid.k_tiles_per_block,
        .waves = waves,
        .width = plan->width -
                 fmin(1, c[AVERAGING] * (1 - 1 / waves) + c[LAST_WAVE_RELIEF]) * spare_width,
        .busy = tiles / waves / card->sm_count};
    const store_work store = store_of(&of);
    const double outputs =
        (double)size->a.extent * (double)size->b.extent * (double)matrices_of(size);
    const double crowd = fmax(crowding(size, &grid.a, plan->pairing == MULTICAST_A),
                              crowding(size, &grid.b, plan->pairing == MULTICAST_B)) /
                         plan->splits / (double)matrices_of(size);
    const bool has_resident =
        is_resident(size, plan, &grid, true) || is_resident(size, plan, &grid, false);
    const double crowded_tiles = has_resident ? fmin(tiles, plan->blocks * plan->stages) : tiles;
    const double k_tile = k_tile_time(&of), finishing = finishing_time(&of, &store),
                 hidden = fmin(finishing, plan->turns_always * plan->turn_tiles * k_tile);
    const double loops = waves * (of.k_tiles * k_tile + finishing - hidden) + hidden / 2 +
                         (waves - 1) * gap_time(&of, &store);
    const double dram = (c[PER_INPUT_BYTE] * size->input_bytes +
                         c[PER_OUTPUT_BYTE] * outputs * size->output_bytes *
                             (1 + size->reads_output + splits_lines(size) * c[IF_SPLITTING_LINES]) *
                             (1 - 1 / waves)) *
                        dram_slowness(c, card) *
                        (1 + c[SLOWER_WITH_FEW_BLOCKS] / of.busy +
                         c[SLOWER_WITH_SHALLOW_RINGS] * 1000 /
                             (of.busy * plan->stages * (of.a.misses + of.b.misses) + 1000));
    const double adding =
        plan->splits > 1 ? c[SECOND_KERNEL] + c[PER_SPLIT] * plan->splits +
                               outputs * (c[PER_ADDED_OUTPUT] + c[PER_PARTIAL_SUM] * plan->splits)
                         : 0;
    const double landing = halves_k * c[LANDING] + c[PER_LANDED_BYTE] * landing_bytes(plan);
    return start_time(&of, crowd * fmin(tiles, plan->blocks)) + landing +
           c[PER_READ_OUTPUT_BYTE] * size->reads_output * outputs * size->output_bytes +
           OVERLAPPED(loops, dram, c[PER_CROWDED_TILE] * crowd * crowded_tiles) +
           end_time(&of, &store) + adding;
}

static double direct_weight(const double *c, const operand_size *of) {
    return !of->is_k_major             ? 1 + c[DIRECT_IF_TRANSPOSED]
           : of->extent <= DIRECT_THIN ? c[DIRECT_IF_THIN]
                                       : 1;
}

// Blocks that share an SM share the latency of their loads, but not their instructions. A full wave
// takes longer to start than a single block.
static double direct_time(const double *c, const cb_context *card, const product_size *size,
                          int splits) {
    const double step = c[DIRECT_PER_TILE] *
                        (direct_weight(c, &size->a) + direct_weight(c, &size->b)) *
                        (size->loads_pairs ? 1 : c[DIRECT_IF_SINGLE]);
    const double tiles = (double)ceil_div(size->a.extent, DIRECT_TILE) *
                         (double)ceil_div(size->b.extent, DIRECT_TILE) * (double)matrices_of(size);
    const double per_sm = ceil(tiles * splits / card->sm_count),
                 steps = (double)ceil_div(ceil_div(size->k, DIRECT_TILE_K), splits) *
                         fmin(1, 0.5 + 0.5 * (double)size->k / DIRECT_TILE_K);
    const double sums = (double)size->a.extent * (double)size->b.extent * splits;
    // A thread reads its outputs one after another: two in each eight rows, of sixteen.
    const double reads = size->reads_output * (splits == 1) * (size->a.extent > 8 ? 4 : 2);
    return c[DIRECT_START] + c[DIRECT_START_WHEN_BUSY] * fmin(1, tiles * splits / card->sm_count) +
           ceil(per_sm / DIRECT_BLOCKS_PER_SM) *
               (steps * c[DIRECT_LATENCY] + reads * c[DIRECT_LATENCY_OF_READ]) +
           per_sm * (c[DIRECT_PER_BLOCK] + steps * step) +
           (splits > 1 ? c[DIRECT_SECOND_KERNEL] + c[DIRECT_PER_PARTIAL_SUM] * sums : 0);
}

// What a block's warps load with ldmatrix from one stage.
static double fragment_bytes(const matmul_plan *plan) {
    const warp_tile_kind *kind = WARP_TILE_KINDS;
    while (kind->height != plan->height)
        kind++;
    return (kind->height * kind->warps_across + kind->width * kind->warps_down) * K_TILE_BYTES;
}

// From the card's own SMs, their rate and their stages.
static double mma_sync_time(const double *c, const cb_context *card, const product_size *size,
                            const matmul_plan *plan) {
    const double outputs = plan->height * plan->width,
                 bytes = (plan->height + plan->width) * K_TILE_BYTES,
                 k_tiles = (double)ceil_div(ceil_div(size->k, HALF_K_TILE), plan->splits);
    const double tiles = (double)ceil_div(size->a.extent, plan->height) *
                         (double)ceil_div(size->b.extent, plan->width) * (double)matrices_of(size),
                 per_sm = ceil(tiles * plan->splits / card->sm_count);
    const double lap = OVERLAPPED(c[WARPS_CYCLE] * outputs * HALF_K_TILE / plan->product_rate +
                                      c[WARPS_PER_FRAGMENT_BYTE] * fragment_bytes(plan),
                                  c[WARPS_PER_STAGED_BYTE] * bytes, c[WARPS_PER_L2_BYTE] * bytes);
    const double blocks =
        OVERLAPPED(per_sm * (c[WARPS_PER_BLOCK] + k_tiles * lap + c[WARPS_PER_OUTPUT] * outputs),
                   k_tiles * c[WARPS_LATENCY] / (plan->stages - 1),
                   c[WARPS_PER_DRAM_BYTE] * size->input_bytes / card->sm_count);
    const double partial_sums = (double)size->a.extent * (double)size->b.extent * plan->splits;
    return c[WARPS_START] + blocks +
           (plan->splits > 1) *
               (c[WARPS_SECOND_KERNEL] + c[WARPS_PER_PARTIAL_SUM] * partial_sums / card->sm_count);
}

// A tile's arithmetic, its loads and its store overlap, and so do all the tiles and DRAM.
static double counted_time(const double *c, const cb_context *card, const product_size *size,
                           const matmul_plan *plan) {
    static const struct {
        coefficient start, cycle, per_byte, per_store;
        coefficient per_round, per_step; // only where the path counts any
    } PRICES[] = {
        [UNFOLDED_PATH] = {UNFOLDED_START, UNFOLDED_CYCLE, UNFOLDED_PER_BYTE, UNFOLDED_PER_STORE},
        [PATCHES_PATH] = {PATCHES_START, PATCHES_CYCLE, PATCHES_PER_BYTE, PATCHES_PER_STORE},
        [SLIDING_PATH] = {SLIDING_START, SLIDING_CYCLE, SLIDING_PER_BYTE, SLIDING_PER_STORE,
                          SLIDING_PER_LINE, SLIDING_PER_SINGLE_TAP},
        [HALO_PATH] = {HALO_START, HALO_CYCLE, HALO_PER_BYTE, HALO_PER_STORE, HALO_PER_PATCH},
        [STREAMED_HALO_PATH] = {STREAMED_START, STREAMED_CYCLE, STREAMED_PER_BYTE,
                                STREAMED_PER_STORE, HALO_PER_PATCH, STREAMED_PER_STAGE},
        [BUILT_HALO_PATH] = {BUILT_START, HALO_CYCLE, BUILT_PER_BYTE, HALO_PER_STORE,
                             BUILT_PER_PATCH},
    };
    const counted_work *work = &plan->work;
    const double per_byte = c[PRICES[plan->path].per_byte],
                 rounds = c[PRICES[plan->path].per_round] * work->rounds;
    // A streamed tile's products take a fixed time besides, so wide tiles are the cheaper.
    const double products = c[PRICES[plan->path].cycle] * work->cycles +
                            (plan->path == STREAMED_HALO_PATH) * c[STREAMED_PER_TILE];
    const double loads = per_byte * work->bytes + rounds + c[HALO_PER_PIXEL] * work->pixels,
                 store = c[PRICES[plan->path].per_store] +
                         work->chunks * (c[PER_COUNTED_CHUNK] +
                                         size->reads_output * c[PER_COUNTED_ADDED_CHUNK] +
                                         size->is_smooth * c[PER_ACTIVATED_CHUNK]),
                 tile = OVERLAPPED(products, loads, c[PRICES[plan->path].per_step] * work->steps,
                                   store);
    const double output_bytes =
        (double)size->a.extent * (double)size->b.extent * size->output_bytes *
        (1 + size->reads_output + splits_lines(size) * c[IF_BLOCKS_SPLIT_LINES]);
    return c[PRICES[plan->path].start] + per_byte * work->first_bytes + rounds +
           c[LAST_OF_COUNTED_STORE] * store +
           OVERLAPPED(work->tiles * tile,
                      dram_slowness(c, card) * (c[PER_INPUT_BYTE] * size->input_bytes +
                                                c[PER_OUTPUT_BYTE] * output_bytes));
}

double estimate_nanoseconds(const double *coefficients, const cb_context *card,
                            const product_size *size, const matmul_plan *plan) {
    const double *c = coefficients;
    if (plan->path == DIRECT_PATH)
        return direct_time(c, card, size, plan->splits);
    if (plan->path >= UNFOLDED_PATH)
        return counted_time(c, card, size, plan);
    const double repacked =
        (double)(size->a.is_repacked * size->a.extent + size->b.is_repacked * size->b.extent) *
        (double)size->k * 2;
    return (repacked > 0 ? c[REPACK] + c[PER_REPACKED_BYTE] * repacked : 0) +
           (plan->path == WGMMA_PATH ? wgmma_time(c, card, size, plan)
                                     : mma_sync_time(c, card, size, plan));
}

double correct_estimate(const double *coefficients, const cb_context *card,
                        const product_size *size, const matmul_plan *plan, double estimate) {
    if (!is_corrected(size, plan))
        return estimate;
    const plan_features features = features_of(card, size, plan, estimate);
    return estimate * exp(correction_for(&coefficients[FIRST_WEIGHT], &features, NULL));
}

double predict_nanoseconds(const double *coefficients, const cb_context *card,
                           const product_size *size, const matmul_plan *plan) {
    return correct_estimate(coefficients, card, size, plan,
                            estimate_nanoseconds(coefficients, card, size, plan));
}
