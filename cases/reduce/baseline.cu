// CUB's DeviceReduce::Sum, with 64-bit counts and, where they suffice, with 32-bit ones.
// It adds in fp32, so it does less than the attempts that round correctly.
#include "reduce/case.h"

#include <cub/device/device_reduce.cuh>
#include <stdio.h>

constexpr size_t SCRATCH_BYTES = 1 << 20; // it asks for a few KiB

static cb_status open_cub(cb_context * /*context*/, const void *args, void **state,
                          int *candidates) {
    *candidates = static_cast<const cb_sum_args *>(args)->n <= INT32_MAX ? 2 : 1;
    TRY_CUDA(cudaMalloc(state, SCRATCH_BYTES));
    return CB_SUCCESS;
}

static cb_status run_cub(cb_context *context, void *state, int candidate, const void *args) {
    const cb_sum_args &job = *static_cast<const cb_sum_args *>(args);
    size_t bytes = SCRATCH_BYTES;
    return status_of(
        candidate
            ? cub::DeviceReduce::Sum(state, bytes, job.in, job.out, (int)job.n, context->stream)
            : cub::DeviceReduce::Sum(state, bytes, job.in, job.out, job.n, context->stream),
        "CUB");
}

static void describe_cub(const void * /*state*/, int candidate, char *text, size_t size) {
    snprintf(text, size, "CUB DeviceReduce::Sum with %d-bit counts", candidate ? 32 : 64);
}

static void close_cub(void *state) {
    cudaFree(state);
}

static void version_of_cub(char *text, size_t size) {
    snprintf(text, size, "%d.%d.%d", CUB_VERSION / 100000, CUB_VERSION / 100 % 1000,
             CUB_VERSION % 100);
}

static const baseline cub_sum = {__FILE__, "CUB",        version_of_cub, open_cub,
                                 run_cub,  describe_cub, close_cub};
REGISTER(BASELINE_RECORD, cub_sum)
