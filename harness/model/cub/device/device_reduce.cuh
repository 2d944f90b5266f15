// Only for clang-tidy, which reads the baseline as host code and cannot parse CUB that way.
#pragma once

#define CUB_VERSION 0

namespace cub {
struct DeviceReduce {
    template <typename Count>
    static cudaError_t Sum(void *scratch, size_t &scratch_bytes, const float *in, float *out,
                           Count n, cudaStream_t stream);
};
} // namespace cub
