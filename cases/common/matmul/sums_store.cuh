// Storing a tile whose sums are staged as they are: fp32 output, or what no rounded store can take.
//
// A chunk is 64 along wgmma's M by 32 along its N. A row of the buffer has 32 sums, so if the
// operands are swapped, the chunk's right half lies below its left.
#pragma once

#include "common/matmul/staging.cuh"

constexpr int STAGED_WIDTH = ROW_BYTES / sizeof(float), STAGED_SUMS = STAGED_WIDTH / 2;

DEVICE_FUNCTION float *staged_sum(staging_buffer &buffer, unsigned row, unsigned column) {
    return reinterpret_cast<float *>(chunk_at(buffer, row + column / STAGED_WIDTH * STAGED_WIDTH,
                                              column % STAGED_WIDTH / 4)) +
           column % 4;
}

// Adding zero makes +0 of -0, as the epilogue's fma would. It also keeps ptxas from leaving a held
// sum in its accumulator, which it would then have to fence (C7519).
template <int CHUNK, int STRIPS, int COUNT>
DEVICE_FUNCTION void take_sums(chunk_registers &chunk, const float (&sums)[STRIPS][COUNT]) {
#pragma unroll
    for (int i = 0; i < STAGED_SUMS; i++)
        chunk[i / 4][i % 4] =
            __float_as_uint(sums[CHUNK % STRIPS][CHUNK / STRIPS * STAGED_SUMS + i] + 0.0F);
}

DEVICE_FUNCTION void stage_sums(const store_port &port, staging_buffer &buffer,
                                const chunk_registers &chunk) {
    constexpr int EIGHT_ROWS = 8 * STAGED_WIDTH;
    const unsigned lane = thread_index_here() % WARP, m = port.warp * 16 + lane / 4,
                   n = lane % 4 * 2;
    if (port.is_swapped)
#pragma unroll
        for (int i = 0; i < STAGED_SUMS; i++)
            staged_sum(buffer, n + i % 2, m + i / 2 % 2 * 8)[i / 4 * EIGHT_ROWS] =
                __uint_as_float(chunk[i / 4][i % 4]);
    else
#pragma unroll
        for (int i = 0; i < STAGED_SUMS; i += 2)
            *reinterpret_cast<uint2 *>(staged_sum(buffer, m, n + i / 4 * 8) +
                                       i / 2 % 2 * EIGHT_ROWS) = {chunk[i / 4][i % 4],
                                                                  chunk[i / 4][i % 4 + 1]};
}

// A thread keeps to VALUES neighbouring columns, and has all its loads of a pass in flight at once.
template <int STRIPS, typename Element, int VALUES>
DEVICE_FUNCTION void finish_staged(const store_port &port, staging_buffer &staged,
                                   const region &chunk) {
    const epilogue &to = port.to.out;
    constexpr int AT_ONCE = 8 / VALUES;
    using elements = packed<Element, VALUES>;
    const int first = thread_in_warpgroup() * VALUES;
    int first_row = port.is_swapped ? first / STRIP : first / STAGED_WIDTH;
    int column = port.is_swapped ? first % STRIP : first % STAGED_WIDTH;
    int step = WARPGROUP * VALUES / STRIP * (port.is_swapped ? 1 : STRIP / STAGED_WIDTH);
    if constexpr (STRIPS >
                  1) { // the same numbers, in the form that these kernels have registers for
        const unsigned shift = 5 + port.is_swapped;
        first_row = (unsigned)first >> shift;
        column = first - (first_row << shift);
        step = WARPGROUP * VALUES >> shift;
    }
    if (column >= chunk.columns)
        return;
    const elements biases = biases_at<Element, VALUES>(to, chunk.column + column);
#pragma unroll 1
    for (int row = first_row; row < chunk.rows; row += AT_ONCE * step) {
        Element *out =
            static_cast<Element *>(to.out) + (chunk.row + row) * to.pitch + chunk.column + column;
        const auto at = [&](int i) {
            return reinterpret_cast<elements *>(out + i * step * to.pitch);
        };
        elements old[AT_ONCE] = {};
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
            if (to.beta != 0 && row + i * step < chunk.rows)
                old[i] = *addend_for(to, at(i));
        with_known_smoothness(to, [&](const epilogue &known) {
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const elements finished =
                    finish_values(known,
                                  *reinterpret_cast<const packed<float, VALUES> *>(
                                      staged_sum(staged, row + i * step, column)),
                                  old[i], biases);
                if (row + i * step < chunk.rows)
                    store_packed(at(i), finished);
            }
        });
    }
}

DEVICE_FUNCTION bool sums_go_by_tma(const store_port &port, const region &place) {
    return port.to.path <= ADDED_BY_TMA && takes_boxes(port, place, STAGED_WIDTH);
}

DEVICE_FUNCTION void send_sums(const store_port &port, staging_buffer &staged,
                               const region &chunk) {
    const int down = port.is_swapped ? port.warp % 2 * 16 : port.warp * 16,
              across = port.is_swapped ? port.warp / 2 * STAGED_WIDTH : 0;
    const region part = {chunk.row + down, chunk.column + across, chunk.rows - down,
                         chunk.columns - across};
    if (port.to.path == ADDED_BY_TMA)
        send_boxes<true>(port, staged, part);
    else
        send_boxes(port, staged, part);
}

template <int STRIPS>
DEVICE_FUNCTION region staged_chunk(const store_port &port, const region &place, unsigned index) {
    return part_of(place, port.is_swapped, index % STRIPS * STRIP, index / STRIPS * STAGED_WIDTH,
                   STRIP, STAGED_WIDTH);
}

template <int STRIPS>
DEVICE_FUNCTION void finish_sums(const store_port &port, staging_buffer &staged,
                                 const region &chunk) {
    const store_path path = port.to.path;
    const bool is_f32 = port.to.out.type == CB_F32;
    if (is_f32 && path != FINISHED_SINGLY)
        finish_staged<STRIPS, float, 4>(port, staged, chunk);
    else if (is_f32)
        finish_staged<STRIPS, float, 1>(port, staged, chunk);
    else if (path != FINISHED_SINGLY)
        finish_staged<STRIPS, uint16_t, 4>(port, staged, chunk);
    else
        finish_staged<STRIPS, uint16_t, 1>(port, staged, chunk);
    tma_store_commit();
}

// If TMA takes them, the first chunks wait in the spare registers as they are. The loop over the
// others stays rolled, so that a kernel has one copy of finish_sums().
template <int HELD, int STRIPS, int COUNT>
DEVICE_FUNCTION void stage_and_hold(held_tile<HELD> &held, const float (&sums)[STRIPS][COUNT],
                                    int width, const region &place, bool is_last,
                                    store_port &port) {
    static_assert(COUNT % STAGED_SUMS == 0 &&
                  sizeof(chunk_registers) == STAGED_SUMS * sizeof(float));
    const int wanted = STRIPS * ((width + STAGED_WIDTH - 1) / STAGED_WIDTH);
    const int kept = !is_last && sums_go_by_tma(port, place) ? min(wanted, HELD) : 0;
#pragma unroll 1
    for (int index = kept; index < wanted; index++) {
        staging_buffer &staged = stage_chunk(port, [&](staging_buffer &buffer) {
            chunk_registers one;
            with_constant<0, STRIPS * COUNT / STAGED_SUMS - 1, 1>(
                index, [&]<int CHUNK>() { take_sums<CHUNK>(one, sums); });
            stage_sums(port, buffer, one);
        });
        const region chunk = staged_chunk<STRIPS>(port, place, index);
        if (sums_go_by_tma(port, chunk))
            send_sums(port, staged, chunk);
        else
            finish_sums<STRIPS>(port, staged, chunk);
    }
    for_each_constant<HELD>([&]<int CHUNK>() {
        take_sums<CHUNK>(held.chunks[CHUNK], sums);
        return true;
    });
    held.place = place;
    held.pending = kept;
}
