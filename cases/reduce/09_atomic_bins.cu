// Parent:  08_doubles, in which a large value pushes a small one's bits out.
// Change:  nothing is rounded on the way. A value becomes an integer in the units of its bin, and
//          an atomic adds it to the block's bin in shared memory. exact_total.cuh has the rest.
// Verdict: correctly rounded, and slow. Real data falls in two or three bins, and a 64-bit atomic
//          in shared memory is a loop of compare-and-swap, which the whole block fights over.
#include "reduce/exact_total.cuh"
#include "reduce/wide_loop.cuh"

constexpr int64_t MOST_BLOCK_VALUES = 1 << 23; // each is under 2^39, and a bin holds 2^63

static __global__ void atomic_bins_kernel(cb_sum_args job, resident_state *resident) {
    __shared__ block_total total;
    if (threadIdx.x == 0)
        total = {};
    __syncthreads(); // the bins are cleared

    unsigned flags = 0;
    for_each_value(job, [&](float value) {
        auto *bin = reinterpret_cast<unsigned long long *>(&total.bins[bin_of(value)]);
        atomicAdd(bin, (unsigned long long)in_units(value, bin_of(value)));
        flags |= flags_of(value);
    });
    atomicOr(&total.flags, flags);
    __syncthreads(); // the bins are complete
    if (threadIdx.x < WARP)
        finish_total(total, resident, job.out);
}

static cb_status atomic_bins(cb_context *context, const cb_sum_args *args) {
    const dim3 grid = greater(wide_grid(context, args->n).x, ceil_div(args->n, MOST_BLOCK_VALUES));
    return launch(context, atomic_bins_kernel, {grid, THREADS}, *args, context->resident);
}

ATTEMPT(atomic_bins, .title = "exact bins, by atomics", .parent = 8,
        .accepts = reduce_accepts_aligned, .promise = CORRECTLY_ROUNDED, .is_slower = true)
