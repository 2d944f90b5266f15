// Storing a tile with a GELU, SiLU or SwiGLU. At over twenty instructions a value, straight code
// for a whole tile would overflow the instruction cache. So one rolled loop takes a chunk at a
// time, and TMA stores each while the next is worked on. Only the other warpgroups can use the
// tensor cores meanwhile.
#pragma once

#include "common/matmul/rounded_store.cuh"

using chunk_values = float[ROUNDED_WIDTH / 2];

template <int CHUNK, int STRIPS, int COUNT>
DEVICE_FUNCTION void take_values(chunk_values &values, const float (&sums)[STRIPS][COUNT]) {
#pragma unroll
    for (int i = 0, first = CHUNK / STRIPS * COUNT_OF(values); i < (int)COUNT_OF(values); i++)
        values[i] = first + i < COUNT ? sums[CHUNK % STRIPS][first + i] : 0;
}

// `biases` are those of the chunk's 64 columns.
DEVICE_FUNCTION void scale_and_add(chunk_values &values, const store_port &port, uint32_t biases) {
    const float alpha = port.to.out.alpha;
    if (port.is_swapped) {
        float own[1][2];
        take_own_biases(own, port.rounded, {biases});
#pragma unroll
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = fmaf(alpha, values[i], own[0][i / 2 % 2]);
        return;
    }
    const unsigned quad_lane = thread_index_here() % 4;
#pragma unroll
    for (int i = 0; i < (int)COUNT_OF(values); i += 4) {
        const uint32_t pair = __shfl_sync(ALL_LANES, biases, i + quad_lane);
#pragma unroll
        for (int j = 0; j < 4; j++)
            values[i + j] =
                fmaf(alpha, values[i + j],
                     j % 2 ? right_of(port.rounded, pair) : left_of(port.rounded, pair));
    }
}

template <int STRIPS>
DEVICE_FUNCTION void send_values(store_port &port, const chunk_values &values, const region &place,
                                 int index) {
    chunk_registers chunk;
#pragma unroll
    for (int i = 0; i < (int)COUNT_OF(values) / 2; i++)
        chunk[i / 4][i % 4] = round_pair(port.rounded, values[2 * i], values[2 * i + 1]);
    staging_buffer &staged = stage_chunk(port, [&](staging_buffer &buffer) {
        stage_matrices(buffer, chunk, port.is_swapped, thread_in_warpgroup());
    });
    drain_chunk<STRIPS>(port, staged, place, index);
}

template <int STRIPS, int COUNT>
DEVICE_FUNCTION void
activate_and_send(const float (&sums)[STRIPS][COUNT], int width, const region &place,
                  const uint32_t (&biases)[ceil_div(COUNT, WARP)], store_port &port) {
#pragma unroll 1
    for (int index = 0; index < rounded_chunks(STRIPS, width); index++) {
        chunk_values values;
        uint32_t own_biases = 0;
        with_constant<0, rounded_chunks(STRIPS, 2 * COUNT) - 1, 1>(index, [&]<int CHUNK>() {
            take_values<CHUNK>(values, sums);
            own_biases = port.is_swapped ? biases[CHUNK % STRIPS] : biases[CHUNK / STRIPS];
        });
        scale_and_add(values, port, own_biases);
#pragma unroll
        for (float &value : values)
            value = activate_smoothly(port.to.out.activation, value);
        send_values<STRIPS>(port, values, place, index);
    }
}

// SwiGLU. B's tile arrives as 64 gate rows, their 64 up rows, and so on. So chunks 2i and 2i + 1
// are a gate and its up, in the same threads, and together make chunk i of a tile half the size.
template <int STRIPS, int COUNT>
DEVICE_FUNCTION void gate_and_send(const float (&sums)[STRIPS][COUNT], int width, region place,
                                   store_port &port) {
    constexpr int PAIRS = rounded_chunks(STRIPS, 2 * COUNT) / 2;
    const epilogue &to = port.to.out;
    place.column /= 2;
    place.columns = min(place.columns / 2, (int)to.columns - place.column);
#pragma unroll 1
    for (int index = 0; index < rounded_chunks(STRIPS, width) / 2; index++) {
        chunk_values gates, ups;
        with_constant<0, PAIRS - 1, 1>(index,
                                       [&]<int PAIR>() { take_values<2 * PAIR>(gates, sums); });
#pragma unroll
        for (float &gate : gates)
            gate = silu_of(fmaf(to.alpha, gate, 0));
        with_constant<0, PAIRS - 1, 1>(index,
                                       [&]<int PAIR>() { take_values<2 * PAIR + 1>(ups, sums); });
#pragma unroll
        for (size_t i = 0; i < COUNT_OF(gates); i++)
            gates[i] *= fmaf(to.alpha, ups[i], 0);
        send_values<1>(port, gates, place, index);
    }
}
