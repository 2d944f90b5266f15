// Parent:  29_eight_warps, which leaves most SMs idle when C has few tiles.
// Change:  K is split among blocks, as 18_split_k does on Hopper, and a second kernel adds them up.
// Verdict: exact and repeatable, with work for nearly every SM.
#include "gemm/eight_warps.cuh"

constexpr int QUADS_A_BLOCK = 256;

// Part z of K leaves its sums in parts[z][row][column].
static __global__ void __launch_bounds__(THREADS)
    split_k_kernel(plain_gemm gemm, int part_k, float2 *parts) {
    warp_sums sums = {};
    const int begin = blockIdx.z * part_k;
    multiply_range(sums, gemm, begin, min(begin + part_k, gemm.k));
    for_each_pair(sums, [&](int row, int column, float left, float right) {
        parts[((blockIdx.z * gemm.m + row) * gemm.n + column) / 2] = {left, right};
    });
}

// Always in the same order, so that every run gives the same bits.
static __global__ void add_parts_kernel(const float4 *parts, int splits, uint2 *out) {
    float4 total = {};
#pragma unroll 4
    for (int split = 0; split < splits; split++) {
        const float4 part = parts[split * item_step() + first_item()];
        total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
    }
    out[first_item()] = {round_pair(total.x, total.y), round_pair(total.z, total.w)};
}

static cb_status warps_split_k(cb_context *context, const cb_gemm_args *args) {
    dim3 grid = tile_grid(args, TILE, TILE);
    const int64_t wanted = greater(1, context->sm_count / (grid.x * grid.y)); // one wave at most
    const int64_t part_k = round_up(ceil_div(args->k, wanted), TILE_K);
    grid.z = ceil_div(args->k, part_k);

    const int64_t quads = args->m * args->n / 4;
    void *parts = nullptr;
    TRY(scratch_take(context, grid.z * quads * sizeof(float4), &parts));
    cb_status status =
        launch(context, split_k_kernel, {grid, THREADS, RING_BYTES}, plain(args), part_k, parts);
    if (status == CB_SUCCESS)
        status = launch(context, add_parts_kernel, {dim3(quads / QUADS_A_BLOCK), QUADS_A_BLOCK},
                        parts, grid.z, args->c);
    scratch_release(context, parts);
    return status;
}

ATTEMPT(warps_split_k, .title = "split K, with mma.sync", .parent = 29, .needs = AMPERE,
        .accepts = multiples_of<TILE, TILE, TILE_K>, .exercise = "m=128 n=128 k=1728",
        .showcase = "m=512 n=512 k=32768")
