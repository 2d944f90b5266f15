#pragma once

#include "common/arguments.h"

BEGIN_C

// Copies the caller's arguments into *checked, or says what is wrong with them.
cb_status check_gemm_arguments(const cb_context *context, const cb_gemm_args *args,
                               cb_gemm_args *checked);

END_C
