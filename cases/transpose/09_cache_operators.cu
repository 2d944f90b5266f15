// Parent:  08_store_order, which passes every byte through the caches as if it would be used again.
// Change:  loads that skip the L1, and stores that are the first to leave the L2.
// Verdict: next to nothing. No byte is used twice, so there was no hit to protect, and every byte
//          still crosses DRAM once. The final leaves them out: its caller may read the output next.
#include "transpose/ladder.cuh"

#include <ptx/cache.cuh>

constexpr int TILE = 64;
constexpr int RUN = 4, ROW_RUNS = TILE / RUN; // a run is the floats of one 16-byte access
constexpr int THREADS = 256, ROWS_AT_ONCE = THREADS / ROW_RUNS, PASSES = TILE / ROWS_AT_ONCE;

// The swizzle moves whole runs, and changes every four rows: that is how far apart the lanes are
// when they gather a column.
DEVICE_FUNCTION uint4 &run_at(uint4 (&tile)[TILE][ROW_RUNS], int row, int run) {
    return tile[row][run ^ (row / RUN)];
}

DEVICE_FUNCTION uint4 gather_column(uint4 (&tile)[TILE][ROW_RUNS], int first_row, int column) {
    const auto word = [&](int row) { return (&run_at(tile, row, column / RUN).x)[column % RUN]; };
    return {word(first_row), word(first_row + 1), word(first_row + 2), word(first_row + 3)};
}

static __global__ void __launch_bounds__(THREADS) cache_operators_kernel(plain_transpose job) {
    __shared__ uint4 tile[TILE][ROW_RUNS];
    const float *in = &job.in[blockIdx.x * TILE * job.ldin + blockIdx.y * TILE];
    float *out = &job.out[blockIdx.y * TILE * job.ldout + blockIdx.x * TILE];
    const int run = threadIdx.x % ROW_RUNS;

#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int row = pass * ROWS_AT_ONCE + threadIdx.x / ROW_RUNS;
        run_at(tile, row, run) =
            load_once(reinterpret_cast<const uint4 *>(&in[row * job.ldin + run * RUN]));
    }
    __syncthreads(); // a column holds what every other warp wrote
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int column = pass * ROWS_AT_ONCE + threadIdx.x / ROW_RUNS;
        store_streaming(reinterpret_cast<uint4 *>(&out[column * job.ldout + run * RUN]),
                        gather_column(tile, run * RUN, column));
    }
}

static cb_status cache_operators(cb_context *context, const cb_transpose_args *args) {
    const dim3 grid(args->rows / TILE, args->cols / TILE); // x runs along the output's rows
    return launch(context, cache_operators_kernel, {grid, THREADS}, plain(args));
}

ATTEMPT(cache_operators, .title = "cache operators", .parent = 8, .accepts = whole_tiles<TILE, RUN>)
