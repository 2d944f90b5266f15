#include "common/copy_rows.h"

#include "common/launch.cuh"

// A warp copies one stretch of a row, with all its loads in flight at once. It reads single values
// and writes aligned pairs, so a row may start half way through its first pair.
constexpr int PAIRS = 8, STRETCH = 2 * PAIRS * WARP, WARPS = 8, THREADS = WARPS * WARP,
              SHORT_ROW = 100;

struct row_copies {
    row_copy of[2];
};

static __host__ __device__ int64_t stretches_in_row(const row_copy &copy) {
    return ceil_div(copy.columns + (copy.to_pitch % 2 || !is_aligned(copy.to, sizeof(uint32_t))),
                    STRETCH);
}

static __global__ void __launch_bounds__(THREADS)
    copy_rows_kernel(const __grid_constant__ row_copies copies) {
    const row_copy &copy = copies.of[blockIdx.y];
    const unsigned stretches = stretches_in_row(copy), item = first_item() / WARP;
    const int64_t row = item / stretches;
    uint16_t *to = static_cast<uint16_t *>(copy.to) + row * copy.to_pitch;
    const int64_t first = (int64_t)(item % stretches) * STRETCH + threadIdx.x % WARP * 2 -
                          !is_aligned(to, sizeof(uint32_t));
    const int columns = row < copy.rows ? (int)lesser(copy.columns - first, STRETCH) : 0;
    const uint16_t *from = static_cast<const uint16_t *>(copy.from) + row * copy.from_pitch + first;
    const auto exists = [&](int column) { return column < columns && (column > 0 || first >= 0); };
    let_next_grid_start();
    wait_for_previous_grid();
    uint32_t lefts[PAIRS], rights[PAIRS];
#pragma unroll
    for (int i = 0, column = 0; i < PAIRS; i++, column += 2 * WARP) {
        lefts[i] = exists(column) ? from[column] : 0;
        rights[i] = exists(column + 1) ? from[column + 1] : 0;
    }
    to += first;
#pragma unroll
    for (int i = 0, column = 0; i < PAIRS; i++, column += 2 * WARP) {
        if (exists(column) && exists(column + 1))
            *reinterpret_cast<uint32_t *>(&to[column]) = lefts[i] | rights[i] << 16;
        else if (exists(column))
            to[column] = lefts[i];
        else if (column == 0 && exists(1))
            to[1] = rights[i];
    }
}

// A warp would be wasted on a short row, so here a thread copies one value.
static __global__ void __launch_bounds__(THREADS)
    short_rows_kernel(const __grid_constant__ row_copies copies) {
    const row_copy &copy = copies.of[blockIdx.y];
    const unsigned row = (unsigned)first_item() / (unsigned)copy.columns,
                   column = first_item() - row * copy.columns;
    let_next_grid_start();
    wait_for_previous_grid();
    if (row < copy.rows)
        static_cast<uint16_t *>(copy.to)[row * copy.to_pitch + column] =
            static_cast<const uint16_t *>(copy.from)[row * copy.from_pitch + column];
}

cb_status copy_rows(cb_context *context, row_copy first, row_copy second) {
    row_copies copies = {};
    int count = 0;
    int64_t stretches = 0, values = 0;
    for (const row_copy &copy : row_copies{{first, second}}.of) {
        if (copy.rows > 0 && copy.columns > 0)
            copies.of[count++] = copy;
        stretches = greater(stretches, copy.rows * stretches_in_row(copy));
        values = greater(values, copy.rows * copy.columns);
    }
    if (count == 0)
        return CB_SUCCESS;
    const bool are_short = values < stretches * SHORT_ROW && values <= INT32_MAX;
    const dim3 grid(ceil_div(are_short ? ceil_div(values, WARP) : stretches, WARPS), count);
    return launch(context, are_short ? short_rows_kernel : copy_rows_kernel,
                  {.grid = grid, .block = THREADS, .starts_early = true}, copies);
}
