// The matrix as 8 images of 4 by 8 pixels, and as 64 filters of 4 taps.
#include "tests/kernels/staging.cuh"

#include <ptx/im2col.cuh>

constexpr int BOX_ROWS = 64;

// The first box starts at the fifth image's sixth window, and runs past the last image.
static __global__ void im2col_kernel(const __grid_constant__ CUtensorMap pixels,
                                     const __grid_constant__ CUtensorMap taps, float *out) {
    staging &shared = dynamic_shared<staging>();
    if (threadIdx.x == 0) {
        mbarrier_init(&shared.landed, 1);
        mbarrier_publish_inits();
        mbarrier_arrive_expecting(&shared.landed, 2 * BOX_ROWS * ROW_BYTES);
        tma_load_pixels(&shared.tile, &pixels, {4, 0, 0}, 2, 0, 8, &shared.landed, 0);
        tma_load_taps(shared.tile.chunks[BOX_ROWS], &taps, 10, 3, 8, &shared.landed, 0);
    }
    __syncthreads();
    mbarrier_wait(&shared.landed, 0);
    write_out(shared, out, 2 * BOX_ROWS);
}

cb_status run_im2col(cb_context *context, const uint16_t *matrix, float *out) {
    CUtensorMap pixels, taps;
    TRY(make_pixel_map(&pixels, matrix, 8, {4, 3, 1, 1, 1}, {8, 3, 2, 2, 2}, SPECIMEN_COLUMNS,
                       BOX_ROWS));
    TRY(make_tap_map(&taps, matrix, 64, 4, SPECIMEN_COLUMNS, BOX_ROWS));
    return launch(context, im2col_kernel, {1, 128, sizeof(staging)}, pixels, taps, out);
}
