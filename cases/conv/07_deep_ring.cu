// Parent:  06_early_refill, which refills a buffer before the barrier that says it is free.
// Change:  the refill comes after the one barrier, and the two buffers become a ring of any depth.
// Verdict: exact, and a little faster with three stages (the key `stages` sweeps them). A deeper
//          ring leaves room for only one block on an SM, and is slower.
#include "conv/gather.cuh"

constexpr int USUAL_STAGES = 3, MOST_STAGES = 6;

//     ring:   | k_tile: multiplying | k_tile + 1: in flight | ... | k_tile + STAGES - 1: starting |
template <int STAGES>
static __global__ void __launch_bounds__(THREADS) deep_ring_kernel(convolution job) {
    auto &ring = dynamic_shared<tile_pair[STAGES]>();
    own_windows windows;
    find_windows(windows, job);
#pragma unroll 1
    for (int k_tile = 0; k_tile < STAGES - 1; k_tile++)
        start_gather(ring[k_tile], job, windows, k_tile);

    warp_sums sums = {};
    for (int k_tile = 0; k_tile < job.depth / TILE_K; k_tile++) {
        copy_async_wait<STAGES - 2>();
        __syncthreads(); // this stage has landed, and the one that is refilled next has been read
        start_gather(ring[(k_tile + STAGES - 1) % STAGES], job, windows, k_tile + STAGES - 1);
        multiply_tiles(sums, ring[k_tile % STAGES]);
    }
    store_sums(job, sums);
}

static cb_status deep_ring(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    constexpr void (*KERNELS[])(convolution) = {deep_ring_kernel<2>, deep_ring_kernel<3>,
                                                deep_ring_kernel<4>, deep_ring_kernel<5>,
                                                deep_ring_kernel<6>};
    const int asked = reinterpret_cast<const ladder_args *>(args)->stages,
              stages = asked < 0 ? USUAL_STAGES : asked;
    return launch(context, KERNELS[stages - 2],
                  {tile_grid(job, TILE, TILE), THREADS, stages * sizeof(tile_pair)}, job);
}

static cb_status accepts(const shape *of) {
    const int64_t stages = of->value[CONV_STAGES];
    if (stages != TIGHT && (stages < 2 || stages > MOST_STAGES))
        return refuse(CB_UNSUPPORTED, "needs 2 to %d stages", MOST_STAGES);
    return conv_accepts_plain(of, TILE_K, TILE, false);
}

ATTEMPT(deep_ring, .title = "a deeper ring", .parent = 6, .needs = AMPERE, .accepts = accepts,
        .exercise = "n=1 h=8 w=9 c=64 k=128 r=3 s=3 stages=2", .swept = {"stages", 2, MOST_STAGES})
