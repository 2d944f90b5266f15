// Errors as values: an exit status, and one line that names the cause and the fix.
#pragma once

#include "common/basics.h"

typedef enum exit_status {
    EXIT_AS_EXPECTED = 0,
    EXIT_DIFFERS = 1, // an outcome is not the record's, or a ratio is missed
    EXIT_BAD_INPUT = 2,
    EXIT_NOTHING_RAN = 125, // which makes `git bisect run` skip the commit
} exit_status;

typedef struct failure {
    exit_status status;
    char text[768];
} failure;

// fail() is always false, so that a caller can write `return fail(...)`.
PRINTF_LIKE(3, 4) void record_failure(failure *why, exit_status status, const char *format, ...);
#define fail(...) (record_failure(__VA_ARGS__), false)
