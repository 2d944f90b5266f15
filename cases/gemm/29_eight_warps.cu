// Parent:  09_async_ring, of which a card with 99 KiB of shared memory holds one block: one warp
//          for each scheduler, whose tensor core idles whenever that warp copies or waits.
// Change:  eight warps share the same tile and the same ring of 96 KiB, each with 64 x 32 sums.
// Verdict: two warps for each scheduler, but half as many ldmatrix again. Slower on Hopper.
#include "common/swizzle.cuh"
#include "gemm/ladder.cuh"

#include <ptx/cp_async.cuh>
#include <ptx/mma.cuh>

constexpr int TILE = 128, TILE_K = 64, STAGES = 3, CHUNK = CHUNK_BYTES / sizeof(bf16);
constexpr int WARP_ROWS = 64, WARP_COLUMNS = 32, WARPS_ACROSS = TILE / WARP_COLUMNS;
constexpr int THREADS = TILE / WARP_ROWS * WARPS_ACROSS * WARP;

struct tile_pair {
    swizzled_tile<TILE> a, b;
};

using warp_sums = float[WARP_ROWS / 16][WARP_COLUMNS / 8][4];

DEVICE_FUNCTION int warp_row() {
    return threadIdx.x / WARP / WARPS_ACROSS * WARP_ROWS;
}

DEVICE_FUNCTION int warp_column() {
    return threadIdx.x / WARP % WARPS_ACROSS * WARP_COLUMNS;
}

DEVICE_FUNCTION void multiply_tiles(warp_sums &sums, tile_pair &tiles) {
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int step = 0; step < TILE_K / 16; step++) {
        uint32_t a[WARP_ROWS / 16][4], b[WARP_COLUMNS / 16][4];
#pragma unroll
        for (int i = 0; i < WARP_ROWS / 16; i++)
            load_matrices(a[i],
                          chunk_at(tiles.a, warp_row() + i * 16 + lane % 16, step * 2 + lane / 16));
#pragma unroll
        for (int j = 0; j < WARP_COLUMNS / 16; j++)
            load_matrices(b[j], chunk_at(tiles.b, warp_column() + j * 16 + lane / 16 * 8 + lane % 8,
                                         step * 2 + lane / 8 % 2));
#pragma unroll
        for (int i = 0; i < WARP_ROWS / 16; i++)
#pragma unroll
            for (int j = 0; j < WARP_COLUMNS / 8; j++)
                mma_16x8x16(sums[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
    }
}

DEVICE_FUNCTION void start_tile(swizzled_tile<TILE> &tile, const bf16 *corner, int pitch) {
    constexpr int ROWS_AT_ONCE = THREADS / ROW_CHUNKS;
    const int first_row = threadIdx.x / ROW_CHUNKS, chunk = threadIdx.x % ROW_CHUNKS;
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS_AT_ONCE; pass++) {
        const int row = pass * ROWS_AT_ONCE + first_row;
        copy_async(chunk_at(tile, row, chunk), &corner[row * pitch + chunk * CHUNK]);
    }
}

// Commits a group even past the end of K, so that the count of groups in flight never changes.
DEVICE_FUNCTION void start_stage(const plain_gemm &gemm, tile_pair (&ring)[STAGES], int k_tile) {
    const int first_k = k_tile * TILE_K;
    if (first_k < gemm.k) {
        start_tile(ring[k_tile % STAGES].a, &gemm.a[blockIdx.y * TILE * gemm.k + first_k], gemm.k);
        start_tile(ring[k_tile % STAGES].b, &gemm.b[blockIdx.x * TILE * gemm.k + first_k], gemm.k);
    }
    copy_async_commit();
}

static __global__ void __launch_bounds__(THREADS) eight_warps_kernel(plain_gemm gemm) {
    auto &ring = dynamic_shared<tile_pair[STAGES]>();
    for (int k_tile = 0; k_tile < STAGES - 1; k_tile++)
        start_stage(gemm, ring, k_tile);

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < gemm.k / TILE_K; k_tile++) {
        copy_async_wait<STAGES - 2>(); // this thread's part of this stage has landed
        __syncthreads(); // so has everyone's, and everyone has read the stage that is refilled next
        start_stage(gemm, ring, k_tile + STAGES - 1);
        multiply_tiles(sums, ring[k_tile % STAGES]);
    }
#pragma unroll
    for (int i = 0; i < WARP_ROWS / 16; i++)
#pragma unroll
        for (int j = 0; j < WARP_COLUMNS / 8; j++)
            store_fragment(gemm, blockIdx.y * TILE + warp_row() + i * 16,
                           blockIdx.x * TILE + warp_column() + j * 8, sums[i][j]);
}

static cb_status eight_warps(cb_context *context, const cb_gemm_args *args) {
    return launch(context, eight_warps_kernel,
                  {tile_grid(args, TILE, TILE), THREADS, STAGES * sizeof(tile_pair)}, plain(args));
}

ATTEMPT(eight_warps, .title = "eight warps in 99 KiB", .parent = 9, .needs = AMPERE,
        .accepts = multiples_of<TILE, TILE, TILE_K>, .exercise = "m=256 n=128 k=448")
