// The reference for arrays too large for the CPU. The tests hold it to reference.c.
#include "reduce/reference.h"

#include "common/launch.cuh"
#include "reduce/case.h"

static __global__ void tally_kernel(cb_sum_args job, unsigned long long *totals) {
    long long tallies[TALLIES] = {};
    for (int64_t i = first_item(); i < job.n; i += item_step())
        tally(tallies, __float_as_uint(job.in[i]));
    for (int i = 0; i < TALLIES; i++)
        if (tallies[i])
            atomicAdd(&totals[i], (unsigned long long)tallies[i]);
}

static __global__ void round_kernel(cb_sum_args job, const long long *totals) {
    *job.out = __uint_as_float(rounded_bits(totals, job.n));
}

cb_status reduce_gpu_reference(cb_context *context, const void *args) {
    constexpr int VALUES_PER_THREAD = 4096; // makes the atomics few
    const cb_sum_args &job = *static_cast<const cb_sum_args *>(args);
    void *totals = nullptr;
    TRY(scratch_take(context, TALLIES * sizeof(long long), &totals));
    TRY_CUDA(cudaMemsetAsync(totals, 0, TALLIES * sizeof(long long), context->stream));
    TRY(launch(context, tally_kernel, grid_stride(context, job.n / VALUES_PER_THREAD), job,
               totals));
    TRY(launch(context, round_kernel, {1, 1}, job, totals));
    scratch_release(context, totals);
    return CB_SUCCESS;
}
