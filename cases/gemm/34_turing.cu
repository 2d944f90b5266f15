// Parent:  29_eight_warps, which needs three things that sm_75 lacks: bf16, cp.async and 96 KiB.
// Change:  all three. The factors are fp16, each mma is half as deep, and the next K tile waits in
//          registers, on its way to the other of two stages.
// Verdict: exact, on the tensor cores of every card from sm_75 up.
#include "common/study/product_inputs.h"
#include "gemm/eight_warps.cuh"

#include <cuda_fp16.h>

// A thread's share of a K tile. Only mma and the rounding care what the 16 bits mean.
struct held_chunks {
    uint4 a[PASSES], b[PASSES];
};

DEVICE_FUNCTION held_chunks fetch(const plain_gemm &gemm, int k_tile) {
    const int k = k_tile * TILE_K + threadIdx.x % ROW_CHUNKS * CHUNK;
    held_chunks held;
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int row = pass * ROWS_AT_ONCE + threadIdx.x / ROW_CHUNKS;
        held.a[pass] =
            *reinterpret_cast<const uint4 *>(&gemm.a[(blockIdx.y * TILE + row) * gemm.k + k]);
        held.b[pass] =
            *reinterpret_cast<const uint4 *>(&gemm.b[(blockIdx.x * TILE + row) * gemm.k + k]);
    }
    return held;
}

DEVICE_FUNCTION void put(tile_pair &to, const held_chunks &held) {
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int row = pass * ROWS_AT_ONCE + threadIdx.x / ROW_CHUNKS;
        *chunk_at(to.a, row, threadIdx.x % ROW_CHUNKS) = held.a[pass];
        *chunk_at(to.b, row, threadIdx.x % ROW_CHUNKS) = held.b[pass];
    }
}

// The fragments of one m16n8k16 are those of two m16n8k8, side by side along K.
DEVICE_FUNCTION void mma_in_halves(float (&sums)[4], const uint32_t (&a)[4], uint32_t b_low,
                                   uint32_t b_high) {
    mma_16x8x8(sums, a[0], a[1], b_low);
    mma_16x8x8(sums, a[2], a[3], b_high);
}

static __global__ void __launch_bounds__(THREADS, 1) turing_kernel(plain_gemm gemm) {
    auto &stages = dynamic_shared<tile_pair[2]>();
    const int last = gemm.k / TILE_K - 1;
    put(stages[0], fetch(gemm, 0));
    warp_sums sums = {};
    for (int k_tile = 0; k_tile <= last; k_tile++) {
        // The last turn fetches its own tile again, which saves a branch.
        const held_chunks next = fetch(gemm, min(k_tile + 1, last));
        __syncthreads(); // this stage is written, and everyone has read the other
        multiply_tiles(sums, stages[k_tile % 2], mma_in_halves);
        put(stages[(k_tile + 1) % 2], next);
    }
    for_each_pair(sums, [&](int row, int column, float left, float right) {
        reinterpret_cast<__half2 *>(gemm.c)[(row * gemm.n + column) / 2] =
            __floats2half2_rn(left, right);
    });
}

static cb_status turing(cb_context *context, const cb_gemm_args *args) {
    return launch(context, turing_kernel,
                  {tile_grid(args, TILE, TILE), THREADS, 2 * sizeof(tile_pair)}, plain(args));
}

static cb_status in_f16(const shape *of) {
    shape bare = *of;
    bare.value[GEMM_IN] = 0;
    TRY((multiples_of<TILE, TILE, TILE_K>(&bare)));
    return input_type_for(of->value[GEMM_IN]) == CB_F16 ? CB_SUCCESS
                                                        : refuse(CB_UNSUPPORTED, "needs in=f16");
}

ATTEMPT(turing, .title = "tensor cores on sm_75", .parent = 29, .accepts = in_f16,
        .exercise = "m=256 n=128 k=320 in=f16", .showcase = "m=4096 n=4096 k=4096 in=f16")
