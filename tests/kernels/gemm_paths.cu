// The GEMM final with its choice made for it, so that every path is checked on small shapes.
#include "tests/kernels/tilings.h"

#include "gemm/final/paths.cuh"

int gemm_tilings(const cb_context *context, const void *args, tiling *tilings) {
    const product_size size = size_of(product_of(*static_cast<const cb_gemm_args *>(args)));
    return list_tilings(context, &size, tilings);
}

cb_status gemm_with_tiling(cb_context *context, const void *cut, const void *args) {
    return multiply_in_tiles(context, product_of(*static_cast<const cb_gemm_args *>(args)),
                             *static_cast<const tiling *>(cut));
}

cb_status gemm_directly(cb_context *context, const void *splits, const void *args) {
    return multiply_directly(context, product_of(*static_cast<const cb_gemm_args *>(args)),
                             *static_cast<const int *>(splits));
}
