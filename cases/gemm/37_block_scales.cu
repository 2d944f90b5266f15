// Parent:  36_promotion, whose factors must all fit e4m3's range as they are.
// Change:  each part is scaled as it is promoted. A has a scale for each row of a K tile, and B one
//          for each 128 rows of it.
// Verdict: exact on the same terms, with an FFMA in place of each FADD.
#include "gemm/e4m3_tile.cuh"

constexpr int HALF_N = TILE_N / 2, PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232;
static_assert(HALF_N == SCALE_BLOCK && E4M3_TILE_K == SCALE_BLOCK, "a part has one scale of B");

// a[row][k_tile] and b[column / 128][k_tile]
struct block_scales {
    const float *a, *b;
};

DEVICE_FUNCTION void consume(shared_layout &shared, const plain_gemm &gemm, block_scales scales) {
    const int k_tiles = gemm.k / E4M3_TILE_K;
    const int row = tile_row() + consumer_warp() * 16 + threadIdx.x % WARP / 4;
    const float *a = &scales.a[row * k_tiles], *b = &scales.b[tile_column() / HALF_N * k_tiles];
    // Those of this thread's two rows, and of the two halves. They are loaded a K tile ahead.
    const auto scales_at = [&](int k_tile) -> float4 {
        return {a[k_tile], a[8 * k_tiles + k_tile], b[k_tile], b[k_tiles + k_tile]};
    };
    float4 next = scales_at(0);
    warpgroup_sums sums = {};
    ring_place place = {};
#pragma unroll 1
    for (int k_tile = 0; k_tile < k_tiles; k_tile++, advance(place, STAGES)) {
        const float factors[2][2] = {{next.x * next.z, next.y * next.z},
                                     {next.x * next.w, next.y * next.w}};
        mbarrier_wait(&shared.full[place.stage], place.parity);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float part[HALF_N / 2]; // the first product overwrites them
            start_e4m3(part, shared.ring[place.stage], half * HALF_N, false);
            if (half == 1) // any earlier, and ptxas waits for them between two products
                next = scales_at(min(k_tile + 1, k_tiles - 1));
            wgmma_finish(part);
            if (half == 1)
                release(shared, place.stage);
#pragma unroll
            for (int i = 0; i < HALF_N / 2; i++) {
                float &sum = sums[half * HALF_N / 2 + i];
                sum = fmaf(factors[half][i / 2 % 2], part[i], sum);
            }
        }
    }
    store_sums(gemm, tile_row(), tile_column(), sums);
}

static __global__ void __launch_bounds__(THREADS, 1)
    scaled_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps, block_scales scales) {
    shared_layout &shared = new_ring();
    if (threadIdx.x >= WARPGROUP) {
        grow_registers<CONSUMER_REGISTERS>();
        consume(shared, gemm, scales);
    } else {
        shrink_registers<PRODUCER_REGISTERS>();
        produce(shared, maps, gemm.k / E4M3_TILE_K);
    }
}

static cb_status scaled(cb_context *context, const cb_gemm_args *args) {
    return launch_e4m3(context, scaled_kernel, args, block_scales{args->a_scales, args->b_scales});
}

ATTEMPT(scaled, .title = "fp8 with block scales", .parent = 36, .needs = HOPPER,
        .accepts = in_e4m3<CB_BLOCK_SCALES>, .exercise = "m=256 n=512 k=640 in=e4m3 scale=block",
        .showcase = "m=4096 n=4096 k=4096 in=e4m3 scale=block")
