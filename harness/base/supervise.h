// Runs jobs in a worker process, so that a fault, a crash or a hang costs one job and not the run.
// The calling process must never have used CUDA: a context does not survive fork().
#pragma once

#include "harness/base/failure.h"

typedef struct workload {
    size_t jobs, result_bytes;
    int patience_seconds; // for one job
    void *state;          // the worker gets a copy
    // In the worker. Returns false if the process is spoiled, and the next job needs a new one.
    bool (*work)(void *state, size_t job, void *result);
    // In the caller, in order. If the worker died or ran out of time, `lost` says so and the result
    // is zeros. Returns false to stop early.
    bool (*collect)(void *state, size_t job, void *result, const char *lost, bool timed_out);
    // In the caller, about ten times a second while it waits. May be null.
    void (*tick)(void *state);
} workload;

// Returns false if no worker could be started.
bool supervise(const workload *load, failure *why);

// From now on, a signal that would end the program only ends supervise(), which lets the caller
// clean up. main() then dies of the signal that interruption() returns, if it is not 0.
void catch_interruptions(void);
int interruption(void);
