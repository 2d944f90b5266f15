// Parent:  12_warp_specialised, whose TMA needs rows to start on 16 bytes. An odd K breaks that.
// Change:  A and B are first copied to a pitch that does. The copy is quadratic work, and the
//          product cubic. TMA supplies the zeros beyond K, so the copy need not.
// Verdict: the speed of the aligned shape, less one pass over the factors.
#include "common/copy_rows.h"
#include "gemm/tile_loop.cuh"

static __global__ void __launch_bounds__(THREADS, 1)
    repack_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
    warpgroup_sums sums;
    if (multiply_tile(sums, maps, 0, gemm.k))
        store_sums(gemm, tile_row(), tile_column(), sums);
}

static cb_status copy_and_multiply(cb_context *context, const cb_gemm_args *args, bf16 *a,
                                   int64_t pitch) {
    bf16 *b = a + args->m * pitch;
    factor_maps maps;
    TRY(copy_rows(context, {args->a, a, args->m, args->k, args->k, pitch},
                  {args->b, b, args->n, args->k, args->k, pitch}));
    TRY(make_tensor_map(&maps.a, {a, sizeof(bf16), args->m, args->k, pitch}, TILE_M));
    TRY(make_tensor_map(&maps.b, {b, sizeof(bf16), args->n, args->k, pitch}, TILE_N));
    return launch(context, repack_kernel,
                  {tile_grid(args, TILE_M, TILE_N), THREADS, sizeof(shared_layout)}, plain(args),
                  maps);
}

static cb_status repack(cb_context *context, const cb_gemm_args *args) {
    const int64_t pitch = round_up(args->k, TILE_K); // a tile's row is then one line of the L2
    void *scratch = nullptr;
    TRY(scratch_take(context, (args->m + args->n) * pitch * sizeof(bf16), &scratch));
    const cb_status status = copy_and_multiply(context, args, static_cast<bf16 *>(scratch), pitch);
    scratch_release(context, scratch);
    return status;
}

ATTEMPT(repack, .title = "repacking an odd pitch", .parent = 12, .needs = HOPPER,
        .accepts = multiples_of<TILE_M, TILE_N, 1>, .exercise = "m=128 n=256 k=131",
        .showcase = "m=4096 n=4096 k=4097")
