// The reference: the definition, on the CPU, sharing no code with any kernel.
#include "gemm/case.h"

#include <math.h>
#include <string.h>

static float load(const void *array, cb_type type, int64_t index) {
    const uint32_t bits = type == CB_F32 ? ((const uint32_t *)array)[index]
                                         : (uint32_t)((const uint16_t *)array)[index] << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void store(void *array, cb_type type, int64_t index, float value) {
    uint32_t bits = 0x7fffffff;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    if (type == CB_F32)
        ((uint32_t *)array)[index] = bits;
    else // adding just under a half, and one more if odd, rounds to nearest even
        ((uint16_t *)array)[index] = (isnan(value) ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The inputs make every product and this sum exact, so the conversion to fp32 loses nothing.
static float dot(const cb_gemm_args *gemm, int64_t row, int64_t column) {
    const int64_t a_step = gemm->a_layout == CB_A_MK ? 1 : gemm->lda;
    const int64_t b_step = gemm->b_layout == CB_B_NK ? 1 : gemm->ldb;
    int64_t a = gemm->a_layout == CB_A_MK ? row * gemm->lda : row;
    int64_t b = gemm->b_layout == CB_B_NK ? column * gemm->ldb : column;
    double sum = 0;
    for (int64_t k = 0; k < gemm->k; k++, a += a_step, b += b_step)
        sum += load(gemm->a, CB_BF16, a) * load(gemm->b, CB_BF16, b);
    return (float)sum;
}

void gemm_cpu_reference(const void *args) {
    const cb_gemm_args *gemm = args;
    for (int64_t row = 0; row < gemm->m && gemm->n > 0; row++) {
        for (int64_t column = 0; column < gemm->n; column++) {
            const int64_t index = row * gemm->ldc + column;
            float value = gemm->bias ? load(gemm->bias, gemm->output_type, column) : 0;
            if (gemm->beta != 0)
                value = fmaf(gemm->beta, load(gemm->c, gemm->output_type, index), value);
            value = fmaf(gemm->alpha, gemm->alpha == 0 ? 0 : dot(gemm, row, column), value);
            store(gemm->c, gemm->output_type, index,
                  gemm->activation == CB_RELU && value <= 0 ? 0 : value);
        }
    }
}
