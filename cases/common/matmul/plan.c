#include "common/matmul/plan.h"

const tile_kind *kind_of(const matmul_plan *plan) {
    for (const tile_kind *kind = TILE_KINDS; kind < TILE_KINDS + COUNT_OF(TILE_KINDS); kind++)
        if (kind->height == plan->height && plan->width > 0 && plan->width <= kind->widest &&
            plan->width % WIDTH_STEP == 0)
            return kind;
    return NULL;
}

int landing_bytes(const matmul_plan *plan) {
    const int warpgroups = kind_of(plan)->warpgroups;
    return plan->pairing == HALVES_OF_K ? (warpgroups + 1) / 2 * plan->height / warpgroups *
                                              (int)round_up(plan->width, 32) * (int)sizeof(float)
                                        : 0;
}

// Only a warpgroup of one strip has the registers for it.
static bool can_halve_k(const matmul_plan *plan) {
    return plan->height == kind_of(plan)->warpgroups * STRIP;
}

static int parts_of_k(const matmul_plan *plan) {
    return plan->splits * (plan->pairing == HALVES_OF_K ? 2 : 1);
}

// Along wgmma's N, tiles of two widths one step apart cover the rows with none to spare. Along its
// M, in panels, and where that would take more than one step, the last tile has just the rows that
// are left.
static axis_tiles deal_rows(const operand_size *of, int tile, bool is_width) {
    const int extent = (int)of->extent, count = (int)ceil_div(extent, tile);
    const int spare_steps = (int)(((int64_t)count * tile - extent) / WIDTH_STEP);
    axis_tiles dealt = {.extent = extent,
                        .count = count,
                        .wide_count = extent / tile,
                        .wide = tile,
                        .narrow = extent % tile,
                        .stage_rows = of->is_k_major ? tile : (int)round_up(tile, STRIP)};
    if (of->is_k_major && extent < STRIP && tile == STRIP) // wgmma reads on into whatever follows
        dealt.stage_rows = (int)round_up(extent, WIDTH_STEP);
    if (is_width && of->is_k_major && spare_steps > 1 && spare_steps < count) {
        dealt.wide_count = count - spare_steps;
        dealt.narrow = tile - WIDTH_STEP;
    }
    return dealt;
}

tile_grid_size grid_of(const product_size *size, const matmul_plan *plan) {
    tile_grid_size grid = {
        .a = deal_rows(&size->a, plan->is_swapped ? plan->width : plan->height, plan->is_swapped),
        .b = deal_rows(&size->b, plan->is_swapped ? plan->height : plan->width,
                       !plan->is_swapped && size->menu == EVERY_TILE),
        .cluster = plan->pairing ? 2 : 1,
        .k_tiles = (int)ceil_div(size->k, HALF_K_TILE)};
    if (size->menu == GROUPED_TILES)
        grid.a.narrow = (int)round_up(plan->width * 3 / 4, WIDTH_STEP);
    grid.a_units = plan->pairing == MULTICAST_B ? (grid.a.count + 1) / 2 : grid.a.count;
    grid.b_units = plan->pairing == MULTICAST_A ? (grid.b.count + 1) / 2 : grid.b.count;
    grid.k_tiles_per_block = (int)ceil_div(grid.k_tiles, parts_of_k(plan));
    grid.jobs = (int64_t)grid.a_units * grid.b_units * plan->splits * matrices_of(size);
    return grid;
}

// Equal parts, of which none is empty.
static int even_splits(int64_t k_tiles, int64_t wanted) {
    return (int)ceil_div(k_tiles, ceil_div(k_tiles, greater(1, lesser(wanted, k_tiles))));
}

static bool is_on_menu(tile_menu menu, const matmul_plan *plan) {
    if (!has_height(menu, plan->height))
        return false;
    if (menu == SCALED_TILES)
        return !plan->is_swapped && plan->width == SCALE_BLOCK;
    if (menu == GROUPED_TILES)
        return plan->is_swapped && plan->pairing <= MULTICAST_A;
    return menu == EVERY_TILE ||
           (plan->height == 4 * STRIP ? plan->is_swapped
                                      : !plan->is_swapped && plan->width % (2 * STRIP) == 0);
}

static bool may_split(const product_size *size) {
    return size->matrices <= 1 && (size->menu == EVERY_TILE || size->menu == SCALED_TILES);
}

cb_status check_plan(const product_size *size, const matmul_plan *plan) {
    if (!kind_of(plan) || !is_on_menu(size->menu, plan))
        return refuse(CB_UNSUPPORTED, "no kernel has a tile of %d by %d", plan->height,
                      plan->width);
    if (parts_of_k(plan) > 1 && !may_split(size))
        return refuse(CB_UNSUPPORTED, "this kind of product cannot be split along K");
    if (parts_of_k(plan) != even_splits(ceil_div(size->k, HALF_K_TILE), parts_of_k(plan)))
        return refuse(CB_UNSUPPORTED, "k=%lld cannot be split into %d parts", (long long)size->k,
                      parts_of_k(plan));
    if (plan->pairing == HALVES_OF_K &&
        (!can_halve_k(plan) || 2 * grid_of(size, plan).jobs > plan->blocks))
        return refuse(CB_UNSUPPORTED,
                      "a cluster that halves K can have only one tile, of one strip a warpgroup");
    return CB_SUCCESS;
}

static int resident_clusters(const cb_context *context, const tile_grid_size *grid) {
    return (int)greater(1, context->sm_count / grid->cluster);
}

// One thread keeps up unless a stage is very small, or is in panels and has little to multiply for
// each box of an operand.
static int loaders_for(const product_size *size, const matmul_plan *plan,
                       const tile_grid_size *grid) {
    enum { SMALL_STAGE_BYTES = 6 << 10 };
    const int panel_rows = (int)greater(!size->a.is_k_major * grid->a.stage_rows,
                                        !size->b.is_k_major * grid->b.stage_rows);
    const bool falls_behind = stage_bytes(grid) <= SMALL_STAGE_BYTES ||
                              plan->height * plan->width <= STRIP * lesser(panel_rows, 2 * STRIP);
    return plan->stages > 1 && falls_behind ? 2 : 1;
}

matmul_plan complete_plan(const cb_context *context, const product_size *size, matmul_plan plan) {
    enum { BAND_ROWS = 2048, SHALLOW_RING = 4, THIN_RING = 8 };
    const tile_grid_size grid = grid_of(size, &plan);
    // A job of one K tile is mostly its store, which a second buffer helps and a deep ring hinders.
    const bool is_thin = grid.k_tiles == 1;
    const int most_stages = context->left_out == THE_DEEP_RING ? SHALLOW_RING
                            : is_thin                          ? THIN_RING
                                                               : MOST_STAGES;
    const int staging = kind_of(&plan)->warpgroups * STAGING_BYTES;
    const int room = (int)context->shared_limit - BARRIER_BYTES - staging - landing_bytes(&plan);
    const int64_t waves = ceil_div(grid.jobs, resident_clusters(context, &grid));
    plan.stages = (int)lesser(lesser((room - is_thin * staging) / stage_bytes(&grid), most_stages),
                              waves * grid.k_tiles_per_block);
    plan.loaders = loaders_for(size, &plan, &grid);
    plan.staging_buffers = room - plan.stages * stage_bytes(&grid) >= staging ? 2 : 1;
    if (plan.pairing != HALVES_OF_K && plan.width >= 96 && size->menu != SCALED_TILES &&
        context->left_out != THE_TURNS)
        plan.turn_tiles = (int)lesser(plan.width >= 128 ? 3 : 2, plan.stages - 1);
    // With fewer K tiles than stages, a warpgroup could hand over two turns before one was taken.
    plan.turns_always = (size->is_smooth || rounds_with_addend(size)) && plan.turn_tiles > 0 &&
                        plan.splits == 1 && kind_of(&plan)->warpgroups > 1 &&
                        grid.k_tiles_per_block >= plan.stages;
    if (plan.turns_always)
        plan.turn_tiles = plan.stages - 1;
    // No more than finish in as many waves: the power that the others would draw buys clock.
    plan.blocks = (int)ceil_div(grid.jobs, waves) * grid.cluster;
    const int64_t bands = (context->left_out != THE_BANDS) *
                          (lesser(grid.a.extent, grid.b.extent) + BAND_ROWS / 2) / BAND_ROWS;
    plan.band = (int)ceil_div(is_a_banded(&grid) ? grid.a_units : grid.b_units, greater(bands, 1));
    return plan;
}

// The SMs get unequal shares of DRAM's bandwidth, so with equal shares of the tiles the fast ones
// finish early. Given more blocks than SMs, the hardware deals them out as SMs fall free. An SM
// loads nothing while a block starts, which costs less where DRAM is slower.
int blocks_per_sm(const cb_context *card, int64_t tiles_per_sm) {
    enum { MOST = 4 };
    const int fewest_tiles = has_smaller_l2(card) ? 6 : 12;
    return card->left_out == THE_EXTRA_BLOCKS
               ? 1
               : (int)greater(1, lesser(tiles_per_sm / fewest_tiles, MOST));
}

// It pays for a tall product with a short K, on a card of slower memory. With fewer columns or a
// longer epilogue the SM is the limit, and with more columns the latency of the loads.
int launched_blocks(const cb_context *card, const product_size *size, const matmul_plan *plan) {
    const bool only_stores = size->menu == EVERY_TILE && size->store == ROUNDED_BY_TMA &&
                             !size->reads_output && !size->is_smooth && size->matrices <= 1,
               is_bound_by_dram = has_smaller_l2(card) && only_stores &&
                                  size->k <= 2 * HALF_K_TILE && size->b.extent > 2 * STRIP &&
                                  size->b.extent <= 16 * STRIP;
    if (!is_bound_by_dram)
        return plan->blocks;
    const tile_grid_size grid = grid_of(size, plan);
    const int clusters = resident_clusters(card, &grid),
              each = blocks_per_sm(card, ceil_div(grid.jobs, clusters));
    return each > 1 ? each * clusters * grid.cluster : plan->blocks;
}

typedef struct listing {
    const cb_context *context;
    const product_size *size;
    plan_visitor *visit;
    void *state;
} listing;

// Unsplit, and split so as to fill half of the SMs or all.
static void list_splits(const listing *to, matmul_plan plan) {
    enum { FEWEST_K_TILES = 4, LARGEST_LANDING = 64 << 10 };
    const tile_grid_size grid = grid_of(to->size, &plan);
    const int halves = parts_of_k(&plan);
    const int64_t most =
        may_split(to->size) * lesser(resident_clusters(to->context, &grid) / grid.jobs,
                                     grid.k_tiles / FEWEST_K_TILES / halves);
    const int64_t wanted[] = {1, most / 2, most};
    if (halves == 2 && (most == 0 || !can_halve_k(&plan) || plan.height > 2 * STRIP ||
                        landing_bytes(&plan) > LARGEST_LANDING))
        return;
    plan.splits = 0;
    for (size_t i = 0; i < (halves == 2 ? 1 : COUNT_OF(wanted)); i++) {
        const int parts = even_splits(grid.k_tiles, greater(wanted[i], 1) * halves);
        if (parts == parts_of_k(&plan) || parts % halves != 0)
            continue;
        plan.splits = parts / halves;
        const matmul_plan completed = complete_plan(to->context, to->size, plan);
        to->visit(to->state, &completed);
    }
}

// A cluster takes longer to start and moves in step, so it pays only where the L2 is the limit.
static bool may_pay_to_multicast(const product_size *size, const matmul_plan *plan) {
    return plan->height * plan->width >= 128 * (size->menu == SCALED_TILES ? SCALE_BLOCK : 176) ||
           lesser(size->a.alignment, size->b.alignment) < L2_LINE_BYTES;
}

static void list_widths(const listing *to, const tile_kind *kind, bool is_swapped) {
    const int64_t along_m = is_swapped ? to->size->b.extent : to->size->a.extent,
                  along_n = is_swapped ? to->size->a.extent : to->size->b.extent;
    if (along_m <= kind->height - STRIP)
        return; // a lower tile covers it
    for (int width = WIDTH_STEP; width <= kind->widest; width += WIDTH_STEP) {
        const int64_t across = ceil_div(along_n, width), down = ceil_div(along_m, kind->height);
        const bool narrower_will_do = across * (width - WIDTH_STEP) >= along_n;
        const bool wider_fills_the_card =
            across > 1 && 2 * width <= kind->widest &&
            across * down * matrices_of(to->size) > 2 * to->context->sm_count;
        matmul_plan plan = {
            .splits = 1, .height = kind->height, .width = width, .is_swapped = is_swapped};
        const bool has_few_widths = to->size->menu != EVERY_TILE && !is_swapped;
        if (!is_on_menu(to->size->menu, &plan) ||
            (!has_few_widths && (narrower_will_do || wider_fills_the_card)))
            continue;
        for (plan.pairing = UNPAIRED; plan.pairing <= HALVES_OF_K; plan.pairing++) {
            const int64_t sharers = (plan.pairing == MULTICAST_A) == is_swapped ? down : across;
            if (plan.pairing == UNPAIRED || plan.pairing == HALVES_OF_K ||
                (sharers > 1 && may_pay_to_multicast(to->size, &plan)))
                list_splits(to, plan);
        }
    }
}

// Unsplit, and split so as to give each SM these numbers of blocks.
static void list_fillings(const listing *to, matmul_plan plan, int64_t tiles, int64_t k_tiles) {
    static const int BLOCKS_PER_SM[] = {0, 1, 2, 3, 6, 12};
    for (size_t i = 0; i < COUNT_OF(BLOCKS_PER_SM); i++) {
        const int splits = even_splits(k_tiles, may_split(to->size) * BLOCKS_PER_SM[i] *
                                                    to->context->sm_count / tiles);
        const int64_t partial_bytes =
            splits * tiles * plan.height * plan.width * (int64_t)sizeof(float);
        if (splits == plan.splits ||
            (splits > 1 && partial_bytes > (int64_t)WORKSPACE_PER_SM * to->context->sm_count))
            continue;
        plan.splits = splits;
        to->visit(to->state, &plan);
    }
}

static void list_direct(const listing *to) {
    list_fillings(to, (matmul_plan){.path = DIRECT_PATH},
                  ceil_div(to->size->a.extent, DIRECT_TILE) *
                      ceil_div(to->size->b.extent, DIRECT_TILE),
                  ceil_div(to->size->k, DIRECT_TILE_K));
}

// From NVIDIA's data sheets. The GeForce cards have half the rate of their siblings, and the
// newer large cards are taken for an A100.
int product_rate_of(int arch) {
    return arch == TURING ? 512 : arch == AMPERE || (arch >= HOPPER && arch < 120) ? 1024 : 256;
}

static void list_warp_tiles(const listing *to) {
    const cb_context *card = to->context;
    const size_t kinds =
        COUNT_OF(WARP_TILE_KINDS) - to->size->a.is_gathered; // conv/final/ampere.cu
    for (size_t i = 0; i < kinds; i++) {
        const matmul_plan plan = {
            .path = MMA_SYNC_PATH,
            .height = WARP_TILE_KINDS[i].height,
            .width = WARP_TILE_KINDS[i].width,
            .product_rate = product_rate_of(card->arch),
            .stages = warp_stages(card, WARP_TILE_KINDS[i].height, WARP_TILE_KINDS[i].width)};
        if (plan.stages * (plan.height + plan.width) * K_TILE_BYTES <= (int)card->shared_limit)
            list_fillings(to, plan,
                          ceil_div(to->size->a.extent, plan.height) *
                              ceil_div(to->size->b.extent, plan.width),
                          ceil_div(to->size->k, HALF_K_TILE));
    }
}

void for_each_plan(const cb_context *context, const product_size *size, plan_visitor *visit,
                   void *state) {
    const listing to = {context, size, visit, state};
    if (size->has_direct_kernel)
        list_direct(&to);
    if (size->is_direct_only)
        return;
    if (context->arch != HOPPER || size->menu == NO_WGMMA_TILE) {
        list_warp_tiles(&to);
        return;
    }
    for (const tile_kind *kind = TILE_KINDS; kind < TILE_KINDS + COUNT_OF(TILE_KINDS); kind++) {
        list_widths(&to, kind, true);
        // Beyond these sizes it wins nothing, where it has the choice.
        if (size->a.extent <= STRIP || size->b.extent <= 16 * STRIP || size->menu != EVERY_TILE)
            list_widths(&to, kind, false);
    }
}
