// Patches for a few channels, such as an image's three, whose pixels TMA cannot fetch. Threads
// build them instead, in a form that wgmma can shift as it does any other.
//
// A window's part of one row of the image is contiguous: 21 values, for 7 taps of 3 channels. That
// run is padded with zeros to whole steps of 16. A row of the patch holds one output's runs from as
// many rows of the image as the stride, so the output below finds its own one pitch further on.
//
//     | row 0: 21 values, 11 zeros | row 1: 21 values, 11 zeros |    for outputs 0, 1, 2, ...
//     | row 2                      | row 3                      |    one pitch later
#pragma once

#include "conv/final/halo_tile.cuh"

#include <ptx/cache.cuh>

struct built_operands {
    const uint16_t *in, *filters;
    fast_divisor run_chunks, filter_chunks; // of one run and of one filter, with their zeros
};

// The values of a chunk whose bits are set. The others are zeros, so that a NaN beside a window
// stays out.
struct loose_chunk {
    uint32_t values[CHUNK_VALUES];

    __device__ void load(const uint16_t *first, unsigned inside) {
#pragma unroll
        for (int i = 0; i < CHUNK_VALUES; i++)
            values[i] = inside >> i & 1 ? first[i] : 0;
    }
    __device__ uint4 joined() const {
        const auto pair = [&](int i) { return __byte_perm(values[i], values[i + 1], 0x5410); };
        return {pair(0), pair(2), pair(4), pair(6)};
    }
};

DEVICE_FUNCTION void publish(mbarrier *full) {
    fence_async_proxy(); // this thread's writes come before wgmma's reads
    __syncwarp();
    if (elect_one())
        mbarrier_arrive(full);
}

// The consumers do this, while the first patch is built.
DEVICE_FUNCTION void build_filters(const halo_job &job, const built_operands &from,
                                   halo_barriers &barriers) {
    const int run = job.across.taps * job.channels;
#pragma unroll 4
    for (int i = threadIdx.x; i < HALO_FILTERS * (int)from.filter_chunks.value;
         i += GROUPS * WARPGROUP) {
        const auto [row, chunk] = divide(i, from.filter_chunks);
        const auto [r, within] = divide(chunk, from.run_chunks);
        const int64_t filter = first_filter() + row;
        loose_chunk loaded;
        loaded.load(from.filters + (filter * job.down.taps + r) * run + within * CHUNK_VALUES,
                    bits_between(0, filter < job.to.columns ? run - within * CHUNK_VALUES : 0));
        *chunk_at(filters_after(barriers)[chunk / ROW_CHUNKS], row, chunk % ROW_CHUNKS) =
            loaded.joined();
    }
    publish(barriers.filters_full);
}

// Brings the lines under a tile into the L2, two threads to a row of the image.
DEVICE_FUNCTION void prefetch_patch(const halo_job &job, const built_operands &from,
                                    const pixel_place &corner) {
    constexpr int LINE_VALUES = L2_LINE_BYTES / sizeof(uint16_t), LANES = 2;
    const int thread = (int)thread_in_warpgroup(), image_pitch = job.across.size * job.channels,
              down = thread / LANES, y = corner.row * job.down.stride - job.down.pad + down,
              left = (corner.column * job.across.stride - job.across.pad) * job.channels,
              end = left + (job.plan.columns * job.across.stride + job.across.taps) * job.channels;
    if (down >= job.plan.patch_rows * job.down.stride || (unsigned)y >= (unsigned)job.down.size)
        return;
    const uint16_t *row = from.in + ((int64_t)corner.image * job.down.size + y) * image_pitch;
#pragma unroll 1
    for (int x = left + thread % LANES * LINE_VALUES; x < end + LINE_VALUES;
         x += LANES * LINE_VALUES)
        prefetch_line(row + min(max(x, 0), image_pitch - 1));
}

// One warpgroup does this, eight threads to a pixel. A thread goes down a column, along which the
// same values lie inside the image's width. With so few warps, each must have many loads in flight.
DEVICE_FUNCTION void build_patch(patch_tile &patch, const halo_job &job, const built_operands &from,
                                 const pixel_place &corner) {
    const int thread = (int)thread_in_warpgroup(), chunk = thread % ROW_CHUNKS,
              image_pitch = job.across.size * job.channels;
    const division own = divide(chunk, from.run_chunks);
    const int first = own.remainder * CHUNK_VALUES,
              count = own.quotient < job.down.stride ? job.across.taps * job.channels - first : 0,
              top = corner.row * job.down.stride - job.down.pad + own.quotient;
    const uint16_t *image = from.in + (int64_t)corner.image * job.down.size * image_pitch;
#pragma unroll 1
    for (int column = thread / ROW_CHUNKS; column < job.plan.pitch; column += BUILT_COLUMNS) {
        const int x =
            ((corner.column + column) * job.across.stride - job.across.pad) * job.channels + first;
        const unsigned inside = bits_between(-x, min(count, image_pitch - x));
#pragma unroll 1
        for (int row = 0; row < job.plan.patch_rows; row += BUILT_ROWS) {
            loose_chunk loaded[BUILT_ROWS];
#pragma unroll
            for (int i = 0; i < BUILT_ROWS; i++) {
                const unsigned y = top + (row + i) * job.down.stride;
                loaded[i].load(image + (int)(y * image_pitch + x),
                               y < (unsigned)job.down.size ? inside : 0);
            }
#pragma unroll
            for (int i = 0; i < BUILT_ROWS; i++)
                if (row + i < job.plan.patch_rows)
                    *chunk_at(patch, (row + i) * job.plan.pitch + column, chunk) =
                        loaded[i].joined();
        }
    }
}
