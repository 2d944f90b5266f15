// Running another program. No shell is involved, so arguments are only ever arguments.
#pragma once

enum { PROGRAM_NOT_FOUND = -1 };

typedef struct transcript {
    int status; // the exit status, 128 + a signal's number, or PROGRAM_NOT_FOUND
    char *output, *errors;
} transcript;

// `arguments` ends with null, and its first is looked up on PATH. `input` may be null.
transcript run_program(const char *const *arguments, const char *input);
void free_transcript(transcript *freed);
