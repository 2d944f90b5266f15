// SwiGLU where no kernel fuses it. The gate and up products leave their fp32 sums in scratch
// memory, a bounded number of columns at a time, and a third kernel finishes them. The bits are the
// same.
#include "gemm/final/paths.cuh"

constexpr int RUN = 512; // columns that a warp takes at a time

// A row of `sums` has the gates of `width` columns from `first` on, and then their ups.
static __global__ void gate_kernel(product job, const float *sums, int64_t first, int64_t width) {
    const epilogue &to = job.c;
    int covered = 0; // rows that no group takes are left alone
    for (int64_t group = threadIdx.x % WARP; group < job.groups; group += WARP)
        covered = max(covered, job.group_ends[group]);
    for (int distance = 1; distance < WARP; distance *= 2)
        covered = max(covered, __shfl_xor_sync(ALL_LANES, covered, distance));
    const int64_t rows = job.group_ends ? lesser(covered, to.rows) : job.layers * to.rows;
    const auto value_of = [&](float sum, int64_t column) {
        const float bias = to.type == CB_F32
                               ? biases_at<float, 1>(to, column).values[0]
                               : widened(to.type, biases_at<uint16_t, 1>(to, column).values[0]);
        return fmaf(to.alpha, sum, bias);
    };
    const int64_t runs = ceil_div(width, RUN);
    for (int64_t item = first_item() / WARP; item < rows * runs; item += item_step() / WARP) {
        const int64_t row = item / runs, left = item % runs * RUN;
        const float *own = sums + row * 2 * width;
        const int64_t start = row / to.rows * job.c_stride + row % to.rows * to.pitch + first;
#pragma unroll 4
        for (int64_t i = left + threadIdx.x % WARP; i < lesser(left + RUN, width); i += WARP) {
            const float value = silu_of(value_of(own[i], first + i)) *
                                value_of(own[width + i], to.columns + first + i);
            if (to.type == CB_F32)
                static_cast<float *>(to.out)[start + i] = value;
            else
                static_cast<uint16_t *>(to.out)[start + i] =
                    (uint16_t)round_pair(to.type, value, 0);
        }
    }
}

static cb_status gate_columns(cb_context *context, const product &job, float *sums, int64_t first,
                              int64_t width) {
    for (int is_up = 0; is_up < 2; is_up++) {
        product half = part_of(job, false, is_up * job.c.columns + first, width);
        half.c = {.out = sums + is_up * width,
                  .rows = job.c.rows,
                  .columns = width,
                  .pitch = 2 * width,
                  .alpha = 1,
                  .type = CB_F32};
        half.c_stride = job.layers > 1 ? job.c.rows * 2 * width : 0;
        TRY(multiply(context, half));
    }
    return launch(context, gate_kernel,
                  grid_stride(context, job.layers * job.c.rows * ceil_div(width, RUN) * WARP), job,
                  sums, first, width);
}

cb_status multiply_and_gate(cb_context *context, const product &job) {
    constexpr int64_t STEP = 128;
    const int64_t column_bytes = job.layers * job.c.rows * 2 * (int64_t)sizeof(float),
                  at_once = lesser(job.c.columns,
                                   greater(context->largest_copy / column_bytes / STEP, 1) * STEP);
    void *sums = nullptr;
    TRY(scratch_take(context, at_once * column_bytes, &sums));
    cb_status status = CB_SUCCESS;
    for (int64_t first = 0; first < job.c.columns && status == CB_SUCCESS; first += at_once)
        status = gate_columns(context, job, static_cast<float *>(sums), first,
                              lesser(at_once, job.c.columns - first));
    scratch_release(context, sums);
    return status;
}
