// Parent:  12_warp_specialised, which leaves most SMs idle when C has few tiles, however long K is.
// Change:  K is split among enough blocks to fill the card, and a second kernel adds their parts.
//          To halve that traffic, the parts travel as bf16.
// Verdict: wrong. Each part is rounded before the sum is, so parts that cancel lose their low bits.
#include "gemm/tile_loop.cuh"

// Part z of K leaves its sums in parts[z][row][column].
static __global__ void __launch_bounds__(THREADS, 1)
    rounded_parts_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps, int part_k,
                         uint32_t *parts) {
    warpgroup_sums sums;
    const int begin = blockIdx.z * part_k;
    if (multiply_tile(sums, maps, begin, min(begin + part_k, gemm.k)))
        for_each_pair(sums, [&](int row, int column, float left, float right) {
            parts[((blockIdx.z * gemm.m + row) * gemm.n + column) / 2] = round_pair(left, right);
        });
}

// Always in the same order, so that every run gives the same bits.
static __global__ void add_parts_kernel(plain_gemm gemm, int splits, const uint32_t *parts) {
    const int pairs = gemm.m * gemm.n / 2, pair = first_item();
    float left = 0, right = 0;
#pragma unroll 8
    for (int split = 0; split < splits; split++) {
        const uint32_t part = parts[split * pairs + pair];
        left += left_of(part);
        right += right_of(part);
    }
    reinterpret_cast<uint32_t *>(gemm.c)[pair] = round_pair(left, right);
}

static cb_status rounded_parts(cb_context *context, const cb_gemm_args *args) {
    constexpr int ADDING_THREADS = 256;
    dim3 grid = tile_grid(args, TILE_M, TILE_N);
    const int64_t wanted = greater(1, context->sm_count / (grid.x * grid.y));
    const int64_t part_k = round_up(ceil_div(args->k, wanted), TILE_K),
                  pairs = args->m * args->n / 2;
    grid.z = ceil_div(args->k, part_k);

    factor_maps maps;
    void *parts = nullptr;
    TRY(make_factor_maps(&maps, args, TILE_N));
    TRY(scratch_take(context, grid.z * pairs * sizeof(uint32_t), &parts));
    cb_status status = launch(context, rounded_parts_kernel, {grid, THREADS, sizeof(shared_layout)},
                              plain(args), maps, part_k, parts);
    if (status == CB_SUCCESS)
        status = launch(context, add_parts_kernel, {dim3(pairs / ADDING_THREADS), ADDING_THREADS},
                        plain(args), grid.z, parts);
    scratch_release(context, parts);
    return status;
}

ATTEMPT(rounded_parts, .title = "split K, with parts in bf16", .parent = 12, .needs = HOPPER,
        .accepts = multiples_of<TILE_M, TILE_N, TILE_K>, .expect = WRONG,
        .witness = {"m=128 n=256 k=512", ON_MODEL | ON_GPU})
