// Parent:  09_atomic_bins, whose threads fight over the same bins.
// Change:  every thread has its own 16, as doubles. A double has 14 bits to spare over a bin's 39,
//          so 2^14 additions are exact, and it keeps infinities, NaN and -0 by itself.
// Verdict: far faster, and still far from the limit. An array indexed at run time lives in local
//          memory, so every addition stores through to the L2; on wide data, to 16 lines a warp.
#include "reduce/block_sum.cuh"
#include "reduce/exact_total.cuh"
#include "reduce/wide_loop.cuh"

constexpr int64_t MOST_BLOCK_VALUES = THREADS * (1 << 14) - BLOCK_VALUES;

static __global__ void local_bins_kernel(cb_sum_args job, resident_state *resident) {
    __shared__ block_total total;
    if (threadIdx.x == 0)
        total.flags = 0;
    double bins[BINS]; // indexed at run time, so not in registers
    for (double &bin : bins)
        bin = -0.0;
    for_each_value(job, [&](float value) { bins[bin_of(value)] += value; });

    unsigned flags = 0;
    for (int bin = 0; bin < BINS; bin++) {
        const long long units = block_sum(in_units(bins[bin], bin));
        flags |= flags_of(bins[bin]);
        if (threadIdx.x == 0)
            total.bins[bin] = units;
        __syncthreads(); // block_sum() may be used again
    }
    atomicOr(&total.flags, flags);
    __syncthreads(); // the flags are complete
    if (threadIdx.x < WARP)
        finish_total(total, resident, job.out);
}

static cb_status local_bins(cb_context *context, const cb_sum_args *args) {
    const dim3 grid = greater(wide_grid(context, args->n).x, ceil_div(args->n, MOST_BLOCK_VALUES));
    return launch(context, local_bins_kernel, {grid, THREADS}, *args, context->resident);
}

ATTEMPT(local_bins, .title = "exact bins, in local memory", .parent = 9,
        .accepts = reduce_accepts_aligned, .promise = CORRECTLY_ROUNDED,
        .compiler_says = "128 bytes stack frame")
