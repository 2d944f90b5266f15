// Parent:  35_short_accumulator, which leaves a whole sum to the tensor cores' 14 bits.
// Change:  they add only 128 of K, from zero, and the fp32 units add those parts. The parts need
//          registers of their own, so a K tile goes in two halves, after setmaxnreg.
// Verdict: exact while each part fits in 14 bits, and the error no longer grows with K.
#include "gemm/e4m3_tile.cuh"

constexpr int HALF_N = TILE_N / 2, PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232;

DEVICE_FUNCTION void consume(shared_layout &shared, const plain_gemm &gemm) {
    warpgroup_sums sums = {};
    ring_place place = {};
#pragma unroll 1
    for (int k_tile = 0; k_tile < gemm.k / E4M3_TILE_K; k_tile++, advance(place, STAGES)) {
        mbarrier_wait(&shared.full[place.stage], place.parity);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float part[HALF_N / 2]; // the first product overwrites them
            start_e4m3(part, shared.ring[place.stage], half * HALF_N, false);
            wgmma_finish(part);
            if (half == 1)
                release(shared, place.stage);
#pragma unroll
            for (int i = 0; i < HALF_N / 2; i++)
                sums[half * HALF_N / 2 + i] += part[i];
        }
    }
    store_sums(gemm, tile_row(), tile_column(), sums);
}

static __global__ void __launch_bounds__(THREADS, 1)
    promotion_kernel(plain_gemm gemm, const __grid_constant__ factor_maps maps) {
    shared_layout &shared = new_ring();
    if (threadIdx.x >= WARPGROUP) {
        grow_registers<CONSUMER_REGISTERS>();
        consume(shared, gemm);
    } else {
        shrink_registers<PRODUCER_REGISTERS>();
        produce(shared, maps, gemm.k / E4M3_TILE_K);
    }
}

static cb_status promotion(cb_context *context, const cb_gemm_args *args) {
    return launch_e4m3(context, promotion_kernel, args);
}

ATTEMPT(promotion, .title = "fp8, promoted to fp32", .parent = 35, .needs = HOPPER,
        .accepts = in_e4m3<CB_NO_SCALES>, .exercise = "m=128 n=256 k=1024 in=e4m3",
        .showcase = "m=4096 n=4096 k=4096 in=e4m3")
