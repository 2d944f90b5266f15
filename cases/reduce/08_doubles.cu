// Parent:  07_single_pass, which rounds at every addition.
// Change:  it adds in double, and claims that one rounding at the end makes the sum correctly
//          rounded.
// Verdict: wrong on three numbers. 1 + 2^-24 is a tie between two floats, and 2^-80 breaks it, but
//          a double has already lost that.
#include "reduce/block_sum.cuh"
#include "reduce/wide_loop.cuh"

#include <ptx/ordering.cuh>

static __global__ void doubles_kernel(cb_sum_args job, double *partials, unsigned *tickets) {
    __shared__ bool is_last;
    let_next_grid_start();
    wait_for_previous_grid();
    double sum = 0;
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
        *job.out = (float)sum;
        *tickets = 0; // for the next call
    }
}

static cb_status doubles(cb_context *context, const cb_sum_args *args) {
    const dim3 grid = lesser(wide_grid(context, args->n).x, RESIDENT_PARTIALS / 2);
    return launch(context, doubles_kernel, {.grid = grid, .block = THREADS, .starts_early = true},
                  *args, reinterpret_cast<double *>(context->resident->partials),
                  context->resident->counters);
}

ATTEMPT(doubles, .title = "a double accumulator", .parent = 7, .accepts = reduce_accepts_aligned,
        .promise = CORRECTLY_ROUNDED, .expect = WRONG, .witness = {"n=3", ON_MODEL | ON_GPU})
