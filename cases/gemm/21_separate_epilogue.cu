// Parent:  12_warp_specialised, which has no bias and no ReLU.
// Change:  they follow as kernels of their own, as a framework would run them. To round only once,
//          the sums stay in fp32 until the last.
// Verdict: exact, in three launches, and each output crosses the memory bus five times.
#include "gemm/tile_loop.cuh"

static __global__ void __launch_bounds__(THREADS, 1)
    product_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps, float2 *values) {
    warpgroup_sums sums;
    if (multiply_tile(sums, maps, 0, gemm.k))
        for_each_pair(sums, [&](int row, int column, float left, float right) {
            values[(row * gemm.n + column) / 2] = {left, right};
        });
}

static __global__ void bias_kernel(float4 *values, const uint2 *bias, unsigned quads_across) {
    const unsigned quad = first_item();
    const float4 sums = values[quad];
    const uint2 pairs = bias[quad % quads_across];
    values[quad] = {sums.x + left_of(pairs.x), sums.y + right_of(pairs.x),
                    sums.z + left_of(pairs.y), sums.w + right_of(pairs.y)};
}

static __global__ void relu_kernel(const float4 *values, uint2 *out) {
    const float4 quad = values[first_item()];
    out[first_item()] = {larger_pair(round_pair(quad.x, quad.y), 0),
                         larger_pair(round_pair(quad.z, quad.w), 0)};
}

static cb_status run_chain(cb_context *context, const cb_gemm_args *args, void *values) {
    constexpr int QUADS_A_BLOCK = 256;
    const launch_sizes elementwise = {dim3(args->m * args->n / 4 / QUADS_A_BLOCK), QUADS_A_BLOCK};
    factor_maps maps;
    TRY(make_factor_maps(&maps, args, TILE_N));
    TRY(launch(context, product_kernel,
               {tile_grid(args, TILE_M, TILE_N), THREADS, sizeof(shared_layout)}, plain(args), maps,
               values));
    TRY(launch(context, bias_kernel, elementwise, values, args->bias, args->n / 4));
    return launch(context, relu_kernel, elementwise, values, args->c);
}

static cb_status separate_epilogue(cb_context *context, const cb_gemm_args *args) {
    void *values = nullptr;
    TRY(scratch_take(context, args->m * args->n * sizeof(float), &values));
    const cb_status status = run_chain(context, args, values);
    scratch_release(context, values);
    return status;
}

ATTEMPT(separate_epilogue, .title = "bias and ReLU as separate kernels", .parent = 12,
        .needs = HOPPER, .accepts = with_epilogue<TILE_M, TILE_N, TILE_K>,
        .exercise = "m=128 n=512 k=128 bias=1 act=relu",
        .showcase = "m=8192 n=3072 k=768 bias=1 act=relu")
