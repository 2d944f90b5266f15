// What 08 to 11 share: the two tensor maps, and two warpgroups' product of a stage (gemm/10
// explains wgmma). A third warpgroup comes first in the block, to do the loading.
#pragma once

#include "common/ring.cuh"
#include "common/swizzle.cuh"
#include "conv/ladder.cuh"

#include <ptx/im2col.cuh>
#include <ptx/wgmma.cuh>

constexpr int TILE = 128, TILE_K = 64, STAGES = 6;
constexpr int WARPGROUP = 4 * WARP, CONSUMER_WARPS = TILE / 16,
              THREADS = WARPGROUP + CONSUMER_WARPS * WARP;

struct tile_pair {
    swizzled_tile<TILE> pixels, taps;
};

struct ring_layout {
    tile_pair tiles[STAGES];
    mbarrier full[STAGES], empty[STAGES];
};

struct conv_maps {
    CUtensorMap pixels, taps;
};

using warpgroup_sums = float[TILE / 2];

static inline cb_status make_maps(conv_maps *maps, const convolution &job) {
    TRY(make_pixel_map(&maps->pixels, job.in, job.images, job.down, job.across, job.channels,
                       TILE));
    return make_tap_map(&maps->taps, job.filter, job.filters, job.down.taps * job.across.taps,
                        job.channels, TILE);
}

// For a record's .accepts.
template <bool WITH_EPILOGUE = false>
static cb_status within_tma_range(const shape *of) {
    const cb_conv2d_args args = conv_sizes(of);
    const geometry sizes = geometry_of(&args);
    if (!suits_pixel_map(sizes.down) || !suits_pixel_map(sizes.across))
        return refuse(CB_UNSUPPORTED, "the padding, window or stride is beyond the copy engine");
    return multiples_of<TILE_K, TILE, WITH_EPILOGUE>(of);
}

DEVICE_FUNCTION void set_up(ring_layout &ring) {
    if (threadIdx.x < STAGES) {
        mbarrier_init(&ring.full[threadIdx.x], 1);
        mbarrier_init(&ring.empty[threadIdx.x], CONSUMER_WARPS);
        mbarrier_publish_inits();
    }
    __syncthreads(); // the barriers exist before anyone waits on them
}

// Each consumer warp owns 16 pixels of the tile.
DEVICE_FUNCTION int consumer_warp() {
    return (threadIdx.x - WARPGROUP) / WARP;
}

// Starts the products of a stage that has landed, and frees the stage before it.
DEVICE_FUNCTION void multiply_stage(warpgroup_sums &sums, ring_layout &ring, int stage,
                                    bool is_first) {
    const uint64_t a = tile_descriptor(ring.tiles[stage].pixels, consumer_warp() / 4 * 64);
    const uint64_t b = tile_descriptor(ring.tiles[stage].taps, 0);
    wgmma_fence();
#pragma unroll
    for (int step = 0; step < TILE_K / 16; step++)
        wgmma(sums, a + step * DESCRIPTOR_K_STEP, b + step * DESCRIPTOR_K_STEP,
              !is_first || step > 0);
    wgmma_commit();
    wgmma_wait<1>(); // the previous stage has been read
    if (!is_first && threadIdx.x % WARP == 0)
        mbarrier_arrive(&ring.empty[(stage + STAGES - 1) % STAGES]);
}

DEVICE_FUNCTION void store_sums(const convolution &job, const warpgroup_sums &sums) {
#pragma unroll
    for (int j = 0; j < TILE / 8; j++)
        store_fragment(job, blockIdx.x * TILE + consumer_warp() * 16, blockIdx.y * TILE + j * 8,
                       &sums[4 * j]);
}
