// Each wrapper used correctly. test_wrappers.c says what must come out.
#include "tests/kernels/staging.cuh"

#include <ptx/arithmetic.cuh>
#include <ptx/cache.cuh>
#include <ptx/cluster.cuh>
#include <ptx/cp_async.cuh>
#include <ptx/mma.cuh>
#include <ptx/ordering.cuh>
#include <ptx/system.cuh>
#include <ptx/wgmma.cuh>

// Lane l copies row l, in one group a chunk. Chunk c keeps only its first c values.
static __global__ void copy_async_kernel(const uint16_t *matrix, float *out) {
    staging &shared = dynamic_shared<staging>();
    const int row = (int)threadIdx.x;
    for (int chunk = 0; chunk < ROW_CHUNKS; chunk++) {
        copy_async(chunk_at(shared.tile, row, chunk), matrix + row * SPECIMEN_COLUMNS + chunk * 8,
                   2 * chunk);
        copy_async_commit();
    }
    copy_async_wait<0>();
    __syncwarp();
    write_out(shared, out, WARP);
}

cb_status run_copy_async(cb_context *context, const uint16_t *matrix, float *out) {
    return launch(context, copy_async_kernel, {1, WARP, sizeof(staging)}, matrix, out);
}

// Rows 0 to 15 times rows 0 to 7, over the first 16 columns.
static __global__ void mma_kernel(const uint16_t *matrix, float *out) {
    __shared__ uint4 rows[WARP];
    const int lane = (int)threadIdx.x;
    rows[lane] =
        *reinterpret_cast<const uint4 *>(matrix + lane % 16 * SPECIMEN_COLUMNS + lane / 16 * 8);
    __syncwarp();
    uint32_t a[4] = {};
    float sums[4] = {};
    load_matrices(a, &rows[lane]);
    mma_16x8x16(sums, a, a[0], a[2]);
    for (int i = 0; i < 4; i++)
        out[(lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = sums[i];
}

cb_status run_mma(cb_context *context, const uint16_t *matrix, float *out) {
    return launch(context, mma_kernel, {1, WARP}, matrix, out);
}

// A box that hangs over the bottom and the right of the matrix.
static __global__ void tma_edges_kernel(const __grid_constant__ CUtensorMap map, float *out) {
    staging &shared = dynamic_shared<staging>();
    start_box(shared, &map, 101, 24);
    mbarrier_wait(&shared.landed, 0);
    write_out(shared, out, SPECIMEN_ROWS);
}

cb_status run_tma_edges(cb_context *context, const uint16_t *matrix, float *out) {
    return launch_with_map(context, tma_edges_kernel, matrix, out);
}

// A box of 8 rows by 24 columns, read back as if it were part of a whole tile.
static __global__ void narrow_load_kernel(const __grid_constant__ CUtensorMap map, float *out) {
    staging &shared = dynamic_shared<staging>();
    mbarrier_init(&shared.landed, 1);
    mbarrier_publish_inits();
    mbarrier_arrive_expecting(&shared.landed, 8 * 24 * sizeof(uint16_t));
    tma_load(&shared.tile, &map, 0, 0, &shared.landed);
    mbarrier_wait(&shared.landed, 0);
    for (int i = 0; i < 8 * 24; i++)
        out[i] = value_in(shared, i / 24, i % 24);
}

cb_status run_narrow_load(cb_context *context, const uint16_t *matrix, float *out) {
    CUtensorMap map;
    TRY(make_narrow_map(&map, {matrix, 2, SPECIMEN_ROWS, SPECIMEN_COLUMNS, SPECIMEN_COLUMNS}, 8,
                        24));
    return launch(context, narrow_load_kernel, {1, 1, sizeof(staging)}, map, out);
}

// Block 0 loads for both. Block 1 writes out what it got, and then tells block 0.
static __global__ void multicast_kernel(const __grid_constant__ CUtensorMap map, float *out) {
    staging &shared = dynamic_shared<staging>();
    if (threadIdx.x == 0) {
        mbarrier_init(&shared.landed, 1);
        mbarrier_init(&shared.answered, (int)blockDim.x);
        mbarrier_publish_inits();
        mbarrier_arrive_expecting(&shared.landed, sizeof shared.tile);
    }
    cluster_sync();
    if (cluster_rank() == 0 && threadIdx.x == 0)
        tma_multicast(&shared.tile, &map, 0, 0, &shared.landed, 0b11);
    mbarrier_wait(&shared.landed, 0);
    if (cluster_rank() == 1) {
        write_out(shared, out, SPECIMEN_ROWS);
        mbarrier_arrive_in(&shared.answered, 0);
    } else {
        mbarrier_wait(&shared.answered, 0);
    }
    cluster_sync();
}

cb_status run_multicast(cb_context *context, const uint16_t *matrix, float *out) {
    return launch_with_map(context, multicast_kernel, matrix, out, 2);
}

// Word w of row r of matrix m holds 100m + 4r + w. The four lie side by side, and TMA stores
// them to a matrix that is one row shorter than the box.
static __global__ void store_matrices_kernel(const __grid_constant__ CUtensorMap map) {
    auto &tile = dynamic_shared<swizzled_tile<8>>();
    const int lane = (int)threadIdx.x;
    uint32_t matrices[4];
    for (int matrix = 0; matrix < 4; matrix++)
        matrices[matrix] = __float_as_uint((float)(100 * matrix + lane));
    store_matrices(chunk_at(tile, lane % 8, lane / 8), matrices);
    fence_async_proxy();
    sync_threads_on(1, WARP);
    if (elect_one()) {
        tma_store(&map, 0, 0, &tile);
        tma_store_commit();
        tma_store_wait<0>();
    }
}

cb_status run_store_matrices(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    CUtensorMap map;
    TRY(make_tensor_map(&map, {out, sizeof(float), 7, 16, 16}, 8));
    return launch(context, store_matrices_kernel, {1, WARP, SWIZZLE_BYTES}, map);
}

// Which parities pass after 0, 1, 2 and 3 arrivals at a barrier that takes two a phase. The
// warpgroup also lends out some registers and takes them back, which must change nothing.
static __global__ void __launch_bounds__(128, 8) parity_kernel(float *out) {
    __shared__ mbarrier barrier;
    if (HAS_WGMMA) { // only Hopper's own code has setmaxnreg
        shrink_registers<24>();
        grow_registers<32>();
    }
    if (threadIdx.x > 0)
        return;
    mbarrier_init(&barrier, 2);
    for (int arrivals = 0; arrivals < 4; arrivals++) {
        for (int parity = 0; parity < 2; parity++)
            out[arrivals * 2 + parity] = mbarrier_wait_for(&barrier, parity, 4);
        mbarrier_arrive(&barrier);
    }
}

cb_status run_parity_waits(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, parity_kernel, {1, 128}, out);
}

static __global__ void chained_kernel(float *out, int link) {
    let_next_grid_start();
    wait_for_previous_grid();
    out[link] = link == 0 ? 1 : out[link - 1] + 1;
}

cb_status run_chained_grids(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    for (int link = 0; link < 50; link++)
        TRY(launch(context, chained_kernel, {.grid = 1, .block = 1, .starts_early = true}, out,
                   link));
    return CB_SUCCESS;
}

static __global__ void shuffle_kernel(float *out) {
    const float lane = (float)threadIdx.x;
    out[threadIdx.x] = __shfl_sync(ALL_LANES, lane, 7);
    out[threadIdx.x + WARP] = __shfl_xor_sync(ALL_LANES, lane, 5);
    out[threadIdx.x + 2 * WARP] = __shfl_down_sync(ALL_LANES, lane, 3);
}

cb_status run_shuffles(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, shuffle_kernel, {1, WARP}, out);
}

// The sums' errors are counted as -1, 0 or 1, since their size depends on the order of the adding.
static __global__ void arithmetic_kernel(float *out) {
    const double lane = threadIdx.x, tiny = threadIdx.x == 5 ? 1 : 0x1p-70;
    const auto sign_of = [](double error) { return (float)((error > 0) - (error < 0)); };
    const float found[] = {(float)sum_of_warp<false>(lane * lane),
                           (float)sum_of_warp<true>(lane * lane),
                           sign_of(sum_of_warp<false>(tiny) - 1),
                           sign_of(sum_of_warp<true>(tiny) - 1),
                           sign_of(sum_of_warp<false>(-tiny) + 1),
                           sign_of(sum_of_warp<true>(-tiny) + 1),
                           at_least((float)lane, 9),
                           (float)isnan(at_least(threadIdx.x % 2 ? NAN : -INFINITY, 9))};
    for (int i = 0; i < (int)COUNT_OF(found); i++)
        out[i * WARP + threadIdx.x] = found[i];
}

cb_status run_arithmetic(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, arithmetic_kernel, {1, WARP}, out);
}

static __global__ void streaming_copy_kernel(const uint16_t *matrix, float *out) {
    const uint4 *chunk = reinterpret_cast<const uint4 *>(matrix) + threadIdx.x;
    const uint4 bits = threadIdx.x % 2 ? load_once(chunk) : load_past_l1(chunk);
    store_streaming(reinterpret_cast<uint4 *>(out) + threadIdx.x,
                    {bits.x << 16, bits.y << 16, bits.z << 16, bits.w << 16});
}

cb_status run_streaming_copy(cb_context *context, const uint16_t *matrix, float *out) {
    return launch(context, streaming_copy_kernel, {1, WARP}, matrix, out);
}

// Three lines of ones, of which the middle one is discarded and then written again.
static __global__ void discard_kernel(float *out) {
    out[threadIdx.x] = 1;
    __syncthreads(); // all three are written
    if (threadIdx.x == 0)
        discard_line(&out[WARP]);
    __syncthreads(); // before the line is written again
    if (threadIdx.x / WARP == 1)
        out[threadIdx.x] = 2;
}

cb_status run_discard(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, discard_kernel, {1, 3 * WARP}, out);
}

// Block b writes b + 1, and the last to finish adds them up. A plain release must count as well.
template <bool BY_FENCES>
static __global__ void last_block_kernel(resident_state *resident, float *out) {
    resident->partials[blockIdx.x] = (float)blockIdx.x + 1;
    increment_release(&resident->counters[1]);
    if (BY_FENCES)
        __threadfence();
    if ((BY_FENCES ? atomicAdd(resident->counters, 1U)
                   : increment_acquire_release(resident->counters)) < gridDim.x - 1)
        return;
    if (BY_FENCES)
        __threadfence();
    for (unsigned block = 0; block < gridDim.x; block++)
        out[0] += resident->partials[block];
    out[1] = (float)resident->counters[1];
    resident->counters[0] = resident->counters[1] = 0;
}

cb_status run_ticketed_sum(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, last_block_kernel<false>, {100, 1}, context->resident, out);
}

cb_status run_fenced_sum(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, last_block_kernel<true>, {100, 1}, context->resident, out);
}

static __global__ void timer_kernel(float *out) {
    const uint64_t cycles = sm_cycles(), start = global_nanoseconds();
    for (int poll = 0; poll < 1 << 20 && out[0] == 0; poll++)
        out[0] = global_nanoseconds() > start + 5000;
    out[1] = sm_cycles() > cycles;
    out[2] = sm_number() < 1024;
}

cb_status run_timers(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, timer_kernel, {1, 1}, out);
}

// One thread, through each kind of store and load, and then a wait whose deadline passes.
static __global__ void system_words_kernel(uint64_t *word, float *out) {
    store_relaxed(word, 1);
    out[0] = (float)load_acquire(word);
    store_release(word, 2);
    out[1] = (float)load_relaxed(word);
    const uint64_t deadline = global_nanoseconds() + 1000;
    dawdle(2000);
    out[2] = may_change(word, 2, deadline) ? 0 : 3;
    *word = 0;
}

cb_status run_system_words(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    return launch(context, system_words_kernel, {1, 1}, reinterpret_cast<uint64_t *>(out + 4), out);
}
