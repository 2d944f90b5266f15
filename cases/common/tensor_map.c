#include "common/tensor_map.h"

#include "common/driver.h"

enum { BOX_ROW_BYTES = 128, HALF = 2 };

static cb_status status_of_encoding(CUresult result) {
    return status_of_driver(result, "the driver refused a tensor map");
}

static const cuuint32_t EVERY_ELEMENT[] = {1, 1, 1};

// The contiguous axis comes first.
static cb_status make_tiled_map(CUtensorMap *map, const void *base, int element_bytes, int axes,
                                const cuuint64_t *extents, const cuuint64_t *pitch_bytes,
                                const cuuint32_t *box, const cuuint32_t *steps) {
    static const CUtensorMapDataType types[] = {
        [1] = CU_TENSOR_MAP_DATA_TYPE_UINT8,
        [2] = CU_TENSOR_MAP_DATA_TYPE_UINT16,
        [4] = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, // for a store that adds
        [8] = CU_TENSOR_MAP_DATA_TYPE_UINT64};
    TRY(load_driver());
    return status_of_encoding(cu.TensorMapEncodeTiled(
        map, types[element_bytes], axes, (void *)base, extents, pitch_bytes, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
}

cb_status make_narrow_map(CUtensorMap *map, tma_matrix matrix, int box_rows, int box_columns) {
    return make_tiled_map(map, matrix.base, matrix.element_bytes, 2,
                          (cuuint64_t[]){matrix.columns, matrix.rows},
                          (cuuint64_t[]){matrix.pitch * matrix.element_bytes},
                          (cuuint32_t[]){box_columns, box_rows}, EVERY_ELEMENT);
}

cb_status make_tensor_map(CUtensorMap *map, tma_matrix matrix, int box_rows) {
    return make_narrow_map(map, matrix, box_rows, BOX_ROW_BYTES / matrix.element_bytes);
}

cb_status make_tap_map(CUtensorMap *map, const void *base, int64_t filters, int64_t taps,
                       int64_t channels, int box_rows) {
    return make_narrow_tap_map(map, base, filters, taps, channels, box_rows, BOX_ROW_BYTES / HALF);
}

cb_status make_narrow_tap_map(CUtensorMap *map, const void *base, int64_t filters, int64_t taps,
                              int64_t channels, int box_rows, int box_channels) {
    return make_tiled_map(map, base, HALF, 3, (cuuint64_t[]){channels, taps, filters},
                          (cuuint64_t[]){channels * HALF, taps * channels * HALF},
                          (cuuint32_t[]){box_channels, 1, box_rows}, EVERY_ELEMENT);
}

cb_status make_patch_map(CUtensorMap *map, tma_images of, int box_rows, int box_columns) {
    return make_strided_map(map, of, box_rows, box_columns, BOX_ROW_BYTES / HALF, 1, 1);
}

cb_status make_strided_map(CUtensorMap *map, tma_images of, int box_rows, int box_columns,
                           int box_channels, int stride_down, int stride_across) {
    const cuuint64_t pixel_bytes = of.channels * HALF, row_bytes = of.columns * pixel_bytes;
    return make_tiled_map(
        map, of.base, HALF, 4, (cuuint64_t[]){of.channels, of.columns, of.rows, of.images},
        (cuuint64_t[]){pixel_bytes, row_bytes, of.rows * row_bytes},
        (cuuint32_t[]){box_channels, box_columns * stride_across, box_rows * stride_down, 1},
        (cuuint32_t[]){1, stride_across, stride_down, 1});
}

// The windows' corners are given from the first pixel and from the last.
static int last_corner(window_axis axis) {
    return axis.pad - (axis.taps - 1) * axis.dilation;
}

bool suits_pixel_map(window_axis axis) {
    return -axis.pad >= INT8_MIN && last_corner(axis) >= INT8_MIN &&
           last_corner(axis) <= INT8_MAX && (axis.taps - 1) * axis.dilation <= UINT8_MAX &&
           axis.stride <= LONGEST_STRIDE;
}

cb_status make_pixel_map(CUtensorMap *map, const void *base, int64_t images, window_axis down,
                         window_axis across, int64_t channels, int box_rows) {
    return make_group_map(map, base, images, down, across, channels, channels, box_rows);
}

cb_status make_group_map(CUtensorMap *map, const void *base, int64_t images, window_axis down,
                         window_axis across, int64_t channels, int64_t pitch, int box_rows) {
    const cuuint64_t pixel_bytes = pitch * HALF, row_bytes = across.size * pixel_bytes;
    TRY(load_driver());
    return status_of_encoding(cu.TensorMapEncodeIm2col(
        map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 4, (void *)base,
        (cuuint64_t[]){channels, across.size, down.size, images},
        (cuuint64_t[]){pixel_bytes, row_bytes, down.size * row_bytes},
        (int[]){-across.pad, -down.pad}, (int[]){last_corner(across), last_corner(down)},
        BOX_ROW_BYTES / HALF, box_rows, (cuuint32_t[]){1, across.stride, down.stride, 1},
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
}
