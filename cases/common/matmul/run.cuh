// From a plan to a launch of the Hopper kernel.
#pragma once

#include "common/matmul/kernel.cuh"
#include "common/matmul/partial_sums.cuh"

// An operand that one tile of the other covers is read once, and should not push that out of the
// L2.
static inline stage_part stage_part_of(const operand_size &of, const operand_size &other,
                                       int offset, bool is_multicast, int loaded_waves) {
    return {.policy = other.extent <= STRIP && of.extent > STRIP ? EVICT_FIRST : EVICT_NORMAL,
            .offset = offset,
            .row_mask = of.is_k_major ? 0 : STRIP - 1,
            .is_multicast = is_multicast,
            .loaded_waves = loaded_waves};
}

static inline ring_plan ring_of(const product_size &size, const matmul_plan &plan,
                                const tile_grid_size &grid) {
    const int m_bytes = (plan.is_swapped ? grid.b : grid.a).stage_rows * K_TILE_BYTES;
    const auto loaded_waves = [&](bool of_a) {
        return is_resident(&size, &plan, &grid, of_a) ? plan.stages : INT32_MAX;
    };
    return {.stages = plan.stages,
            .loaders = plan.loaders,
            .stage_bytes = stage_bytes(&grid),
            .row_bytes = loaded_row_bytes(&size),
            .is_shared = plan.pairing == MULTICAST_A || plan.pairing == MULTICAST_B,
            .operands = {stage_part_of(size.a, size.b, plan.is_swapped ? m_bytes : 0,
                                       plan.pairing == MULTICAST_A, loaded_waves(true)),
                         stage_part_of(size.b, size.a, plan.is_swapped ? 0 : m_bytes,
                                       plan.pairing == MULTICAST_B, loaded_waves(false))}};
}

// Shared memory holds the barriers, the ring, the staging buffers and the landing, in that order.
static inline matmul_parameters parameters_of(const product_size &size, const matmul_plan &plan,
                                              const epilogue &to, cb_type rounded,
                                              const stacking &stack) {
    const tile_kind &kind = *kind_of(&plan);
    const tile_grid_size grid = grid_of(&size, &plan);
    const store_path path = store_path_for(to, rounded);
    const bool by_tma = path == ROUNDED_BY_TMA || path == SUMS_BY_TMA || path == ADDED_BY_TMA;
    const bool is_held = path <= ROUNDED_BY_THREADS && !is_smooth(to.activation) && to.beta == 0;
    const int strips = plan.height / STRIP / kind.warpgroups, k_tiles = grid.k_tiles_per_block;
    const int chunks =
        strips *
        (int)ceil_div(plan.width, path <= ROUNDED_BY_THREADS ? ROUNDED_WIDTH : STAGED_WIDTH);
    const int interval =
        (int)greater(1, (k_tiles - 1) / lesser(chunks, strips * kind.held_width / ROUNDED_WIDTH));
    const int staging_offset = (int)greater(plan.stages * stage_bytes(&grid),
                                            kind.warpgroups * chunks * STAGING_BYTES),
              staging_bytes = plan.staging_buffers * STAGING_BYTES;
    const bool ends_inside_boxes =
        stack.group_tiles || (size.matrices > 1 && size.a.extent % WIDTH_STEP != 0);
    schedule jobs = schedule_of(grid, plan);
    stack_layers(&jobs, size, stack);
    return {.jobs = jobs,
            .ring = ring_of(size, plan, grid),
            .is_swapped = plan.is_swapped,
            .ends_straight =
                plan.is_swapped && path == ROUNDED_BY_TMA && is_held && !ends_inside_boxes,
            .last_tile_bytes = chunks * STAGING_BYTES,
            .landing_offset = staging_offset + kind.warpgroups * staging_bytes,
            .landing_bytes = landing_bytes(&plan) / ((kind.warpgroups + 1) / 2),
            .send_interval = interval,
            .send_stagger = (int)ceil_div(interval - 1, kind.warpgroups),
            .first_break = to.beta != 0 ? (k_tiles + 1) / 2 : INT32_MAX,
            .turn_tiles = plan.turn_tiles > 0 ? plan.turn_tiles : INT32_MAX,
            .turns_always = plan.turns_always,
            .to = {.out = to,
                   .path = path,
                   .is_bare = is_bare(to),
                   .is_held = is_held,
                   .map_columns = by_tma ? (int)(plan.splits * to.columns) : 0,
                   .layer_rows = stack.output_rows,
                   .box_row_mask = ends_inside_boxes ? WIDTH_STEP - 1 : 0,
                   .staging_offset = staging_offset,
                   .staging_bytes = staging_bytes}};
}

// The sources' maps are for grid_of(size, plan), and check_plan() has passed.
template <typename Format, bool M_K_MAJOR, bool N_K_MAJOR, tile_menu MENU = EVERY_TILE, typename A,
          typename B>
static cb_status run_matmul(cb_context *context, const A &a, const B &b, const product_size &size,
                            matmul_plan plan, const epilogue &out, const stacking &stack = {},
                            const first_lines (&lines)[2] = {}, const factor_scales &scales = {}) {
    const tile_kind &kind = *kind_of(&plan);
    plan.blocks = launched_blocks(context, &size, &plan);
    return with_splits(context, out, plan.splits, [&](const epilogue &to) {
        matmul_parameters given = parameters_of(size, plan, to, Format::ROUNDED, stack);
        given.scales = scales;
        // Only then does every block start at the front of K, and need every row at once.
        if (given.jobs.jobs == given.jobs.clusters &&
            given.jobs.k_tiles_per_block == given.jobs.k_tiles && size.matrices <= 1)
            memcpy(given.lines, lines, sizeof lines);
        matmul_maps<A, B> maps = {a, b};
        for (int i = 0; i < 2 && given.to.map_columns > 0; i++)
            TRY(make_tensor_map(&maps.out.by_size[i],
                                {to.out, element_bytes(to),
                                 to.rows + (matrices_of(&size) - 1) * stack.output_rows,
                                 given.to.map_columns, to.pitch},
                                WARP_ROWS >> i));
        const launch_sizes sizes = {
            .grid = plan.blocks,
            .block = (1 + kind.warpgroups) * WARPGROUP,
            .shared_bytes = (size_t)(BARRIER_BYTES + given.landing_offset + landing_bytes(&plan)),
            .cluster = 1U << given.jobs.cluster_shift,
            .starts_early = MENU != GROUPED_TILES}; // which reads its table at once
        return launch(context, kernel_for<Format, M_K_MAJOR, N_K_MAJOR, MENU, A, B>(kind), sizes,
                      given, maps);
    });
}
