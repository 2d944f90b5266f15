// The ring between the loaders and the consumers, and each side's loop over K.
//
//     one or two loader warps   --TMA-->  | M tile | N tile |  --wgmma-->  one to three warpgroups
//     for each of A and B                   up to 16 stages
//
// A source says where the tiles of A or of B come from. It is an operand_maps with two functions:
//
//     origin = origin_of(source, span, is_k_major)    once a job
//     load_tile(source, origin, k_tile, target)       starts the copy of one K tile
//
// TMA supplies zeros beyond the end of K, so neither loop ever sees an edge.
#pragma once

#include "common/matmul/format.cuh"
#include "common/matmul/scheduler.cuh"
#include "common/ring.cuh"
#include "common/swizzle.cuh"
#include "common/tensor_map.h"
#include "common/with_constant.cuh"

#include <ptx/cluster.cuh>
#include <ptx/tma.cuh>

// A map's box is fixed, so each size of tile has its own. The narrow box also serves an edge tile,
// so that TMA moves just the rows that are left and does not fill a wide box up with zeros.
// The rest of such a tile keeps what it had, and only reaches sums that are never stored.
struct operand_maps {
    CUtensorMap by_size[2]; // wide, and narrow
};

// encode(map, box_rows) makes either.
template <typename Encode>
static cb_status make_operand_maps(operand_maps *maps, const axis_tiles &tiles, Encode encode) {
    TRY(encode(&maps->by_size[0], tiles.wide_count > 0 ? tiles.wide : tiles.narrow));
    maps->by_size[1] = maps->by_size[0];
    return tiles.wide_count > 0 && tiles.count > tiles.wide_count
               ? encode(&maps->by_size[1], tiles.narrow)
               : CB_SUCCESS;
}

struct load_target {
    int is_narrow;
    uint8_t *tile;
    int bytes;
    mbarrier *full;
    tma_receivers receivers;
    uint64_t policy;
};

// One operand's part of a stage.
struct stage_part {
    uint64_t policy;
    int offset;   // in bytes
    int row_mask; // 63 if it arrives in whole panels (swizzle.cuh), and otherwise 0
    int is_multicast;
    int loaded_waves; // after which every stage has it already
};

struct ring_plan {
    int stages, loaders, stage_bytes;
    int row_bytes;          // that TMA loads
    int is_shared;          // with the other block of the cluster, which multicasts into it
    stage_part operands[2]; // A and B
};

struct alignas(BARRIER_BYTES) ring_barriers {
    mbarrier full[MOST_STAGES], empty[MOST_STAGES];
    mbarrier landed[4]; // pair_sums.cuh
};
static_assert(sizeof(ring_barriers) == BARRIER_BYTES && BARRIER_BYTES % SWIZZLE_BYTES == 0);
static_assert(K_TILE_BYTES == ROW_BYTES && WIDTH_STEP * ROW_BYTES == SWIZZLE_BYTES,
              "a tile of any width is whole periods of the swizzle");

// The stages follow the barriers.
DEVICE_FUNCTION uint8_t *first_stage(ring_barriers &barriers) {
    return reinterpret_cast<uint8_t *>(&barriers + 1);
}

// mbarrier.init takes uniform operands, so a barrier for each lane would compile to a loop over the
// lanes (gemm/25). Instead one thread of each of four warps sets up every fourth barrier.
DEVICE_FUNCTION void init_barriers(ring_barriers &barriers, int first, int readers) {
    constexpr int STEP = 4, WRITERS = 2;
#pragma unroll
    for (int stage = 0; stage < MOST_STAGES; stage += STEP) {
        mbarrier_init(&barriers.full[first + stage], WRITERS);
        mbarrier_init(&barriers.empty[first + stage], readers);
    }
    mbarrier_init(&barriers.landed[first], 1);
    mbarrier_publish_inits();
}

// The block's named barriers. Each consumer warpgroup has one of each of the last two kinds.
enum { START_BARRIER = 1, CONSUMERS_BARRIER, GROUP_BARRIERS, TURN_BARRIERS = GROUP_BARRIERS + 3 };

// Every thread of the block calls this once, before it uses an mbarrier, its own or its peer's.
template <int THREADS>
DEVICE_FUNCTION void wait_for_barriers(const schedule &jobs) {
    if (jobs.cluster_shift == 0)
        sync_roles_on(START_BARRIER, THREADS);
    else
        cluster_sync_relaxed();
}

// The consumers zero what narrow boxes leave alone, once, while the first loads are on their way.
template <int THREADS>
DEVICE_FUNCTION void clear_row_ends(ring_barriers &barriers, const ring_plan &ring, int thread) {
    uint4 *chunks = reinterpret_cast<uint4 *>(first_stage(barriers));
    if (((thread ^ thread / ROW_CHUNKS) % ROW_CHUNKS) * CHUNK_BYTES >= ring.row_bytes)
#pragma unroll 4
        for (int i = thread; i < ring.stages * ring.stage_bytes / CHUNK_BYTES; i += THREADS)
            chunks[i] = {};
    fence_async_proxy();                         // this thread's writes come before wgmma's reads
    sync_threads_on(CONSUMERS_BARRIER, THREADS); // and every warp has made its own
}

// Where a job's tile of an operand lies in its map. A group's tile takes the narrow box if it can.
template <bool IS_GROUPED>
DEVICE_FUNCTION row_span span_in_map(const schedule &jobs, int operand, const matmul_job &job) {
    const operand_schedule &of = jobs.operands[operand];
    const int is_narrow = job.rows <= of.tiles.narrow;
    if (IS_GROUPED && operand == 0)
        return {job.first_row, is_narrow ? of.tiles.narrow : of.tiles.wide, is_narrow};
    row_span span = span_of(of, job);
    span.first += job.layer * of.layer_rows;
    return span;
}

// A loader warp of one operand, all of whose work one thread does. It takes K tiles `k`,
// k + loaders, and so on, from job to job. The two blocks of a cluster fetch alternate K tiles of
// the operand that they share, each for both.
template <int THREADS, bool IS_GROUPED, typename Source>
DEVICE_FUNCTION void produce(const Source &source, int operand, const schedule &jobs,
                             const ring_plan &ring, ring_barriers &barriers, int k) {
    const stage_part part = ring.operands[operand];
    job_cursor cursor = first_job(jobs);
    matmul_job job = next_job<IS_GROUPED>(jobs, cursor);
    row_span span = span_in_map<IS_GROUPED>(jobs, operand, job);
    const bool is_loader = elect_one() & (k < ring.loaders) & (job.k_tiles > 0);
    ring_place place = {.stage = k, .parity = 1}; // of the lap before
    const auto move_on = [&] {
        k += ring.loaders;
        place.stage += ring.loaders;
        if (place.stage >= ring.stages)
            place = {place.stage - ring.stages, place.parity ^ 1};
    };
    if (is_loader) // any sooner, and it would hold up the finding of the job
        tma_prefetch_map(&source.by_size[span.is_narrow]);
    wait_for_barriers<THREADS>(jobs);
    if (!is_loader)
        return;
    wait_for_previous_grid();
    do {
        const auto origin = origin_of(source, span, part.row_mask == 0);
        const int rows = job.wave < part.loaded_waves ? span.rows : 0;
        const int bytes =
            min((rows + part.row_mask) & ~part.row_mask, jobs.operands[operand].tiles.wide) *
            ring.row_bytes;
        const int step = step_along_k(job),
                  start = start_along_k(job) + job.layer * jobs.operands[operand].layer_k_tiles;
#pragma unroll 1
        for (; k < job.k_tiles; move_on()) {
            const tma_receivers receivers = {.own = !part.is_multicast && bytes > 0,
                                             .pair = (part.is_multicast & (k ^ blockIdx.x)) != 0};
            const load_target target = {
                span.is_narrow,
                first_stage(barriers) + part.offset + place.stage * ring.stage_bytes,
                bytes,
                &barriers.full[place.stage],
                receivers,
                part.policy};
            mbarrier_wait_briefly(&barriers.empty[place.stage], place.parity);
            load_tile(source, origin, start + k * step, target);
            mbarrier_arrive_expecting(target.full, bytes);
        }
        k -= job.k_tiles;
        job = next_job<IS_GROUPED>(jobs, cursor);
        span = span_in_map<IS_GROUPED>(jobs, operand, job);
    } while (job.k_tiles > 0);
    // The other block's consumers arrive on this block's barriers, which must outlive their last
    // lap.
#pragma unroll 1
    for (; ring.is_shared && k < ring.stages; move_on())
        mbarrier_wait_briefly(&barriers.empty[place.stage], place.parity);
}

// A consumer warpgroup's view of the ring.
struct ring_reader {
    ring_barriers *barriers;
    uint64_t m, n; // its operands' descriptors in the next stage
    int stages;
    int rank, writers;         // this block in its cluster, and how many blocks fill its ring
    int stage_step, back_step; // from a descriptor to that of the next stage, or of the first
    ring_place place;
    int previous; // the stage that the latest products read
};

template <bool K_MAJOR>
DEVICE_FUNCTION uint64_t descriptor_at(const uint8_t *tile) {
    const panel &rows = *reinterpret_cast<const panel *>(tile);
    return K_MAJOR ? tile_descriptor(rows, 0) : panel_descriptor(rows);
}

// Either block of a cluster may write to this block's stage, so both must hear that it is free.
DEVICE_FUNCTION void release_previous(const ring_reader &reader) {
    const int lane = threadIdx.x % WARP;
    if (lane < reader.writers)
        mbarrier_arrive_in(&reader.barriers->empty[reader.previous], lane ^ reader.rank);
}

// The descriptors move along too, so that only a constant is added between two wgmmas.
DEVICE_FUNCTION void move_on(ring_reader &reader) {
    const int by = reader.place.stage + 1 == reader.stages ? reader.back_step : reader.stage_step;
    reader.m = moved(reader.m, by);
    reader.n = moved(reader.n, by);
    reader.previous = reader.place.stage;
    advance(reader.place, reader.stages);
}

// Multiplies K tiles `begin` to `end` of a job, and returns with the last one's products running.
// The width is part of the instruction, so there is a loop for each, on the same registers.
template <typename Format, bool M_K_MAJOR, bool N_K_MAJOR, int STRIPS, int COUNT>
DEVICE_FUNCTION void multiply_k_tiles(float (&sums)[STRIPS][COUNT], int width, ring_reader &reader,
                                      int begin, int end) {
    constexpr int M_STEP = M_K_MAJOR ? DESCRIPTOR_K_STEP : PANEL_K_STEP,
                  N_STEP = N_K_MAJOR ? DESCRIPTOR_K_STEP : PANEL_K_STEP;
    with_constant<WIDTH_STEP, 2 * COUNT, WIDTH_STEP>(width, [&]<int WIDTH>() {
        int k = begin;
#pragma unroll 1
        do {
            mbarrier_wait_briefly(&reader.barriers->full[reader.place.stage], reader.place.parity);
            wgmma_fence();
#pragma unroll
            for (int step = 0; step < Format::STEPS; step++)
#pragma unroll
                for (int strip = 0; strip < STRIPS; strip++)
                    Format::template multiply<WIDTH, M_K_MAJOR, N_K_MAJOR>(
                        sums[strip], moved(reader.m, strip * sizeof(panel) / 16 + step * M_STEP),
                        moved(reader.n, step * N_STEP), k > 0 || step > 0);
            wgmma_commit();
            wgmma_wait<1>(); // the previous stage has been read
            if (k > 0)
                release_previous(reader);
            move_on(reader);
        } while (++k < end);
    });
}
