// Parent:  02_shared_tree, with a barrier and a trip through shared memory at every level.
// Change:  lanes trade registers by shuffle, which also makes them meet. One barrier is left.
// Verdict: no faster. The barriers were not the limit: the atomics of a block for every 256 values
//          still queue at one word.
#include "reduce/ladder.cuh"

DEVICE_FUNCTION float warp_sum(float value) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

static __global__ void shuffles_kernel(cb_sum_args job) {
    __shared__ float warp_sums[THREADS / WARP];
    const int thread = threadIdx.x;
    float sum = warp_sum(first_item() < job.n ? job.in[first_item()] : 0);
    if (thread % WARP == 0)
        warp_sums[thread / WARP] = sum;
    __syncthreads(); // every warp's sum is written
    if (thread >= WARP)
        return;
    sum = warp_sum(thread < THREADS / WARP ? warp_sums[thread] : 0);
    if (thread == 0)
        atomicAdd(job.out, sum);
}

static cb_status shuffles(cb_context *context, const cb_sum_args *args) {
    TRY(clear_sum(context, args));
    return launch(context, shuffles_kernel, {dim3(ceil_div(args->n, THREADS)), THREADS}, *args);
}

ATTEMPT(shuffles, .title = "shuffles", .parent = 2, .accepts = reduce_accepts_aligned)
