// Describing matrices and images to the tensor memory accelerator.
#pragma once

#include "common/context.h"

#include <cuda.h>

BEGIN_C

// The base and the pitch must be multiples of 16 bytes.
typedef struct tma_matrix {
    const void *base;
    int element_bytes;
    int64_t rows, columns, pitch; // in elements
} tma_matrix;

// A map for boxes of `box_rows` rows of 128 bytes, which lie in shared memory as a swizzled_tile.
// A map holds the base address, and encoding one is cheap: make a new one for every call.
cb_status make_tensor_map(CUtensorMap *map, tma_matrix matrix, int box_rows);

// For boxes of fewer columns, in whole chunks of 16 bytes. Their rows still lie 128 bytes apart in
// shared memory, where the rest of each row is left alone, and only the box's own bytes are
// counted.
cb_status make_narrow_map(CUtensorMap *map, tma_matrix matrix, int box_rows, int box_columns);

// As make_tensor_map(), for bf16 filters, which lie as [filter][tap][channel].
cb_status make_tap_map(CUtensorMap *map, const void *base, int64_t filters, int64_t taps,
                       int64_t channels, int box_rows);
cb_status make_narrow_tap_map(CUtensorMap *map, const void *base, int64_t filters, int64_t taps,
                              int64_t channels, int box_rows, int box_channels);

// Tight 16-bit images, which lie as [image][row][column][channel].
typedef struct tma_images {
    const void *base;
    int64_t images, rows, columns, channels;
} tma_images;

// A map for rectangles of up to 256 by 256 pixels of one image (ptx/patch.cuh).
cb_status make_patch_map(CUtensorMap *map, tma_images of, int box_rows, int box_columns);

// The same, of pixels that lie a stride apart, and as narrow as make_narrow_map()'s. The 256 counts
// the pixels that are skipped, too.
enum { LONGEST_STRIDE = 8 };
cb_status make_strided_map(CUtensorMap *map, tma_images of, int box_rows, int box_columns,
                           int box_channels, int stride_down, int stride_across);

// How a filter's window slides along one axis of an image.
typedef struct window_axis {
    int size, taps, stride, pad, dilation, outputs;
} window_axis;

// A map in im2col mode, for bf16 images that lie as [image][row][column][channel]. It has few bits
// for the padding, the window and the stride, so ask first.
bool suits_pixel_map(window_axis axis);
cb_status make_pixel_map(CUtensorMap *map, const void *base, int64_t images, window_axis down,
                         window_axis across, int64_t channels, int box_rows);

// The same for some of the channels, of pixels that lie `pitch` elements apart.
cb_status make_group_map(CUtensorMap *map, const void *base, int64_t images, window_axis down,
                         window_axis across, int64_t channels, int64_t pitch, int box_rows);

END_C
