// Parent:  04_implicit_gemm, whose tensor cores wait for every load.
// Change:  two buffers: the next tile is in flight while this one is multiplied.
// Verdict: the loads overlap the products, at the price of two barriers a tile.
#include "conv/gather.cuh"

static __global__ void __launch_bounds__(THREADS) double_buffer_kernel(convolution job) {
    auto &buffers = dynamic_shared<tile_pair[2]>();
    own_windows windows;
    find_windows(windows, job);
    start_gather(buffers[0], job, windows, 0);

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < job.depth / TILE_K; k_tile++) {
        start_gather(buffers[(k_tile + 1) % 2], job, windows, k_tile + 1);
        copy_async_wait<1>();
        __syncthreads(); // this buffer has landed
        multiply_tiles(sums, buffers[k_tile % 2]);
        __syncthreads(); // and has been read, so the next turn may refill it
    }
    store_sums(job, sums);
}

static cb_status double_buffer(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    return launch(context, double_buffer_kernel,
                  {tile_grid(job, TILE, TILE), THREADS, 2 * sizeof(tile_pair)}, job);
}

ATTEMPT(double_buffer, .title = "cp.async double buffering", .parent = 4, .needs = AMPERE,
        .accepts = multiples_of<TILE_K, TILE>)
