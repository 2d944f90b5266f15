// Parent:  05_double_buffer, with two barriers a tile.
// Change:  the second goes: each turn fills the other buffer, after all.
// Verdict: wrong. The other buffer is the one that a slower warp is still multiplying. A copy takes
//          long enough that a GPU nearly always gets away with it; the CPU model and racecheck do
//          not let it.
#include "conv/gather.cuh"

static __global__ void __launch_bounds__(THREADS) early_refill_kernel(convolution job) {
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
    }
    store_sums(job, sums);
}

static cb_status early_refill(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    return launch(context, early_refill_kernel,
                  {tile_grid(job, TILE, TILE), THREADS, 2 * sizeof(tile_pair)}, job);
}

ATTEMPT(early_refill, .title = "a buffer refilled while it is read", .parent = 5, .needs = AMPERE,
        .accepts = multiples_of<TILE_K, TILE>, .expect = WRONG,
        .witness = {"n=1 h=8 w=16 c=64 k=128 r=3 s=3 pad=1", ON_MODEL}, .sanitizer = "racecheck")
