// The matrix as 8 images of 4 by 8 pixels, in rectangles.
#include "tests/kernels/staging.cuh"

#include <ptx/mma.cuh>
#include <ptx/patch.cuh>

// The third image with a border of one pixel. Rows 11 to 26 of that come back transposed, by
// ldmatrix, into the first 16 rows of the output. The whole patch follows.
static __global__ void patch_kernel(const __grid_constant__ CUtensorMap map, float *out) {
    staging &shared = dynamic_shared<staging>();
    const int lane = threadIdx.x;
    if (lane == 0) {
        mbarrier_init(&shared.landed, 1);
        mbarrier_publish_inits();
        mbarrier_arrive_expecting(&shared.landed, 6 * 10 * ROW_BYTES);
        tma_load_patch(&shared.tile, &map, {2, -1, -1}, 0, &shared.landed);
    }
    __syncthreads();
    mbarrier_wait(&shared.landed, 0);
    write_out(shared, out + 16 * SPECIMEN_COLUMNS, 6 * 10);
    uint32_t matrices[4];
    load_matrices_transposed(matrices, chunk_at(shared.tile, 11 + lane % 16, lane / 16));
    for (int i = 0; i < 8; i++)
        out[(i / 4 * 8 + lane / 4) * SPECIMEN_COLUMNS + i / 2 % 2 * 8 + lane % 4 * 2 + i % 2] =
            __uint_as_float(matrices[i / 2] >> i % 2 * 16 << 16);
}

cb_status run_patch_load(cb_context *context, const uint16_t *matrix, float *out) {
    CUtensorMap map;
    TRY(make_patch_map(&map, {matrix, 8, 4, 8, SPECIMEN_COLUMNS}, 6, 10));
    return launch(context, patch_kernel, {1, WARP, sizeof(staging)}, map, out);
}

// The same box takes every second row and every third column.
cb_status run_strided_patch_load(cb_context *context, const uint16_t *matrix, float *out) {
    CUtensorMap map;
    TRY(make_strided_map(&map, {matrix, 8, 4, 8, SPECIMEN_COLUMNS}, 6, 10, 64, 2, 3));
    return launch(context, patch_kernel, {1, WARP, sizeof(staging)}, map, out);
}

// Pixel p of a rectangle of 2 by 4 holds p + 1 in each of its 32 floats. It is stored at row 1 and
// column 3 of an image of 2 by 5, beyond which its last row and two columns lie.
static __global__ void patch_store_kernel(const __grid_constant__ CUtensorMap map) {
    auto &tile = dynamic_shared<swizzled_tile<8>>();
    for (int pixel = 0; pixel < 8; pixel++)
        reinterpret_cast<float *>(tile.chunks[pixel])[threadIdx.x] = (float)(pixel + 1);
    fence_async_proxy();
    __syncwarp();
    if (elect_one()) {
        tma_store_patch(&map, {0, 1, 3}, 0, &tile);
        tma_store_commit();
        tma_store_wait<0>();
    }
}

cb_status run_patch_store(cb_context *context, const uint16_t * /*matrix*/, float *out) {
    CUtensorMap map;
    TRY(make_patch_map(&map, {out, 2, 2, 5, SPECIMEN_COLUMNS}, 2, 4));
    return launch(context, patch_store_kernel, {1, WARP, SWIZZLE_BYTES}, map);
}
