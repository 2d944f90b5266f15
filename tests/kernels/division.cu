// fast_divisor.cuh, whose divisor is prepared on the host and used in a kernel; and the reciprocal.
#include "common/fast_divisor.cuh"
#include "tests/kernels/specimens.h"

#include <ptx/arithmetic.cuh>

static __global__ void divide_kernel(const int *dividends, fast_divisor by, division *answers) {
    answers[threadIdx.x] = divide(dividends[threadIdx.x], by);
}

cb_status divide_each(cb_context *context, const int *dividends, int count, int divisor,
                      int (*answers)[2]) {
    return launch(context, divide_kernel, {1, (unsigned)count}, dividends, divisor_of(divisor),
                  reinterpret_cast<division *>(answers));
}

static __global__ void reciprocal_kernel(uint32_t exponent, unsigned *wrong) {
    for (int64_t fraction = first_item(); fraction < 1 << 23; fraction += item_step()) {
        const float value = __uint_as_float(exponent << 23 | (uint32_t)fraction);
        if (reciprocal_of(value) != (float)(1.0 / value))
            atomicAdd(wrong, 1U);
    }
}

cb_status count_wrong_reciprocals(cb_context *context, int exponent, unsigned *wrong) {
    return launch(context, reciprocal_kernel, grid_stride(context, 1 << 23), exponent + 127, wrong);
}
