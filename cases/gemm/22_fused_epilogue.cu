// Parent:  21_separate_epilogue, which spends longer moving sums than making them.
// Change:  bias and ReLU are applied while the sums are still in registers.
// Verdict: one launch, and each output crosses the memory bus once, as bf16.
#include "gemm/tile_loop.cuh"

static __global__ void __launch_bounds__(THREADS, 1)
    fused_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps, const uint32_t *bias) {
    // A load between the stores would have to wait for each: the compiler cannot tell bias from C.
    __shared__ uint32_t biases[TILE_N / 2];
    if (threadIdx.x < TILE_N / 2)
        biases[threadIdx.x] = bias[tile_column() / 2 + threadIdx.x];
    warpgroup_sums sums;
    if (multiply_tile(sums, maps, 0, gemm.k)) // its barrier publishes the biases too
        for_each_pair(sums, [&](int row, int column, float left, float right) {
            const uint32_t pair = biases[(column - tile_column()) / 2];
            reinterpret_cast<uint32_t *>(gemm.c)[(row * gemm.n + column) / 2] =
                larger_pair(round_pair(left + left_of(pair), right + right_of(pair)), 0);
        });
}

static cb_status fused_epilogue(cb_context *context, const cb_gemm_args *args) {
    factor_maps maps;
    TRY(make_factor_maps(&maps, args, TILE_N));
    return launch(context, fused_kernel,
                  {tile_grid(args, TILE_M, TILE_N), THREADS, sizeof(shared_layout)}, plain(args),
                  maps, args->bias);
}

ATTEMPT(fused_epilogue, .title = "bias and ReLU fused", .parent = 21, .needs = HOPPER,
        .accepts = with_epilogue<TILE_M, TILE_N, TILE_K>,
        .exercise = "m=128 n=512 k=128 bias=1 act=relu",
        .showcase = "m=8192 n=3072 k=768 bias=1 act=relu")
