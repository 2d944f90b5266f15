// Parent:  10_local_bins, whose bins are in local memory, so that every addition to one is
//          written through to the L2.
// Change:  the bins move to shared memory, bin by bin, so that a lane's are all in its own two
//          banks whatever it chooses. The next loads start before these values are added, and the
//          array may have any length and alignment.
// Verdict: what the library ships: the correctly rounded sum, at the speed of reading the array.
#include "common/arguments.h"
#include "reduce/case.h"
#include "reduce/exact_total.cuh"
#include "reduce/final/bracket.cuh"

constexpr int THREADS = 256, LOADS = 4, BLOCK_QUADS = THREADS * LOADS; // in one turn of the loop
constexpr int EXACT_ADDITIONS = 1 << 14;
// A block ends, and so flushes its bins, in time. One turn is kept back for the array's two ends.
constexpr int MOST_TURNS = EXACT_ADDITIONS / (4 * LOADS) - 1;
constexpr int BLOCKS_PER_SM = 4;

using thread_bins = double[BINS][THREADS];

struct turn {
    float4 quads[LOADS];
};

// Beyond the end come -0s, the one value that changes no sum.
DEVICE_FUNCTION turn load_turn(const float4 *quads, int64_t first, int64_t end) {
    turn loaded;
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        loaded.quads[i] = first + i * THREADS < end ? quads[first + i * THREADS]
                                                    : float4{-0.0F, -0.0F, -0.0F, -0.0F};
    return loaded;
}

// Each block takes one stretch of `turns` turns.
DEVICE_FUNCTION void add_values(thread_bins &bins, const cb_sum_args &job, int turns) {
    const auto add = [&](float value) { bins[bin_of(value)][threadIdx.x] += value; };
    // Up to three values lie before the first aligned quad, and up to three after the last.
    const int head = (int)lesser(job.n, -(uintptr_t)job.in % sizeof(float4) / sizeof(float));
    const int64_t count = (job.n - head) / 4, begin = (int64_t)blockIdx.x * turns * BLOCK_QUADS,
                  end = lesser(begin + turns * BLOCK_QUADS, count);
    const float4 *quads = reinterpret_cast<const float4 *>(job.in + head);

    int64_t first = begin + threadIdx.x;
    turn next = load_turn(quads, first, end);
    if (first_item() < job.n - 4 * count)
        add(job.in[first_item() < head ? first_item() : first_item() + 4 * count]);
    for (; first < end; first += BLOCK_QUADS) {
        const turn current = next;
        next = load_turn(quads, first + BLOCK_QUADS, end);
#pragma unroll
        for (int i = 0; i < LOADS && (i == 0 || first + i * THREADS < end); i++) {
            add(current.quads[i].x);
            add(current.quads[i].y);
            add(current.quads[i].z);
            add(current.quads[i].w);
        }
    }
}

// Sixteen threads a bin add it up across the block, as integers.
DEVICE_FUNCTION void merge_bins(const thread_bins &bins, block_total &total) {
    constexpr int SHARERS = THREADS / BINS;
    const int bin = threadIdx.x / SHARERS, share = threadIdx.x % SHARERS;
    double values[THREADS / SHARERS];
    double magnitude = 0, rough = -0.0; // the latter is good enough to tell the flags
#pragma unroll
    for (int i = 0; i < THREADS / SHARERS; i++) {
        values[i] = bins[bin][i * SHARERS + share];
        magnitude += fabs(values[i]);
        rough += values[i];
    }
    // Converting is slow. Unless the bins are nearly full, their sum is exact too and one will do.
    long long units = in_units(rough, bin);
    if (magnitude >= 0x1p52 * unit_of(bin)) {
        units = 0;
#pragma unroll
        for (const double value : values)
            units += in_units(value, bin);
    }
#pragma unroll
    for (int distance = SHARERS / 2; distance > 0; distance /= 2)
        units += __shfl_xor_sync(ALL_LANES, units, distance);
    if (share == 0)
        total.bins[bin] = units;
    if (flags_of(rough))
        atomicOr(&total.flags, flags_of(rough));
}

DEVICE_FUNCTION void sum_in_bins(const cb_sum_args &job, int turns, resident_state *resident) {
    __shared__ thread_bins bins;
    __shared__ block_total total;
#pragma unroll
    for (auto &bin : bins)
        bin[threadIdx.x] = -0.0;
    if (threadIdx.x == 0)
        total.flags = job.n == 0 ? NOT_MINUS_ZERO : 0U; // the sum of nothing is +0
    wait_for_previous_grid();

    add_values(bins, job, turns);
    __syncthreads(); // every thread's bins are complete
    merge_bins(bins, total);
    __syncthreads(); // and so are the block's
    if (threadIdx.x < WARP)
        finish_total(total, resident, job.out);
}

static __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sum_kernel(cb_sum_args job, int turns, resident_state *resident) {
    let_next_grid_start();
    sum_in_bins(job, turns, resident);
}

// For what one block loads in one turn. A sum that cancels to zero is -0 below and +0 above, and
// should be +0, so the upper end is the one to store. A NaN equals nothing, and goes to the bins.
template <typename Vector>
static __global__ void __launch_bounds__(THREADS)
    short_sum_kernel(cb_sum_args job, resident_state *resident) {
    let_next_grid_start();
    wait_for_previous_grid();
    const bracket sum = bracket_of<THREADS, 4 * LOADS, Vector>(job.in, (int)job.n);
    if ((float)sum.low != (float)sum.high)
        sum_in_bins(job, 1, resident);
    else if (threadIdx.x == 0)
        *job.out = (float)sum.high;
}

constexpr size_t OLDEST_SIZE = 32;
static_assert(offsetof(cb_sum_args, out) + sizeof(float *) == OLDEST_SIZE, "fields only append");

cb_status cb_sum(cb_context *context, const cb_sum_args *args) {
    cb_sum_args job;
    TRY(adopt_arguments(context, args, OLDEST_SIZE, &job, sizeof job));
    const matrix_argument in = {"in", job.in, sizeof(float), 1, job.n, job.n},
                          out = {"out", job.out, sizeof(float), 1, 1, 1};
    TRY(check_matrix(&in));
    TRY(check_matrix(&out));
    TRY(check_apart(&out, &in));
    TAKE_TURN(context);
    if (job.n > 0 && job.n <= 4 * BLOCK_QUADS && context->left_out != THE_SHORT_SUM)
        return launch(context,
                      job.n % 4 == 0 && is_aligned(job.in, sizeof(float4))
                          ? short_sum_kernel<float4>
                          : short_sum_kernel<float>,
                      {.grid = 1, .block = THREADS, .starts_early = true}, job, context->resident);

    // Whole waves of blocks, and as few as keep the bins exact.
    const int64_t turns = greater(1, ceil_div(job.n, 4 * BLOCK_QUADS)),
                  wave = context->sm_count * BLOCKS_PER_SM;
    const int64_t each = ceil_div(turns, round_up(ceil_div(turns, MOST_TURNS), wave));
    const dim3 grid = ceil_div(turns, each);
    return launch(context, sum_kernel, {.grid = grid, .block = THREADS, .starts_early = true}, job,
                  each, context->resident);
}

ATTEMPT(cb_sum, .title = "exact bins, in shared memory", .parent = 10, .promise = CORRECTLY_ROUNDED)
