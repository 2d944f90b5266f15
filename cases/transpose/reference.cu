// The reference for shapes too large for the CPU. The tests hold it to the one in case.c.
#include "common/launch.cuh"
#include "transpose/case.h"

static __global__ void reference_kernel(cb_transpose_args job) {
    for (int64_t i = first_item(); i < job.batch * job.cols * job.rows; i += item_step()) {
        const int64_t row = i % job.rows, out_row = i / job.rows;
        const int64_t from = (out_row / job.cols * job.rows + row) * job.ldin + out_row % job.cols;
        for (int byte = 0; byte < job.element_bytes; byte++)
            static_cast<char *>(job.out)[(out_row * job.ldout + row) * job.element_bytes + byte] =
                static_cast<const char *>(job.in)[from * job.element_bytes + byte];
    }
}

cb_status transpose_gpu_reference(cb_context *context, const void *args) {
    const cb_transpose_args &job = *static_cast<const cb_transpose_args *>(args);
    return launch(context, reference_kernel, grid_stride(context, job.batch * job.rows * job.cols),
                  job);
}
