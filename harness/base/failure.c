#include "harness/base/failure.h"

#include "harness/base/text.h"

#include <stdarg.h>
#include <stdio.h>

void record_failure(failure *why, exit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    blank_controls(why->text); // it may quote the user's input, and must stay one line
    why->status = status;
}
