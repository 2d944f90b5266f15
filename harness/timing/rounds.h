// Timing contenders against each other, in alternating rounds of one batch each.
#pragma once

#include "harness/check/verdict.h"
#include "harness/timing/rotation.h"
#include "harness/timing/statistics.h"
#include "harness/timing/stopwatch.h"

enum { LONGEST_BURST_US = 20000 };

typedef struct track {
    cb_context *context;
    stopwatch *watch;
    rotation buffers;
    bool sustained; // long batches with no rests, instead of bursts
} track;

typedef struct runner {
    contender who;
    double estimate_us; // of one call
    int calls;          // in a batch
    bool ungated;       // it does not let the host queue ahead
    size_t rounds;
    double call_us[MOST_SAMPLES], sm_mhz[MOST_SAMPLES];
} runner;

// Warms the contender up and sizes its batch.
cb_status calibrate(track *on, contender who, runner *calibrated);

// Times one batch of each runner a round.
cb_status race(track *on, runner *const *runners, size_t count, size_t rounds);

double median_us(const runner *of);
