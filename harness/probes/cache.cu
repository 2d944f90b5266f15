// Latency and bandwidth against the size of what is read again and again. Each cache is a plateau,
// and a load's cache operator says which of them may keep its data.
#include "harness/probes/lab.cuh"

#include <ptx/cache.cuh>
#include <ptx/timer.cuh>

enum cache_operator { IN_L1, IN_L2_ONLY, NOT_ALLOCATED };
static const char *const OPERATORS[] = {"ld.ca", "ld.cg", "ld.nc.L1::no_allocate"};

template <cache_operator OPERATOR>
DEVICE_FUNCTION uint4 load(const uint4 *from) {
    uint4 to;
    if (OPERATOR == NOT_ALLOCATED)
        return load_once(from);
    if (OPERATOR == IN_L1)
        asm volatile("ld.global.ca.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                     : "l"(from));
    else
        asm volatile("ld.global.cg.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                     : "l"(from));
    return to;
}

// ---- Latency: each line holds the number of the next, in one cycle that no prefetcher can guess.

constexpr int LINE_BYTES = 128, LINE_CHUNKS = LINE_BYTES / sizeof(uint4), HOPS = 4099;

SHARED_FUNCTION uint32_t line_after(uint32_t line, uint32_t lines) {
    return (line * 1664525 + 1013904223) & (lines - 1); // of full period for any power of two
}

static __global__ void link_kernel(uint4 *chain, uint32_t lines) {
    for (int64_t i = first_item(); i < (int64_t)lines * LINE_CHUNKS; i += item_step())
        chain[i] = {line_after(i / LINE_CHUNKS, lines)};
}

// The block reads every line once, and then one thread hops. It reports over the first line.
template <cache_operator OPERATOR>
static __global__ void __launch_bounds__(1024) chase_kernel(uint4 *chain, uint32_t lines) {
    __shared__ volatile uint32_t zero;
    uint32_t seen = 0;
    for (uint32_t line = threadIdx.x; line < lines; line += blockDim.x)
        seen |= load<OPERATOR>(&chain[line * LINE_CHUNKS]).y;
    zero = seen;
    __syncthreads(); // the caches hold what they can
    if (threadIdx.x > 0)
        return;
    uint32_t line = zero;
    const uint64_t start = sm_cycles();
    for (int hop = 0; hop < HOPS; hop++)
        line = load<OPERATOR>(&chain[line * LINE_CHUNKS]).x;
    chain->z = line;
    chain->w = sm_cycles() - start;
}

template <cache_operator OPERATOR>
static cb_status chase(lab *on, int64_t bytes) {
    static const heading LATENCY = {"latency", "working set (KiB)", "cycles a load"};
    const uint32_t lines = bytes / LINE_BYTES, *report = nullptr;
    auto *chain = reinterpret_cast<uint4 *>(on->out);
    timing timed;
    TRY(time_on_host(on, 1, &timed, [&] {
        TRY(launch(on->context, link_kernel, grid_stride(on->context, lines), chain, lines));
        return launch(on->context, chase_kernel<OPERATOR>, {1, 1024}, chain, lines);
    }));
    uint32_t last = 0;
    for (int hop = 0; hop < HOPS; hop++)
        last = line_after(last, lines);
    TRY(fetch(on, &chain->z, 2, &report));
    TRY(check_on_host(on, "the last line", report, 1, [=](int64_t) { return last; }));
    note(on, &LATENCY, OPERATORS[OPERATOR], bytes / KIB, (double)report[1] / HOPS);
    return CB_SUCCESS;
}

// ---- Bandwidth: each block goes round its own part of the working set, a row of 4 KiB at a step.
// Were the parts shared, the card would merge the blocks' requests, and the L2 would seem wider.

constexpr int BLOCKS = 1024, THREADS = 256, WARPS = THREADS / WARP, STEPS = 384;

template <cache_operator OPERATOR>
static __global__ void circle_kernel(const uint4 *source, uint32_t rows, uint32_t *out) {
    uint32_t sum = 0;
    const uint4 *own = &source[blockIdx.x * rows * THREADS + threadIdx.x];
#pragma unroll 2
    for (uint32_t step = 0, row = 0; step < STEPS; step++, row = row + 1 == rows ? 0 : row + 1)
        sum += sum_of(load<OPERATOR>(&own[row * THREADS]));
    store_warp_sum(out, sum);
}

template <cache_operator OPERATOR>
static cb_status circle(lab *on, int64_t bytes) {
    static const heading BANDWIDTH = {"bandwidth", "working set (MiB)", "GB/s"};
    constexpr int64_t ROW_BYTES = THREADS * sizeof(uint4);
    const uint32_t rows = bytes / ROW_BYTES / BLOCKS;
    timing timed;
    TRY(time_kernel(on, &timed, circle_kernel<OPERATOR>, {BLOCKS, THREADS},
                    reinterpret_cast<const uint4 *>(on->source), rows, on->out));
    TRY(check_out(on, "a warp's sum", BLOCKS * WARPS, [=](int64_t warp) {
        uint32_t sum = 0;
        for (int step = 0; step < STEPS; step++)
            sum += sum_of_warp_chunks((warp / WARPS * rows + step % rows) * WARPS + warp % WARPS);
        return sum;
    }));
    note(on, &BANDWIDTH, OPERATORS[OPERATOR], bytes / MIB,
         gb_per_second(ROW_BYTES * STEPS * BLOCKS, timed));
    return CB_SUCCESS;
}

template <cache_operator OPERATOR>
static cb_status try_operator(lab *on) {
    static const int circled_mib[] = {8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512};
    for (int64_t bytes = 32 * KIB; bytes <= BUFFER_BYTES; bytes *= 2)
        TRY(chase<OPERATOR>(on, bytes));
    for (const int mib : circled_mib)
        TRY(circle<OPERATOR>(on, mib * MIB));
    return CB_SUCCESS;
}

static cb_status cache(lab *on) {
    TRY(try_operator<IN_L1>(on));
    TRY(try_operator<IN_L2_ONLY>(on));
    return try_operator<NOT_ALLOCATED>(on);
}

PROBE(cache, "How far away, and how wide, are the L1, the L2 and the memory?")
