// Parent:  02_shared_tree, whose last levels make the whole block wait for one warp.
// Change:  those levels drop the barrier, as the old advice has it: a warp runs in lockstep.
// Verdict: a race. Since Volta a warp's lanes may run apart, and `volatile` orders nothing between
//          them. A GPU usually keeps them together; the model never does.
#include "reduce/ladder.cuh"

static __global__ void lockstep_kernel(cb_sum_args job) {
    __shared__ volatile float sums[THREADS];
    const int thread = threadIdx.x;
    sums[thread] = first_item() < job.n ? job.in[first_item()] : 0;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (half >= WARP)
            __syncthreads(); // the level below is written
        if (thread < half)
            sums[thread] = sums[thread] + sums[thread + half];
    }
    if (thread == 0)
        atomicAdd(job.out, sums[0]);
}

static cb_status lockstep(cb_context *context, const cb_sum_args *args) {
    TRY(clear_sum(context, args));
    return launch(context, lockstep_kernel, {dim3(ceil_div(args->n, THREADS)), THREADS}, *args);
}

ATTEMPT(lockstep, .title = "a warp tail that assumes lockstep", .parent = 2,
        .accepts = reduce_accepts_aligned, .expect = WRONG, .witness = {"n=4096", ON_MODEL},
        .sanitizer = "racecheck")
