// What the numbered attempts share.
#pragma once

#include "common/launch.cuh"
#include "reduce/case.h"

constexpr int THREADS = 256;

// For the attempts that add into the result.
static inline cb_status clear_sum(cb_context *context, const cb_sum_args *args) {
    TRY_CUDA(cudaMemsetAsync(args->out, 0, sizeof(float), context->stream));
    return CB_SUCCESS;
}
