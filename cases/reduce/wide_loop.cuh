// What 05_wide_loads taught: a thread visits its share of the array, with several 16-byte loads in
// flight.
#pragma once

#include "reduce/ladder.cuh"

constexpr int LOADS = 4, BLOCK_VALUES = THREADS * LOADS * 4; // in one turn of the loop

// One wave of blocks, and on a long array a few more, so that the SMs that are served faster take
// more. No more than that: a block that ends with a release waits for its write to reach the L2.
static inline dim3 wide_grid(const cb_context *context, int64_t n) {
    constexpr int BLOCKS_PER_SM = 8, FEWEST_TURNS = 16, MOST_WAVES = 7;
    const int64_t turns = ceil_div(n, BLOCK_VALUES), wave = context->sm_count * BLOCKS_PER_SM;
    const int64_t waves = lesser(greater(1, turns / (wave * FEWEST_TURNS)), MOST_WAVES);
    return lesser(turns, lesser(waves * wave, RESIDENT_PARTIALS));
}

template <typename Add>
DEVICE_FUNCTION void for_each_value(const cb_sum_args &job, Add add) {
    const float4 *quads = reinterpret_cast<const float4 *>(job.in);
    for (int64_t first = (int64_t)blockIdx.x * THREADS * LOADS + threadIdx.x; first < job.n / 4;
         first += item_step() * LOADS) {
        float4 loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = first + i * THREADS < job.n / 4 ? quads[first + i * THREADS]
                                                        : float4{-0.0F, -0.0F, -0.0F, -0.0F};
#pragma unroll
        for (const float4 &quad : loaded) {
            add(quad.x);
            add(quad.y);
            add(quad.z);
            add(quad.w);
        }
    }
    if (first_item() < job.n % 4)
        add(job.in[job.n - 1 - first_item()]);
}
