// Describing a row-major matrix to the tensor memory accelerator.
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

END_C
