// The GEMM problem, as its own files share it.
#pragma once

#include "common/records.h"

BEGIN_C

enum gemm_key {
    GEMM_M,
    GEMM_N,
    GEMM_K,
    GEMM_A,
    GEMM_B,
    GEMM_LDA,
    GEMM_LDB,
    GEMM_LDC,
    GEMM_ALPHA,
    GEMM_BETA,
    GEMM_BIAS,
    GEMM_ACT,
    GEMM_OUT
};

enum gemm_operand { OPERAND_A, OPERAND_B, OPERAND_BIAS, OPERAND_C, GEMM_OPERANDS };

// inputs.cu says what each one is for.
enum gemm_input { WIDE_INTEGERS, TINY_INTEGERS, PERMUTATION, CANCELLATION, TIES, LONE_NAN };

cb_status gemm_fill(cb_context *context, const shape *of, const operand *operands, int input,
                    uint64_t seed);
void gemm_cpu_reference(const void *args);
cb_status gemm_gpu_reference(cb_context *context, const void *args);

// The shapes of the ladder: C = A B alone, in the default layout, with sizes in these multiples.
cb_status gemm_accepts_plain(const shape *of, int m_multiple, int n_multiple, int k_multiple);

END_C
