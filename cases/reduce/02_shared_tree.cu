// Parent:  01_atomics, whose additions all queue at one word.
// Change:  a block first adds its values in a tree in shared memory, and makes one atomic.
// Verdict: 256 times fewer atomics, and about that much faster.
#include "reduce/ladder.cuh"

static __global__ void shared_tree_kernel(cb_sum_args job) {
    __shared__ float sums[THREADS];
    const int thread = threadIdx.x;
    sums[thread] = first_item() < job.n ? job.in[first_item()] : 0;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // the level below is written
        if (thread < half)
            sums[thread] += sums[thread + half];
    }
    if (thread == 0)
        atomicAdd(job.out, sums[0]);
}

static cb_status shared_tree(cb_context *context, const cb_sum_args *args) {
    TRY(clear_sum(context, args));
    return launch(context, shared_tree_kernel, {dim3(ceil_div(args->n, THREADS)), THREADS}, *args);
}

ATTEMPT(shared_tree, .title = "a tree in shared memory", .parent = 1,
        .accepts = reduce_accepts_aligned)
