// The Hopper path: two matrices feed the engine, each in either layout.
#pragma once

#include "common/matmul/run.cuh"
#include "gemm/final/paths.cuh"

// HAS_PANELS if either operand is not K-major.
template <bool HAS_PANELS, int K_TILE = HALF_K_TILE>
struct matrix_source : operand_maps {};

// TMA's coordinates of a job's K tile 0, and how they move with each K tile.
struct matrix_origin {
    int row, column, row_step, column_step;
    bool is_k_major;
};

template <bool HAS_PANELS, int K_TILE>
DEVICE_FUNCTION matrix_origin origin_of(const matrix_source<HAS_PANELS, K_TILE> & /*source*/,
                                        const row_span &span, bool is_k_major) {
    if (!HAS_PANELS || is_k_major)
        return {.row = span.first, .column_step = K_TILE, .is_k_major = true};
    return {.column = span.first, .row_step = K_TILE};
}

// A K-major tile is one box. Any other is a box for each panel, of which the last may be narrow.
template <bool HAS_PANELS, int K_TILE>
DEVICE_FUNCTION void load_tile(const matrix_source<HAS_PANELS, K_TILE> &source,
                               const matrix_origin &origin, int k_tile, const load_target &to) {
    constexpr int PANEL_BYTES = sizeof(panel);
    int column = origin.column + k_tile * origin.column_step, offset = 0;
#pragma unroll 1
    do {
        const int is_narrow = origin.is_k_major ? to.is_narrow : offset + PANEL_BYTES > to.bytes;
        tma_load_for(to.receivers, to.tile + offset, &source.by_size[is_narrow],
                     origin.row + k_tile * origin.row_step, column, to.full, to.policy);
        column += STRIP;
        offset += PANEL_BYTES;
    } while (!origin.is_k_major && offset < to.bytes);
}

static inline cb_status map_factor(operand_maps *maps, const factor &of, int64_t k, int64_t layers,
                                   const axis_tiles &tiles, int row_bytes = K_TILE_BYTES) {
    const int64_t more_rows = (layers - 1) * (of.stride / of.pitch);
    if (of.is_k_major)
        return make_operand_maps(maps, tiles, [&](CUtensorMap *map, int box_rows) {
            return make_narrow_map(map, {of.data, sizeof(bf16), of.extent + more_rows, k, of.pitch},
                                   box_rows, row_bytes / (int)sizeof(bf16));
        });
    const tma_matrix matrix = {of.data, sizeof(bf16), k + more_rows, of.extent, of.pitch};
    TRY(make_tensor_map(&maps->by_size[0], matrix, HALF_K_TILE));
    return make_narrow_map(&maps->by_size[1], matrix, HALF_K_TILE, (tiles.wide - 1) % STRIP + 1);
}

static inline stacking stacking_of(const product &job) {
    return {{(int)(job.a.stride / job.a.pitch), (int)(job.b.stride / job.b.pitch)},
            (int)(job.c_stride / job.c.pitch),
            job.group_tiles};
}

template <cb_type TYPE, bool M_K_MAJOR, bool N_K_MAJOR>
cb_status multiply_matrices(cb_context *context, const product &job, const matmul_plan &plan) {
    const product_size size = size_of(context, job);
    TRY(check_plan(&size, &plan));
    const tile_grid_size grid = grid_of(&size, &plan);
    matrix_source<!M_K_MAJOR || !N_K_MAJOR> a = {}, b = {};
    TRY(map_factor(&a, job.a, job.k, job.layers, grid.a, loaded_row_bytes(&size)));
    TRY(map_factor(&b, job.b, job.k, job.layers, grid.b, loaded_row_bytes(&size)));
    return run_matmul<format<TYPE>, M_K_MAJOR, N_K_MAJOR>(
        context, a, b, size, plan, job.c, stacking_of(job),
        {first_lines_of(job.a.data, job.a.pitch, size.a, size.k),
         first_lines_of(job.b.data, job.b.pitch, size.b, size.k)});
}
