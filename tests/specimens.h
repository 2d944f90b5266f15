// Running the kernels of tests/kernels/.
#pragma once

#include "tests/kernels/specimens.h"
#include "tests/support.h"

// Returns the output buffer, on the device. It starts as zeros.
float *queue_specimen(cb_context *context, specimen *run);
float *output_of(cb_context *context, specimen *run);

int specimen_dot(int row, int other_row, int columns);
