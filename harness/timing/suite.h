// The trials of a benchmark.
#pragma once

#include "harness/check/trial.h"
#include "harness/results/row.h"

// The rows of "full", "models" or "formats". Null if the case has no such suite.
const target *targets_of(const study *of, const char *suite);

// Returns false after the last shape. Only a sweep of random shapes depends on the seed.
bool suite_shape(const study *of, const char *suite, uint64_t seed, size_t index,
                 char keys[SHAPE_TEXT]);

// The ladder's shape, with the attempt's swept key set to `value`.
void swept_shape(const entry *of, int value, char keys[SHAPE_TEXT]);

// Every selected attempt at the keys if there are any, and else at each shape of the suite, which
// may be null for "quick". Trials of one shape are neighbours, because they share buffers and
// rivals.
bool plan_benchmark(selection picked, const char *keys, const char *suite, uint64_t seed,
                    plan *planned, failure *why);

// A suite's target for this shape, or null. `keys` is in the form of
// format_shape().
const target *target_at(const study *of, const char *keys);

// How the calls must be timed for that target to apply.
timing_kind timing_of_target(const study *of, const char *keys);

// How many shapes of all the suites are in the group.
size_t group_size(const study *of, const char *group);
bool is_in_suite(const study *of, const char *suite, const char *group);
