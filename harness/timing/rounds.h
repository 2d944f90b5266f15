// Timing contenders against each other, in alternating rounds of one batch each.
#pragma once

#include "harness/check/verdict.h"
#include "harness/results/row.h"
#include "harness/timing/rotation.h"
#include "harness/timing/statistics.h"
#include "harness/timing/stopwatch.h"

enum {
    LONGEST_BURST_US = 20000,
    MOST_GATED_CALLS = 200, // the driver queues about 1000 launches, and a call may make several
};

typedef struct track {
    cb_context *context;
    stopwatch *watch;
    rotation buffers;
    timing_kind timing;
    int burst_us; // 0 for the usual length
    double
        separators_us[MOST_GATED_CALLS + 1]; // a graph of so many and nothing else; 0 until timed
} track;

typedef struct runner {
    contender who;
    double estimate_us; // of one call
    int calls;          // in a batch
    int most_calls;     // that the driver can queue behind a gate
    bool ungated;       // it does not let the host queue ahead
    bool is_warm;
    size_t rounds;
    double call_us[MOST_SAMPLES], sm_mhz[MOST_SAMPLES];
} runner;

// Warms the contender up and sizes its batch.
cb_status calibrate(track *on, contender who, runner *calibrated);

// Times one batch of each runner a round.
cb_status race(track *on, runner *const *runners, size_t count, size_t rounds);

double median_us(const runner *of);
