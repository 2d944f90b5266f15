#pragma once

#include "common/arguments.h"

BEGIN_C

// Copies the caller's arguments into *checked, or says what is wrong with them.
cb_status check_conv_arguments(const cb_context *context, const cb_conv2d_args *args,
                               cb_conv2d_args *checked);

END_C
