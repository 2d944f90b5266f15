// Which of the embedded builds a card runs is the driver's choice, so ask it about a kernel.
#include "common/context.h"

static __global__ void empty_kernel() {}

cudaError_t loaded_arch(int *arch) {
    cudaFuncAttributes attributes = {};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)empty_kernel);
    *arch = attributes.ptxVersion;
    return error;
}
