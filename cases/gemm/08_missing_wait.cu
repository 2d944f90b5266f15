// Parent:  07_swizzle, whose tensor cores idle while a tile is loaded.
// Change:  a ring of stages, filled by cp.async two tiles ahead of the one being multiplied.
// Verdict: wrong. __syncthreads() waits for threads, not for their copies, so a stage can be
//          multiplied before its data has landed. An idle GPU may well deliver in time and pass;
//          the model delivers as late as it may, and racecheck names both instructions.
#include "gemm/warp_tile.cuh"

#include <ptx/cp_async.cuh>

constexpr int STAGES = 3;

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

//     ring:   | k_tile: multiplying | k_tile + 1: in flight | k_tile + 2: starting |
static __global__ void __launch_bounds__(THREADS) missing_wait_kernel(plain_gemm gemm) {
    auto &ring = dynamic_shared<tile_pair[STAGES]>();
    for (int k_tile = 0; k_tile < STAGES - 1; k_tile++)
        start_stage(gemm, ring, k_tile);

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < gemm.k / TILE_K; k_tile++) {
        __syncthreads(); // everyone has read the stage that is refilled next
        start_stage(gemm, ring, k_tile + STAGES - 1);
        multiply_tiles(sums, ring[k_tile % STAGES]);
    }
    store_sums(gemm, sums);
}

static cb_status missing_wait(cb_context *context, const cb_gemm_args *args) {
    return launch(context, missing_wait_kernel,
                  {tile_grid(args, TILE, TILE), THREADS, STAGES * sizeof(tile_pair)}, plain(args));
}

ATTEMPT(missing_wait, .title = "a cp.async ring that never waits", .parent = 7, .needs = AMPERE,
        .accepts = multiples_of<TILE, TILE, TILE_K>, .expect = WRONG,
        .witness = {"m=512 n=512 k=256", ON_MODEL}, .sanitizer = "racecheck")
