// Parent:  05_swizzle, which spends an instruction on every 4 bytes.
// Change:  16 bytes an access.
// Verdict: faults. Such an access must be aligned to 16 bytes, and with an odd pitch three rows in
//          four are not.
#include "transpose/ladder.cuh"

constexpr int TILE = 32;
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

static __global__ void __launch_bounds__(THREADS) wide_accesses_kernel(plain_transpose job) {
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

static cb_status wide_accesses(cb_context *context, const cb_transpose_args *args) {
    return launch(context, wide_accesses_kernel, {tile_grid(args, TILE), THREADS}, plain(args));
}

ATTEMPT(wide_accesses, .title = "16-byte accesses, at any pitch", .parent = 5,
        .accepts = whole_tiles<TILE>, .expect = FAULTS,
        .witness = {"rows=64 cols=64 ldin=65", ON_MODEL | ON_GPU}, .sanitizer = "memcheck")
