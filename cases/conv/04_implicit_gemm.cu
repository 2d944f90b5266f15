// Parent:  03_unfold, whose matrix of windows goes out to memory and comes back.
// Change:  that matrix exists only a tile at a time, in shared memory. The main loop is gemm/07's;
//          only the addresses of A differ (gather.cuh).
// Verdict: each pixel leaves DRAM once. But a block loads, then multiplies, then loads again.
#include "conv/gather.cuh"

static __global__ void __launch_bounds__(THREADS) implicit_gemm_kernel(convolution job) {
    tile_pair &tiles = dynamic_shared<tile_pair>();
    own_windows windows;
    find_windows(windows, job);

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < job.depth / TILE_K; k_tile++) {
        start_gather(tiles, job, windows, k_tile);
        copy_async_wait<0>();
        __syncthreads(); // the tiles have landed
        multiply_tiles(sums, tiles);
        __syncthreads(); // and have been read
    }
    store_sums(job, sums);
}

static cb_status implicit_gemm(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    return launch(context, implicit_gemm_kernel,
                  {tile_grid(job, TILE, TILE), THREADS, sizeof(tile_pair)}, job);
}

ATTEMPT(implicit_gemm, .title = "implicit GEMM on the tensor cores", .parent = 3, .needs = AMPERE,
        .accepts = multiples_of<TILE_K, TILE>)
