// A loader needs about a thousand cycles to reach its first load, which then waits as long again
// for DRAM. The consumers have nothing to do until then. So they bring the first two K tiles of
// every row into the L2, a line of each operand a thread, whichever block it is for.
//
// A prefetch reads nothing that a kernel can see, so it need not wait for the previous grid.
#pragma once

#include "common/launch.cuh"
#include "common/matmul/plan.h"

#include <ptx/cache.cuh>

// Any more, and the first K tile queues behind the others.
constexpr int FIRST_K_TILES = 2;

// The lines lie in runs: along a row if K is contiguous, and otherwise down a column of lines.
struct first_lines {
    const char *first;
    int64_t run_step, line_step; // in bytes
    int run_shift, count;
};

// `pitch` and `k` are in pairs of bytes.
static inline first_lines first_lines_of(const void *first, int64_t pitch, const operand_size &of,
                                         int64_t k) {
    constexpr int DEPTH = FIRST_K_TILES * HALF_K_TILE;
    constexpr int64_t LINE = L2_LINE_BYTES;
    const int run = of.is_k_major ? FIRST_K_TILES : DEPTH;
    const int64_t runs = of.is_k_major ? of.extent : ceil_div(of.extent, STRIP);
    return {.first = static_cast<const char *>(first),
            .run_step = of.is_k_major ? 2 * pitch : LINE,
            .line_step = of.is_k_major ? LINE : 2 * pitch,
            .run_shift = __builtin_ctz(run),
            .count = k < DEPTH ? 0 : (int)lesser(runs * run, INT32_MAX)};
}

DEVICE_FUNCTION void prefetch_first_line(const first_lines &of, int index) {
    const int run = index >> of.run_shift, line = index - (run << of.run_shift);
    if (index < of.count)
        prefetch_line(of.first + run * of.run_step + line * of.line_step);
}
