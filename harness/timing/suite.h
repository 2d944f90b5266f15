// The trials of a benchmark.
#pragma once

#include "harness/check/trial.h"

// Every selected attempt at the keys if there are any, and else at each shape of the suite, which
// may be null for "quick". Trials of one shape are neighbours, because they share buffers and
// rivals.
bool plan_benchmark(selection picked, const char *keys, const char *suite, plan *planned,
                    failure *why);

// The full suite's target for this shape, or null. `keys` is in the form of format_shape().
const target *target_at(const study *of, const char *keys);
