// The message behind a status.
#include "common/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[256];

const char *cb_version(void) {
    return CB_VERSION;
}

const char *cb_last_error(void) {
    return last_error;
}

cb_status refuse(cb_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return status;
}

cb_status status_of(cudaError_t error, const char *doing) {
    if (error == cudaSuccess)
        return CB_SUCCESS;
    cudaGetLastError(); // reported here, so that no later call is blamed for it
    const int name_length = (int)strcspn(doing, "(");
    return refuse(error == cudaErrorMemoryAllocation ? CB_OUT_OF_MEMORY : CB_CUDA_ERROR, "%.*s: %s",
                  name_length, doing, cudaGetErrorString(error));
}
