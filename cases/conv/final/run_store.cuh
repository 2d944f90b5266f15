// The epilogue of the kernels for groups, in which a thread finishes four neighbouring channels of
// eight pixels.
#pragma once

#include "common/matmul/epilogue.cuh"

constexpr int QUAD = 4, RUN = 8;
constexpr int LONGEST_STEP = 1 << 27; // in elements, so that a run's offsets take 32 bits
using quad_sums = packed<float, QUAD>;

// The first `count` of the pixels exist, and they lie `step` apart. The usual layer, which has no
// residual and at most a ReLU, has code without branches.
template <cb_type TYPE>
DEVICE_FUNCTION void finish_run(const epilogue &to, int64_t pixel, int step, int count, int channel,
                                const quad_sums (&sums)[RUN]) {
    using quad = packed<uint16_t, QUAD>;
    const quad biases = biases_at<uint16_t, QUAD>(to, channel);
    char *first = static_cast<char *>(to.out) + (pixel * to.pitch + channel) * sizeof(bf16);
    const uint32_t step_bytes = step * (uint32_t)to.pitch * sizeof(bf16);
    const auto at = [&](uint32_t i) {
        return reinterpret_cast<quad *>(first + (size_t)(i * step_bytes));
    };
    if (to.type == TYPE && to.beta == 0 && !is_smooth(to.activation)) {
        const uint32_t floor = floor_for(TYPE, to.activation);
        const auto pair_of = [&](const quad_sums &own, int left) {
            return larger_pair(
                TYPE, floor,
                round_pair(TYPE, own.values[left] + widened(TYPE, biases.values[left]),
                           own.values[left + 1] + widened(TYPE, biases.values[left + 1])));
        };
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const uint2 rounded = {pair_of(sums[i], 0), pair_of(sums[i], 2)};
            if (i < count)
                store_whole(reinterpret_cast<uint2 *>(at(i)), rounded);
        }
        return;
    }
    quad old[RUN] = {};
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (to.beta != 0 && i < count)
            old[i] = *addend_for(to, at(i));
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (i < count)
            store_packed(at(i), finish_values(to, sums[i], old[i], biases));
}
