// The Hopper kernels for e4m3.
#include "gemm/final/matrix_source.cuh"

cb_status multiply_scaled_tiles(cb_context *context, const product &job, const matmul_plan &plan) {
    using fp8 = format<CB_E4M3>;
    const product_size size = size_of(context, job);
    TRY(check_plan(&size, &plan));
    const tile_grid_size grid = grid_of(&size, &plan);
    matrix_source<false, fp8::K_TILE> sources[2] = {};
    for (int i = 0; i < 2; i++) {
        const factor &of = i ? job.b : job.a;
        TRY(make_operand_maps(
            &sources[i], i ? grid.b : grid.a, [&](CUtensorMap *map, int box_rows) {
                return make_tensor_map(map, {of.data, 1, of.extent, job.k, 2 * of.pitch}, box_rows);
            }));
    }
    return run_matmul<fp8, true, true, SCALED_TILES>(
        context, sources[0], sources[1], size, plan, job.c, {},
        {first_lines_of(job.a.data, job.a.pitch, size.a, size.k),
         first_lines_of(job.b.data, job.b.pitch, size.b, size.k)},
        {job.a.scales, job.b.scales, job.scaling, grid.k_tiles});
}
