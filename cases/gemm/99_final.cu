// Parent:  16_overlapped_epilogue, which takes only whole tiles, on Hopper.
// Change:  every shape on every card: edges, the whole epilogue, repacking for factors that cannot
//          be fetched as they lie, and a path for each generation (final/). The Hopper kernel also
//          starts while the one before it on the stream is still ending.
// Verdict: what the library ships.
#include "common/records.h"
#include "gemm/final/arguments.h"
#include "gemm/final/paths.cuh"

static product product_of(const cb_gemm_args &gemm) {
    return {.a = {static_cast<const bf16 *>(gemm.a), gemm.m, gemm.lda, gemm.a_layout == CB_A_MK},
            .b = {static_cast<const bf16 *>(gemm.b), gemm.n, gemm.ldb, gemm.b_layout == CB_B_NK},
            .k = gemm.alpha == 0 ? 0 : gemm.k,
            .c = {gemm.c, gemm.bias, gemm.m, gemm.n, gemm.ldc, gemm.alpha, gemm.beta,
                  gemm.activation == CB_RELU, gemm.output_type == CB_F32}};
}

// TMA's coordinates have 32 bits and its pitches 40.
static bool is_within_tma_range(const product &job) {
    constexpr int64_t EXTENT = 1 << 30, PITCH = (int64_t)1 << 38;
    return greater(job.k, greater(job.a.extent, job.b.extent)) <= EXTENT &&
           greater(job.c.pitch, greater(job.a.pitch, job.b.pitch)) <= PITCH;
}

static cb_status multiply_on_tensor_cores(cb_context *context, product job, void *(&scratch)[2]) {
    if (!is_packed(job.a))
        TRY(repack(context, &job.a, job.k, &scratch[0]));
    if (!is_packed(job.b))
        TRY(repack(context, &job.b, job.k, &scratch[1]));
    if (context->arch == HOPPER && is_within_tma_range(job))
        return multiply_on_hopper(context, job);
    return multiply_on_ampere(context, job);
}

cb_status cb_gemm(cb_context *context, const cb_gemm_args *args) {
    cb_gemm_args gemm;
    TRY(check_gemm_arguments(context, args, &gemm));
    const product job = product_of(gemm);
    if (gemm.m == 0 || gemm.n == 0)
        return CB_SUCCESS;
    if (job.k == 0 || context->arch < AMPERE)
        return multiply_in_fp32(context, job);

    void *scratch[2] = {};
    const cb_status status = multiply_on_tensor_cores(context, job, scratch);
    scratch_release(context, scratch[0]);
    scratch_release(context, scratch[1]);
    return status;
}

ATTEMPT(cb_gemm, .title = "every shape, on every card", .parent = 16)
