// The Hopper kernels for the other three layouts. wgmma transposes as it reads, at no cost.
#include "gemm/final/matrix_source.cuh"

cb_status multiply_transposed_on_hopper(cb_context *context, const product &job,
                                        const tiling &cut) {
    if (job.a.along_k)
        return multiply_matrices<true, false>(context, job, cut);
    if (job.b.along_k)
        return multiply_matrices<false, true>(context, job, cut);
    return multiply_matrices<false, false>(context, job, cut);
}
