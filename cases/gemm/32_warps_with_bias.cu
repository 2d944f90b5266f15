// Parent:  31_warps_then_bias, which writes every sum to memory and reads it back.
// Change:  bias and ReLU are applied while the sums are still in registers.
// Verdict: exact, in one launch, and each output costs 2 bytes of traffic.
#include "gemm/eight_warps.cuh"

// Without __restrict__, a store to C might change a bias, and each would be loaded eight times.
static __global__ void __launch_bounds__(THREADS)
    fused_kernel(plain_gemm gemm, const uint32_t *__restrict__ bias) {
    warp_sums sums = {};
    multiply_range(sums, gemm, 0, gemm.k);
    for_each_pair(sums, [&](int row, int column, float left, float right) {
        const uint32_t biases = bias[column / 2];
        reinterpret_cast<uint32_t *>(gemm.c)[(row * gemm.n + column) / 2] =
            larger_pair(round_pair(left + left_of(biases), right + right_of(biases)), 0);
    });
}

static cb_status warps_with_bias(cb_context *context, const cb_gemm_args *args) {
    return launch(context, fused_kernel, {tile_grid(args, TILE, TILE), THREADS, RING_BYTES},
                  plain(args), args->bias);
}

ATTEMPT(warps_with_bias, .title = "mma.sync, with bias and ReLU fused", .parent = 31,
        .needs = AMPERE, .accepts = with_epilogue<TILE, TILE, TILE_K>,
        .exercise = "m=256 n=384 k=128 bias=1 act=relu",
        .showcase = "m=8192 n=3072 k=768 bias=1 act=relu")
