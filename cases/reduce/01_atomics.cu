// Parent:  none.
// Change:  every thread adds its value to the result with an atomic.
// Verdict: exact on integers, and limited by one word of the L2, where the additions queue up. On
//          other data their order, and so the rounding, changes from run to run.
#include "reduce/ladder.cuh"

static __global__ void atomics_kernel(cb_sum_args job) {
    if (first_item() < job.n)
        atomicAdd(job.out, job.in[first_item()]);
}

static cb_status atomics(cb_context *context, const cb_sum_args *args) {
    TRY(clear_sum(context, args));
    return launch(context, atomics_kernel, {dim3(ceil_div(args->n, THREADS)), THREADS}, *args);
}

ATTEMPT(atomics, .title = "an atomic for each value", .accepts = reduce_accepts_aligned)
