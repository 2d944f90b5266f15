// Storing a tile that is rounded in registers. That frees the accumulators, so its chunks can leave
// under the next tile's main loop (gemm/16).
#pragma once

#include "common/matmul/rounding.cuh"

#include <ptx/mma.cuh>

DEVICE_FUNCTION void drain_vectors(const epilogue &to, staging_buffer &staged,
                                   const region &chunk) {
    constexpr int ROWS_AT_ONCE = WARPGROUP / ROW_CHUNKS, PASSES = STRIP / ROWS_AT_ONCE;
    const unsigned thread = thread_in_warpgroup();
    const int row = thread / ROW_CHUNKS, column = thread % ROW_CHUNKS * 8;
    uint16_t *out =
        static_cast<uint16_t *>(to.out) + (chunk.row + row) * to.pitch + chunk.column + column;
    uint4 values[PASSES];
#pragma unroll
    for (int i = 0; i < PASSES; i++)
        values[i] = chunk_at(staged, row, column / 8)[i * ROWS_AT_ONCE * ROW_CHUNKS];
#pragma unroll
    for (int i = 0; i < PASSES; i++, out += ROWS_AT_ONCE * to.pitch)
        if (row + i * ROWS_AT_ONCE < chunk.rows && column < chunk.columns)
            store_whole(reinterpret_cast<uint4 *>(out), values[i]);
}

// Each store covers 64 bytes of one row, wherever they start.
DEVICE_FUNCTION void drain_scalars(const epilogue &to, staging_buffer &staged,
                                   const region &chunk) {
    constexpr int ROWS_AT_ONCE = WARPGROUP / ROUNDED_WIDTH, PASSES = 8;
    const unsigned thread = thread_in_warpgroup();
    const int column = thread % ROUNDED_WIDTH, rows = column < chunk.columns ? chunk.rows : 0;
    int row = thread / ROUNDED_WIDTH;
    uint16_t *out =
        static_cast<uint16_t *>(to.out) + (chunk.row + row) * to.pitch + chunk.column + column;
#pragma unroll 1
    for (; row < rows; row += PASSES * ROWS_AT_ONCE) {
        uint16_t values[PASSES];
#pragma unroll
        for (int i = 0; i < PASSES; i++)
            values[i] = reinterpret_cast<const uint16_t *>(
                chunk_at(staged, row + i * ROWS_AT_ONCE, column / 8))[column % 8];
#pragma unroll
        for (int i = 0; i < PASSES; i++, out += ROWS_AT_ONCE * to.pitch)
            if (row + i * ROWS_AT_ONCE < rows)
                *out = values[i];
    }
}

// The row of the buffer that a thread names to stmatrix or ldmatrix, for quarter i of a chunk.
DEVICE_FUNCTION uint4 *matrix_row(staging_buffer &staged, bool is_swapped, unsigned thread, int i) {
    const unsigned lane = thread % WARP, warp = thread / WARP;
    return is_swapped ? chunk_at(staged, lane / 16 * 8 + lane % 8, 2 * warp + lane / 8 % 2) +
                            i * 16 * ROW_CHUNKS
                      : chunk_at(staged, 16 * warp + lane % 16, 2 * i + lane / 16);
}

DEVICE_FUNCTION void stage_matrices(staging_buffer &staged, const chunk_registers &chunk,
                                    bool is_swapped, unsigned thread) {
    if (is_swapped)
#pragma unroll
        for (int i = 0; i < ROUNDED_WIDTH / 16; i++)
            store_matrices_transposed(matrix_row(staged, true, thread, i), chunk[i]);
    else
#pragma unroll
        for (int i = 0; i < ROUNDED_WIDTH / 16; i++)
            store_matrices(matrix_row(staged, false, thread, i), chunk[i]);
}

template <int STRIPS>
DEVICE_FUNCTION region rounded_chunk(const store_port &port, const region &place, unsigned index) {
    return part_of(place, port.is_swapped, index % STRIPS * STRIP, index / STRIPS * ROUNDED_WIDTH,
                   STRIP, ROUNDED_WIDTH);
}

template <int STRIPS>
DEVICE_FUNCTION void drain_chunk(const store_port &port, staging_buffer &staged,
                                 const region &place, int index) {
    const region chunk = rounded_chunk<STRIPS>(port, place, index);
    if (port.to.path == ROUNDED_BY_THREADS) {
        drain_scalars(port.to.out, staged, chunk);
    } else if (takes_boxes(port, chunk, ROUNDED_WIDTH)) {
        send_boxes(
            port, staged,
            {chunk.row + 16 * port.warp, chunk.column, chunk.rows - 16 * port.warp, chunk.columns});
    } else {
        drain_vectors(port.to.out, staged, chunk);
        tma_store_commit();
    }
}

// The chunks for which there are no spare registers leave at once.
template <int HELD, int STRIPS, int COUNT>
DEVICE_FUNCTION void round_and_hold(held_tile<HELD> &held, const float (&sums)[STRIPS][COUNT],
                                    int width, const region &place,
                                    const uint32_t (&biases)[ceil_div(COUNT, WARP)],
                                    store_port &port) {
    constexpr int CHUNKS = rounded_chunks(STRIPS, 2 * COUNT);
    const finished_sums<STRIPS, COUNT> from = {
        sums, biases, port.to.out, port.is_swapped, port.to.is_bare != 0, port.rounded};
    const int wanted = rounded_chunks(STRIPS, width);
    if constexpr (HELD < CHUNKS)
#pragma unroll 1
        for (int index = HELD; index < wanted; index++) {
            chunk_registers one[1];
            with_constant<HELD, CHUNKS - 1, 1>(
                index, [&]<int CHUNK>() { round_chunks<CHUNK>(one, CHUNKS, from); });
            staging_buffer &staged = stage_chunk(port, [&](staging_buffer &buffer) {
                stage_matrices(buffer, one[0], port.is_swapped, thread_in_warpgroup());
            });
            drain_chunk<STRIPS>(port, staged, place, index);
        }
    // If any chunk kept its old contents, its registers would not have been free for that loop.
    round_chunks<0>(held.chunks, HELD < CHUNKS ? HELD : wanted, from);
    held.place = place;
    held.pending = min(wanted, HELD);
}

// A block's last tile, in the commonest case: swapped, and by TMA. Nothing hides this store, so it
// is straight code. Each chunk leaves as soon as it is rounded, and if HAS_ROOM from a buffer of
// its own.
template <bool HAS_ROOM, int STRIPS, int COUNT>
DEVICE_FUNCTION void round_and_send(const float (&sums)[STRIPS][COUNT], const region &place,
                                    const uint32_t (&biases)[ceil_div(COUNT, WARP)],
                                    store_port &port) {
    const epilogue &to = port.to.out;
    const unsigned thread = thread_in_warpgroup();
    const uint32_t floor = floor_for(port.rounded, to.activation);
    float own[STRIPS][2];
    take_own_biases(own, port.rounded, biases);
    const auto finish = [&](int strip, int i) {
        return larger_pair(port.rounded, floor,
                           round_pair(port.rounded,
                                      fmaf(to.alpha, sums[strip][2 * i], own[strip][i % 2]),
                                      fmaf(to.alpha, sums[strip][2 * i + 1], own[strip][i % 2])));
    };
    for_each_constant<rounded_chunks(STRIPS, 2 * COUNT)>([&]<int CHUNK>() {
        const int row = CHUNK / STRIPS * ROUNDED_WIDTH + 16 * port.warp,
                  column = CHUNK % STRIPS * STRIP;
        chunk_registers one[1];
        round_pairs<CHUNK, STRIPS, COUNT>(one, 0, finish);
        const auto write = [&](staging_buffer &into) {
            stage_matrices(into, one[0], true, thread);
        };
        staging_buffer &buffer = HAS_ROOM ? reinterpret_cast<staging_buffer *>(port.buffers)[CHUNK]
                                          : stage_chunk(port, write);
        if constexpr (HAS_ROOM) {
            write(buffer);
            publish_chunk(port);
        }
        send_boxes(
            port, buffer,
            {place.row + row, place.column + column, place.rows - row, place.columns - column});
        return (CHUNK + 1) / STRIPS * ROUNDED_WIDTH < place.rows;
    });
}

// Sends the last of the pending chunks in that same case. It has few branches, since it must take
// less than a K tile does.
template <int STRIPS, int HELD>
DEVICE_FUNCTION void send_held_straight(held_tile<HELD> &held, store_port &port) {
    staging_buffer &buffer = *reinterpret_cast<staging_buffer *>(port.buffers + port.next);
    const unsigned index = --held.pending, thread = thread_in_warpgroup();
    const int row = index / STRIPS * ROUNDED_WIDTH + 16 * port.warp,
              column = index % STRIPS * STRIP;
    const region &place = held.place;
    port.next = port.end - STAGING_BYTES - port.next; // the other buffer, if there is one
    if (port.end == STAGING_BYTES)
        tma_store_wait<0>();
    tma_store_wait<1>();
    sync_threads_on(GROUP_BARRIERS + port.group, WARPGROUP); // TMA has read the buffer
    with_constant<0, HELD - 1, 1>(
        index, [&]<int CHUNK>() { stage_matrices(buffer, held.chunks[CHUNK], true, thread); });
    publish_chunk(port);
    send_boxes(port, buffer,
               {place.row + row, place.column + column, place.rows - row, place.columns - column});
}
