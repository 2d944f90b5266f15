// Parent:  08_missing_wait, which multiplies stages that have not landed.
// Change:  each thread waits for its own oldest group of copies before the barrier.
// Verdict: exact, and the best here that runs on every card from sm_80 up. On Hopper, mma.sync
//          itself reaches only part of what the tensor cores can do.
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
static __global__ void __launch_bounds__(THREADS) async_ring_kernel(plain_gemm gemm) {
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
    store_sums(gemm, sums);
}

static cb_status async_ring(cb_context *context, const cb_gemm_args *args) {
    return launch(context, async_ring_kernel,
                  {tile_grid(args, TILE, TILE), THREADS, STAGES * sizeof(tile_pair)}, plain(args));
}

ATTEMPT(async_ring, .title = "a three-stage cp.async ring", .parent = 8, .needs = AMPERE,
        .accepts = multiples_of<TILE, TILE, TILE_K>)
