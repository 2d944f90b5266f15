// Memory answers a warp's load in sectors of 32 bytes, however little of each the lanes want.
//
//     stride 1, offset 0   |########|########|########|########|            4 sectors
//     stride 1, offset 1   |.#######|########|########|########|#.......|   5
//     stride 2             |#.#.#.#.|#.#.#.#.|#.#.#.#.|#.#.#.#.| ...        8
#include "harness/probes/lab.cuh"

constexpr int BLOCKS = 1024, THREADS = 256, GRID = BLOCKS * THREADS;
constexpr int SECTOR_BYTES = 32, SECTOR_WORDS = SECTOR_BYTES / sizeof(uint32_t);

struct pattern {
    int stride, offset; // in words
};

static __global__ void strided_kernel(const uint32_t *source, pattern reading, int loads,
                                      uint32_t *out) {
    const uint32_t *own = source + reading.offset + first_item() * reading.stride;
    uint32_t sum = 0;
#pragma unroll 8
    for (int i = 0; i < loads; i++)
        sum += own[(int64_t)i * GRID * reading.stride];
    out[first_item()] = sum;
}

static int sectors_of(pattern reading) {
    const auto sector = [=](int lane) {
        return (reading.offset + lane * reading.stride) / SECTOR_WORDS;
    };
    int sectors = 1;
    for (int lane = 1; lane < WARP; lane++)
        sectors += sector(lane) != sector(lane - 1);
    return sectors;
}

static const heading SPEEDS[] = {{"bandwidth by stride", "stride (words)", "GB/s"},
                                 {"bandwidth by offset", "offset (words)", "GB/s"}};
static const heading SECTORS[] = {{"sectors by stride", "stride (words)", "sectors a request"},
                                  {"sectors by offset", "offset (words)", "sectors a request"}};

// The strides first, and then the offsets.
static const pattern PATTERNS[] = {{1, 0}, {2, 0}, {4, 0}, {8, 0}, {16, 0}, {32, 0},
                                   {1, 0}, {1, 1}, {1, 4}, {1, 8}, {1, 12}, {1, 16}};
constexpr size_t STRIDES = 6;

static cb_status coalescing(lab *on) {
    double counts[COUNT_OF(PATTERNS)];
    const bool counted =
        count_with_ncu(on, "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio",
                       counts, COUNT_OF(counts));
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        const pattern reading = PATTERNS[i];
        const int loads = BUFFER_WORDS / GRID / reading.stride;
        timing timed;
        TRY(time_kernel(on, &timed, strided_kernel, {BLOCKS, THREADS}, on->source, reading, loads,
                        on->out));
        TRY(check_out(on, "a thread's sum", GRID, [=](int64_t thread) {
            return sum_of_words(reading.offset + thread * reading.stride, GRID * reading.stride,
                                loads);
        }));

        const bool shifts = i >= STRIDES;
        const int at = shifts ? reading.offset : reading.stride;
        note(on, &SPEEDS[shifts], "bytes that were wanted", at,
             gb_per_second((int64_t)GRID * loads * sizeof(uint32_t), timed));
        note(on, &SECTORS[shifts], "predicted", at, sectors_of(reading));
        if (counted)
            note(on, &SECTORS[shifts], "counted by ncu", at, counts[i]);
    }
    return CB_SUCCESS;
}

PROBE(coalescing, "What do a stride and a misaligned start cost a warp's loads?")
