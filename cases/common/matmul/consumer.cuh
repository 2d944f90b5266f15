// A consumer warpgroup's life: it multiplies its strips of each job, and stores them.
//
// Between one tile's last product and the next one's first, the tensor cores wait. So whatever can
// be done with products running is done then: the stores, the biases, and finding the next job.
#pragma once

#include "common/matmul/added_store.cuh"
#include "common/matmul/first_lines.cuh"
#include "common/matmul/pair_sums.cuh"
#include "common/matmul/scaled_loop.cuh"
#include "common/matmul/smooth_store.cuh"
#include "common/matmul/sums_store.cuh"

#include <ptx/cache.cuh>

struct matmul_parameters {
    schedule jobs;
    ring_plan ring;
    int is_swapped;
    int ends_straight;   // swapped, rounded and by TMA, for which there is code without branches
    int last_tile_bytes; // of the ring, for each warpgroup to stage its last tile in
    int landing_offset, landing_bytes; // pair_sums.cuh
    // These four are in K tiles.
    int send_interval, send_stagger; // between chunks, and between warpgroups
    int first_break;                 // when to call fetch_ahead(), if no chunk is pending
    int turn_tiles;                  // more than any job has, if the warpgroups take no turns
    int turns_always;
    destination to;
    factor_scales scales;
    first_lines lines[2]; // of A and B
};

// A consumer warpgroup's part of a job.
struct tile_part {
    region place; // those of its rows and columns that exist
    int width, k_tiles;
    int column, first_k_tile, k_step; // in the factors, for their scales
};

// With no K tiles if there is no job.
template <typename Traits>
DEVICE_FUNCTION tile_part next_part(const matmul_parameters &given, job_cursor &cursor, int group) {
    constexpr int ROWS = Traits::STRIPS * STRIP;
    const schedule &jobs = given.jobs;
    if (!has_job(jobs, cursor))
        return {};
    matmul_job job = next_job<Traits::IS_GROUPED>(jobs, cursor);
    const row_span a = span_of(jobs.operands[0], job), b = span_of(jobs.operands[1], job);
    // Rounded up, if there are splits. With a gate, they are still those of B.
    const int split_columns =
        Traits::IS_GATED ? jobs.operands[1].tiles.extent : (int)given.to.out.columns;
    region tile = {a.first + job.layer * given.to.layer_rows,
                   b.first + (job.layer & jobs.split_mask) * split_columns,
                   min(a.rows, jobs.operands[0].tiles.extent - a.first),
                   min(b.rows, split_columns - b.first)};
    if constexpr (Traits::IS_GROUPED) { // these were loaded, and a shuffle makes them uniform again
        tile.row = __shfl_sync(ALL_LANES, job.first_row, 0);
        tile.rows = __shfl_sync(ALL_LANES, job.rows, 0);
        job.k_tiles = __shfl_sync(ALL_LANES, job.k_tiles, 0);
    }
    const region place = part_of(tile, given.is_swapped, group * ROWS, 0, ROWS, Traits::WIDEST);
    // A warpgroup whose strips lie beyond the edge only keeps the ring turning.
    return {place,
            min(place.rows, place.columns) <= 0 ? 1
            : given.is_swapped                  ? place.rows
                                                : place.columns,
            job.k_tiles,
            b.first,
            start_along_k(job),
            step_along_k(job)};
}

template <typename Traits>
DEVICE_FUNCTION ring_reader reader_for(const matmul_parameters &given, ring_barriers &barriers,
                                       int group) {
    const int n_offset = given.ring.operands[!given.is_swapped].offset;
    return {.barriers = &barriers,
            .m = descriptor_at<Traits::M_K_MAJOR>(first_stage(barriers) +
                                                  group * Traits::STRIPS * sizeof(panel)),
            .n = descriptor_at<Traits::N_K_MAJOR>(first_stage(barriers) + n_offset),
            .stages = given.ring.stages,
            .rank = (int)blockIdx.x & given.jobs.cluster_shift,
            .writers = 1 + given.ring.is_shared,
            .stage_step = given.ring.stage_bytes >> 4,
            .back_step = (1 - given.ring.stages) * (given.ring.stage_bytes >> 4)};
}

// Nothing more is loaded after the last tile, so its chunks can all be staged at once, in the ring.
template <typename Traits>
DEVICE_FUNCTION void stage_in_ring(store_port &port, const matmul_parameters &given,
                                   ring_barriers &barriers) {
    sync_threads_on(CONSUMERS_BARRIER, Traits::WARPGROUPS * WARPGROUP); // every warp has read it
    port.buffers = first_stage(barriers) + port.group * given.last_tile_bytes;
    port.next = port.end = 0;
}

// Sends the last of the pending chunks.
template <int STRIPS, int HELD>
DEVICE_FUNCTION void send_held(held_tile<HELD> &held, store_port &port, bool is_rounded) {
    held.pending--;
    staging_buffer &staged = stage_chunk(port, [&](staging_buffer &buffer) {
        with_constant<0, HELD - 1, 1>(held.pending, [&]<int CHUNK>() {
            if (is_rounded)
                stage_matrices(buffer, held.chunks[CHUNK], port.is_swapped, thread_in_warpgroup());
            else
                stage_sums(port, buffer, held.chunks[CHUNK]);
        });
    });
    if (is_rounded)
        drain_chunk<STRIPS>(port, staged, held.place, held.pending);
    else
        send_sums(port, staged, staged_chunk<STRIPS>(port, held.place, held.pending));
}

template <int STRIPS, int HELD>
DEVICE_FUNCTION void send_all(held_tile<HELD> &held, store_port &port) {
#pragma unroll 1
    while (held.pending > 0)
        send_held<STRIPS>(held, port, true);
}

// With a beta, the addend comes into the L2 a main loop ahead, a line a thread.
DEVICE_FUNCTION void prefetch_output(const epilogue &to, const region &place) {
    constexpr int LINES_ACROSS = 8, LINE_BYTES = 128;
    const int bytes = element_bytes(to), offset = thread_in_warpgroup() % LINES_ACROSS * LINE_BYTES;
#pragma unroll 1
    for (int row = thread_in_warpgroup() / LINES_ACROSS;
         row < place.rows && offset < place.columns * bytes; row += WARPGROUP / LINES_ACROSS)
        prefetch_line(addend_for(to, static_cast<const char *>(to.out)) +
                      ((place.row + row) * to.pitch + place.column) * bytes + offset);
}

// What the epilogue will read.
template <int COUNT>
DEVICE_FUNCTION void fetch_ahead(uint32_t (&biases)[COUNT], const destination &to,
                                 const region &place) {
    if (to.path <= ROUNDED_BY_THREADS && to.out.bias)
        load_biases(biases, to.out, place);
    if (to.out.beta != 0)
        prefetch_output(to.out, place);
}

DEVICE_FUNCTION own_scales scales_of(const matmul_parameters &given, const tile_part &part) {
    return scales_for(given.scales, part.place, part.column, part.first_k_tile, part.k_step);
}

// Multiplies a part, and returns with its last products running. Meanwhile the chunks of the tile
// before leave one at a time, the warpgroups' in turn.
//
// Nothing hides the store of a block's last tile, unless its warpgroups end at different times. So
// they take turns at the last few K tiles, and each one stores while the next multiplies. A tile
// with an addend or a smooth activation cannot be held, and then they do so at every tile.
template <typename Traits, int BIASES>
DEVICE_FUNCTION void
multiply_part(float (&sums)[Traits::STRIPS][Traits::WIDEST / 2], uint32_t (&biases)[BIASES],
              const tile_part &part, bool takes_turns, const matmul_parameters &given,
              ring_reader &reader, held_tile<Traits::HELD_CHUNKS> &held, store_port &port) {
    const int group = port.group, turn_from = takes_turns & (group > 0)
                                                  ? part.k_tiles - given.turn_tiles
                                                  : part.k_tiles;
    int done = 0, end = held.pending > 0 ? 1 + group * given.send_stagger : given.first_break;
    bool must_fetch = !given.to.is_bare;
#pragma unroll 1
    do {
        end = min(end, done < turn_from ? turn_from : part.k_tiles);
        if (must_fetch & ((done > 0) | (end == part.k_tiles))) {
            fetch_ahead(biases, given.to, part.place);
            must_fetch = false;
        }
        if (Traits::WARPGROUPS > 1 && done == turn_from)
            sync_threads_on(TURN_BARRIERS + group - 1, 2 * WARPGROUP);
        if constexpr (Traits::Format::IS_SCALED)
            promote_k_tiles<typename Traits::Format>(sums, scales_of(given, part), reader, done,
                                                     end, part.k_tiles);
        else
            multiply_k_tiles<typename Traits::Format, Traits::M_K_MAJOR, Traits::N_K_MAJOR>(
                sums, part.width, reader, done, end);
        done = end;
#pragma unroll 1
        for (bool more = Traits::HOLDS && held.pending > 0; more;
             more = (held.pending > 0) & (done == part.k_tiles)) {
            if (given.ends_straight)
                send_held_straight<Traits::STRIPS>(held, port);
            else
                send_held<Traits::STRIPS>(held, port, given.to.path <= ROUNDED_BY_THREADS);
        }
        end = held.pending > 0 ? done + given.send_interval : part.k_tiles;
    } while (done < part.k_tiles);
    if (takes_turns & (group + 1 < Traits::WARPGROUPS))
        arrive_on(TURN_BARRIERS + group, 2 * WARPGROUP);
}

template <typename Traits>
DEVICE_FUNCTION void consume(const matmul_parameters &given, const operand_maps &out_maps,
                             ring_barriers &barriers, int group, int warp) {
    constexpr int STRIPS = Traits::STRIPS;
    const destination &to = given.to;
    store_port port = {.to = to,
                       .maps = out_maps,
                       .group = group,
                       .warp = warp,
                       .is_swapped = given.is_swapped != 0,
                       .rounded = Traits::Format::ROUNDED,
                       .buffers =
                           first_stage(barriers) + to.staging_offset + group * to.staging_bytes,
                       .end = to.staging_bytes};
    ring_reader reader = reader_for<Traits>(given, barriers, group);
    held_tile<Traits::HELD_CHUNKS> held = {};
    job_cursor cursor = first_job(given.jobs);
    tile_part next = next_part<Traits>(given, cursor, group);
    if constexpr (Traits::M_K_MAJOR && Traits::N_K_MAJOR)
        if (given.ring.row_bytes < K_TILE_BYTES)
            clear_row_ends<Traits::WARPGROUPS * WARPGROUP>(barriers, given.ring,
                                                           (int)thread_index_here() - WARPGROUP);
    wait_for_previous_grid();
    if (group == 0 && warp < 2 && to.map_columns > 0 && elect_one())
        tma_prefetch_map(&out_maps.by_size[warp]);
    while (next.k_tiles > 0) {
        const tile_part part = next;
        const bool is_last = !has_job(given.jobs, cursor),
                   takes_turns = Traits::WARPGROUPS > 1 && (is_last | (given.turns_always != 0)) &
                                                               (part.k_tiles > given.turn_tiles);
        uint32_t biases[ceil_div(Traits::WIDEST, 2 * WARP)] = {};
        float sums[STRIPS][Traits::WIDEST / 2];  // the first product overwrites them
        if constexpr (Traits::Format::IS_SCALED) // but a promotion adds
            memset(sums, 0, sizeof sums);
        multiply_part<Traits>(sums, biases, part, takes_turns, given, reader, held, port);
        next = next_part<Traits>(given, cursor, group);
#pragma unroll
        for (auto &strip : sums)
            wgmma_finish(strip);
        release_previous(reader);
        if constexpr (Traits::Format::IS_SCALED)
            if (given.scales.kind == CB_ROW_SCALES && min(part.place.rows, part.place.columns) > 0)
                apply_row_scales(sums, scales_of(given, part), part.place.columns);

        if (is_last & !takes_turns) {
            float4 *landing = reinterpret_cast<float4 *>(
                first_stage(barriers) + given.landing_offset + group / 2 * given.landing_bytes);
            const bool has_sums = STRIPS > 1 || !given.jobs.halves_k ||
                                  add_pair_sums(sums, part.width, group, landing, barriers);
            stage_in_ring<Traits>(port, given, barriers);
            if (!has_sums)
                return;
            if (!Traits::IS_GATED && given.ends_straight) {
                round_and_send<true>(sums, part.place, biases, port);
                return tma_store_wait<0>();
            }
        } else if (!Traits::IS_GATED && takes_turns && given.ends_straight) {
            round_and_send<false>(sums, part.place, biases, port);
            return tma_store_wait<0>();
        }
        if constexpr (Traits::IS_GATED) {
            gate_and_send(sums, part.width, part.place, port);
        } else if (to.is_held) {
            round_and_hold(held, sums, part.width, part.place, biases, port);
        } else if (to.path <= ROUNDED_BY_THREADS) {
            if (to.out.beta != 0)
                add_and_send(sums, part.width, part.place, biases, port);
            else
                activate_and_send(sums, part.width, part.place, biases, port);
            held = {}; // or its registers would not have been free for that
        } else {
            stage_and_hold(held, sums, part.width, part.place, is_last | !Traits::HOLDS, port);
        }
        if constexpr (!Traits::HOLDS) {
            send_all<STRIPS>(held, port);
            held = {};
        }
    }
    send_all<STRIPS>(held, port);
    tma_store_wait<0>(); // shared memory must outlive the stores that read it
}
