// A batch goes in one launch, unless the cost model expects its matrices to do better one by one.
#include "common/matmul/cost.h"
#include "gemm/final/paths.cuh"

// Each layer must start on a row of the map. A tile may run on into the next layer along M or N,
// where its sums are never stored, but not along K.
static bool stacks(const factor &of, int64_t layers, int64_t k) {
    const int64_t rows = of.stride / of.pitch;
    return of.stride == 0 || (of.stride % of.pitch == 0 && rows <= (1 << 29) / layers &&
                              (of.is_k_major || (rows | k) % STRIP == 0));
}

bool stacks_in_maps(const product &job) {
    if (job.groups > 0)
        return job.a.is_k_major && stacks(job.b, job.groups, job.k);
    const factor c = {.pitch = job.c.pitch, .is_k_major = true, .stride = job.c_stride};
    return stacks(job.a, job.layers, job.k) && stacks(job.b, job.layers, job.k) &&
           stacks(c, job.layers, 0);
}

static product matrix_of(const product &batch, int64_t index) {
    product one = layer_of(batch, index);
    one.layers = 1;
    one.a.stride = one.b.stride = one.c_stride = 0;
    return one;
}

static double nanoseconds_for(const cb_context *context, const product &job, matmul_plan *plan) {
    const product_size size = size_of(context, job);
    *plan = choose_plan(context, &size);
    return estimate_nanoseconds(FITTED, context, &size, plan);
}

cb_status multiply_batch(cb_context *context, const product &job) {
    product first = matrix_of(job, 0);
    if (job.b.stride == 0 && job.a.is_k_major && job.a.stride == job.a.extent * job.a.pitch &&
        job.c_stride == job.c.rows * job.c.pitch) {
        first.a.extent = first.c.rows *= job.layers; // they are one tall product
        return multiply_single(context, first);
    }
    if (needs_fp32(context, job))
        return multiply_in_fp32(context, job);
    matmul_plan alone, together;
    if (nanoseconds_for(context, job, &together) <=
        (double)job.layers * nanoseconds_for(context, first, &alone))
        return multiply_by_plan(context, job, together);
    for (int64_t index = 0; index < job.layers; index++)
        TRY(multiply_single(context, matrix_of(job, index)));
    return CB_SUCCESS;
}
