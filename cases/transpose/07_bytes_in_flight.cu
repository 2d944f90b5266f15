// Parent:  06_wide_accesses, which faults on odd pitches and has one load in flight a thread.
// Change:  it refuses those pitches, and takes a tile of 64 x 64: four loads a thread before the
//          first is needed. Bandwidth is bytes in flight over latency, and an SM now has 128 KiB.
// Verdict: close to a copy.
#include "transpose/ladder.cuh"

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

static __global__ void __launch_bounds__(THREADS) bytes_in_flight_kernel(plain_transpose job) {
    __shared__ uint4 tile[TILE][ROW_RUNS];
    const float *in = &job.in[blockIdx.y * TILE * job.ldin + blockIdx.x * TILE];
    float *out = &job.out[blockIdx.x * TILE * job.ldout + blockIdx.y * TILE];
    const int run = threadIdx.x % ROW_RUNS;

#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int row = pass * ROWS_AT_ONCE + threadIdx.x / ROW_RUNS;
        run_at(tile, row, run) = *reinterpret_cast<const uint4 *>(&in[row * job.ldin + run * RUN]);
    }
    __syncthreads(); // a column holds what every other warp wrote
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++) {
        const int column = pass * ROWS_AT_ONCE + threadIdx.x / ROW_RUNS;
        *reinterpret_cast<uint4 *>(&out[column * job.ldout + run * RUN]) =
            gather_column(tile, run * RUN, column);
    }
}

static cb_status bytes_in_flight(cb_context *context, const cb_transpose_args *args) {
    return launch(context, bytes_in_flight_kernel, {tile_grid(args, TILE), THREADS}, plain(args));
}

ATTEMPT(bytes_in_flight, .title = "enough bytes in flight", .parent = 6,
        .accepts = whole_tiles<TILE, RUN>)
