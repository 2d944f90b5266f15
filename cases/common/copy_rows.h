// Copying matrices of 16-bit values from one pitch and alignment to another.
#pragma once

#include "common/context.h"

BEGIN_C

typedef struct row_copy {
    const void *from;
    void *to;
    int64_t rows, columns, from_pitch, to_pitch; // in elements
} row_copy;

// Both in one launch. Either may be empty.
cb_status copy_rows(cb_context *context, row_copy first, row_copy second);

END_C
