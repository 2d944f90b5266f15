// What the commands that store measurements need around them: NVML, a folder and a known clock.
#pragma once

#include "harness/cli/session.h"
#include "harness/results/folder.h"

typedef struct measuring {
    nvml nvml;
    destination destination;
    clock_policy clock;
    size_t slipped; // results during which the clock did not hold
} measuring;

bool begin_measuring(const options *given, const plan *planned, measuring *begun, failure *why);

// The score's exit status, unless the clock slipped.
exit_status status_of_measuring(const measuring *done, score final, failure *why);

// Releases the clock, whether or not measuring began. Returns `status` unless that fails.
exit_status end_measuring(measuring *ended, exit_status status);
