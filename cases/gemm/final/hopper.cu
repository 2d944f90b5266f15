// The Hopper kernels for the default layout.
#include "gemm/final/matrix_source.cuh"

cb_status multiply_on_hopper(cb_context *context, const product &job, const tiling &cut) {
    if (!job.a.along_k || !job.b.along_k)
        return multiply_transposed_on_hopper(context, job, cut);
    return multiply_matrices<true, true>(context, job, cut);
}
