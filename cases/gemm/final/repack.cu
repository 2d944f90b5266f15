// Copying a factor that the tensor core paths cannot fetch as it lies.
#include "gemm/final/paths.cuh"

static __global__ void repack_kernel(factor from, int64_t k, bf16 *to, int64_t to_pitch) {
    for (int64_t i = first_item(); i < from.extent * k; i += item_step()) {
        const int64_t row = i / k, column = i % k;
        to[row * to_pitch + column] =
            from.data[from.along_k ? row * from.pitch + column : column * from.pitch + row];
    }
}

cb_status repack(cb_context *context, factor *matrix, int64_t k, void **scratch) {
    const factor from = *matrix;
    const int64_t pitch = round_up(k, 8);
    TRY(scratch_take(context, from.extent * pitch * sizeof(bf16), scratch));
    *matrix = {static_cast<bf16 *>(*scratch), from.extent, pitch, true};
    return launch(context, repack_kernel, grid_stride(context, from.extent * k), from, k, *scratch,
                  pitch);
}
