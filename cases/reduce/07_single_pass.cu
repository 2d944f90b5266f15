// Parent:  06_missing_acquire, whose last block reads the sums without having acquired them.
// Change:  the ticket acquires as well as releases.
// Verdict: the best in plain fp32: one launch, and the same bits every run on one card. The error
//          still grows with n, and another grid gives other bits.
#include "reduce/block_sum.cuh"
#include "reduce/wide_loop.cuh"

#include <ptx/ordering.cuh>

static __global__ void single_pass_kernel(cb_sum_args job, float *partials, unsigned *tickets) {
    __shared__ bool is_last;
    let_next_grid_start();
    wait_for_previous_grid();
    float sum = 0;
    for_each_value(job, [&](float value) { sum += value; });
    sum = block_sum(sum);

    if (gridDim.x > 1) {
        if (threadIdx.x == 0) {
            partials[blockIdx.x] = sum;
            // Releases this block's partial, and acquires those of every block before it.
            is_last = increment_acquire_release(tickets) == gridDim.x - 1;
        }
        __syncthreads(); // passes the acquire on to the whole block
        if (!is_last)
            return;
        sum = 0;
#pragma unroll 16
        for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
            sum += partials[block];
        sum = block_sum(sum);
    }
    if (threadIdx.x == 0) {
        *job.out = sum;
        *tickets = 0; // for the next call
    }
}

static cb_status single_pass(cb_context *context, const cb_sum_args *args) {
    return launch(context, single_pass_kernel,
                  {.grid = wide_grid(context, args->n), .block = THREADS, .starts_early = true},
                  *args, context->resident->partials, context->resident->counters);
}

ATTEMPT(single_pass, .title = "a single pass", .parent = 6, .accepts = reduce_accepts_aligned)
