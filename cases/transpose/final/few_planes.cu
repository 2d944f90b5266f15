// The path that splits short, tight rows into two, three or four aligned planes. As many chunks of
// the flat form as there are planes hold one whole chunk of each, so a thread needs no other's:
//
//     | r g b r | g b r g | b r g b |       ->       | r r r r |   | g g g g |   | b b b b |
//
// A warp's loads have gaps, which the next ones fill from the L1. Nothing would fill the gaps of
// its stores in time, so the other direction is left to skinny.cu.
#include "common/fast_divisor.cuh"
#include "transpose/final/paths.cuh"

constexpr int THREADS = 256, FEWEST_PLANES = 2, MOST_PLANES = 4;

// An item is a chunk of each plane, and the sizes are in chunks.
template <typename Element, int PLANES>
static __global__ void __launch_bounds__(THREADS)
    few_planes_kernel(const uint4 *flat, uint4 *planes, int64_t plane_pitch, fast_divisor length,
                      int items) {
    constexpr int LENGTH = chunk<Element>::LENGTH;
    const int64_t item = first_item();
    let_next_grid_start();
    wait_for_previous_grid();
    if (item >= items)
        return;
    chunk<Element> mixed[PLANES], sorted[PLANES];
#pragma unroll
    for (int i = 0; i < PLANES; i++)
        mixed[i].bits = flat[item * PLANES + i];
#pragma unroll
    for (int i = 0; i < PLANES * LENGTH; i++)
        sorted[i % PLANES].elements[i / PLANES] = mixed[i / LENGTH].elements[i % LENGTH];
    const auto [matrix, place] = divide((int)item, length);
#pragma unroll
    for (int i = 0; i < PLANES; i++)
        planes[((int64_t)matrix * PLANES + i) * plane_pitch + place] = sorted[i].bits;
}

bool has_few_planes(const cb_transpose_args &job) {
    return job.cols >= FEWEST_PLANES && job.cols <= MOST_PLANES && job.ldin == job.cols &&
           (job.rows | job.ldout) * job.element_bytes % CHUNK_BYTES == 0 &&
           is_aligned(job.in, CHUNK_BYTES) && is_aligned(job.out, CHUNK_BYTES) &&
           job.batch * job.rows * job.element_bytes / CHUNK_BYTES <= INT32_MAX;
}

cb_status transpose_few_planes(cb_context *context, const cb_transpose_args &job) {
    const int64_t length = job.rows * job.element_bytes / CHUNK_BYTES, items = job.batch * length;
    return with_element(job.element_bytes, [&]<typename Element>(Element) {
        return launch(
            context,
            job.cols == 2   ? few_planes_kernel<Element, 2>
            : job.cols == 3 ? few_planes_kernel<Element, 3>
                            : few_planes_kernel<Element, 4>,
            {.grid = dim3(ceil_div(items, THREADS)), .block = THREADS, .starts_early = true},
            job.in, job.out, job.ldout * job.element_bytes / CHUNK_BYTES, divisor_of(length),
            items);
    });
}
