// The parts of the final, and the problem as they see it.
#pragma once

#include "common/epilogue.cuh"

// A or B. Its `extent` is m or n.
struct factor {
    const bf16 *data;
    int64_t extent, pitch;
    bool along_k; // K is the contiguous axis
};

struct product {
    factor a, b;
    int64_t k;
    epilogue c;
};

// Whether 16-byte copies along K can fetch it.
static inline bool is_packed(const factor &matrix) {
    return matrix.along_k && is_aligned(matrix.data, 16) && matrix.pitch % 8 == 0;
}

// Copies the factor into scratch memory so that it is packed, and points it there.
cb_status repack(cb_context *context, factor *matrix, int64_t k, void **scratch);

// The first two need packed factors and k > 0. The last takes anything, on any card.
cb_status multiply_on_hopper(cb_context *context, const product &job);
cb_status multiply_on_ampere(cb_context *context, const product &job);
cb_status multiply_in_fp32(cb_context *context, const product &job);
