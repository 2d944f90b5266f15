// Parent:  29_eight_warps, which has no bias and no ReLU.
// Change:  a second kernel applies both. To round only once, the sums reach it in fp32.
// Verdict: exact, in two launches, and each output costs 10 bytes of traffic.
#include "gemm/eight_warps.cuh"

constexpr int QUADS_A_BLOCK = 256;

static __global__ void __launch_bounds__(THREADS) product_kernel(plain_gemm gemm, float2 *values) {
    warp_sums sums = {};
    multiply_range(sums, gemm, 0, gemm.k);
    for_each_pair(sums, [&](int row, int column, float left, float right) {
        values[(row * gemm.n + column) / 2] = {left, right};
    });
}

DEVICE_FUNCTION uint32_t finish_pair(float left, float right, uint32_t biases) {
    return larger_pair(round_pair(left + left_of(biases), right + right_of(biases)), 0);
}

static __global__ void finish_kernel(const float4 *values, const uint2 *bias, unsigned quads_across,
                                     uint2 *out) {
    const unsigned quad = first_item();
    const float4 sums = values[quad];
    const uint2 biases = bias[quad % quads_across];
    out[quad] = {finish_pair(sums.x, sums.y, biases.x), finish_pair(sums.z, sums.w, biases.y)};
}

static cb_status warps_then_bias(cb_context *context, const cb_gemm_args *args) {
    const int64_t quads = args->m * args->n / 4;
    void *values = nullptr;
    TRY(scratch_take(context, quads * sizeof(float4), &values));
    cb_status status =
        launch(context, product_kernel, {tile_grid(args, TILE, TILE), THREADS, RING_BYTES},
               plain(args), values);
    if (status == CB_SUCCESS)
        status = launch(context, finish_kernel, {dim3(quads / QUADS_A_BLOCK), QUADS_A_BLOCK},
                        values, args->bias, args->n / 4, args->c);
    scratch_release(context, values);
    return status;
}

ATTEMPT(warps_then_bias, .title = "mma.sync, then bias and ReLU", .parent = 29, .needs = AMPERE,
        .accepts = with_epilogue<TILE, TILE, TILE_K>,
        .exercise = "m=256 n=384 k=128 bias=1 act=relu",
        .showcase = "m=8192 n=3072 k=768 bias=1 act=relu")
