// What Nsight Compute prints, read into what the digest needs.
#pragma once

#include "common/basics.h"

// One line of its CSV, cut up in place. It does not double the quotes inside a field, so fields are
// told apart by the `","` between them.
typedef struct fields {
    char **cells;
    size_t count;
} fields;

// `--page raw`: the metrics of the kernel that took longest.
typedef struct metrics {
    fields names, values;
    int launch, launches; // its place among the call's kernels, and their number
    double all_nanoseconds;
    int calls; // in the whole report
} metrics;

// Each call that was profiled had a stream of its own; `call` counts from 0.
bool read_metrics(char *text, int call, metrics *read);
void free_metrics(metrics *freed);
const char *metric_text(const metrics *of, const char *name); // "" if it is missing
double metric(const metrics *of, const char *name);           // NaN if it is missing

// One metric of every kernel in that page, in order. False unless there are just `launches`.
bool read_each_launch(const char *text, const char *name, double *values, size_t launches);

enum { MOST_STALLS = 32 };

typedef struct instruction {
    uint64_t address;
    char sass[64], place[64];
    int place_rank; // an inlined instruction has several places; the best is in a kernel's own file
    double stalls[MOST_STALLS];
    double wavefronts, ideal_wavefronts; // in shared memory
} instruction;

// `--page source --print-source cuda,sass`: the warp samples of each instruction.
typedef struct listing {
    char stall_names[MOST_STALLS][24];
    size_t stall_count;
    instruction *instructions; // by address; free the array
    size_t count;
} listing;

void read_listing(char *text, listing *read);
