// A trial is one attempt at one shape: which to run, whether it can run here, and whether what
// happened is what the record says.
#pragma once

#include "harness/check/catalog.h"
#include "harness/check/verdict.h"

typedef struct trial {
    const entry *entry;
    shape shape;
} trial;

typedef struct plan {
    trial *trials;
    size_t count;
} plan;

// Does nothing if the plan already has it.
bool add_trial(plan *to, const entry *tried, const char *shape_text, failure *why);

// The attempt's own checks: its witness if it is a failure, else the shapes that its case lists.
bool add_checks(plan *to, const entry *tried, failure *why);

// One attempt at the keys. With none, a failure is at its witness and any other at the ladder's
// shape.
bool single_trial(const char *selector, const char *keys, trial *made, failure *why);

// A skip with its reason, or EXACT if nothing stands in the way.
verdict obstacle(const trial *to, const cb_context *context);

// Makes `reused` the fixture of this shape, unless it already is. It starts as zeros.
verdict prepare_fixture(fixture *reused, cb_context *context, const shape *of, uint64_t seed);

// Checks an attempt, not a baseline, on the first `inputs` inputs.
verdict run_trial(const trial *tried, fixture *reused, cb_context *context, uint64_t seed,
                  int inputs);

// At its witness a failure must fail. Elsewhere it may also be lucky.
bool is_as_recorded(const trial *tried, outcome observed);

// Its witness if it fails, its showcase if it has one, and otherwise the ladder's shape.
const char *usual_shape(const entry *of);

// True also of keys that do not parse, which add_trial() then refuses.
bool accepts_keys(const entry *tried, const char *keys);
