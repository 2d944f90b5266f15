// One case of one run, arranged for tables and plots.
#pragma once

#include "harness/check/catalog.h"
#include "harness/report/figures.h"
#include "harness/results/folder.h"

typedef struct view {
    const run *run;
    const study *study; // null if this program does not have the case
    const row *begin, *end;
    timing_kind timing; // of its standard rows
    const row **ladder; // a row an attempt: at the ladder's shape, or else where it fails
    size_t rungs;
    const row *top; // the last timed rung, whose baseline and limit stand for all; may be null
} view;

// The row of `in` that measures the same thing and has a time, or null.
const row *counterpart(const run *in, const row *of);

// Visits the cases in order:  for (view each = {&run}; next_view(&each);)
bool next_view(view *of);

// Close the view afterwards, if this found the case.
bool find_view(const run *in, const char *case_name, view *found);
void close_view(view *closed);

// Timed as most of the case was, and against the vendor. Ladders and plots show only such rows.
bool is_standard(const view *in, const row *of);

// Whether a shape's target, which may be null, is in a suite. A null suite wants every shape.
bool is_wanted(const view *in, const target *goal, const char *suite);

const attempt *record_of(const view *in, const row *of); // null if this program does not have it

// The attempt's parent or, if that is a failure with no time, the nearest one above. May be null.
const entry *timed_ancestor(const view *in, const row *of);

// What to say of a row that has no time.
phrase outcome_of(const view *in, const row *of);

// The standard row of an attempt at a shape, or null.
const row *row_at(const view *in, const char *attempt_stem, const char *keys);

// An attempt's timed row and its parent's, at one shape and timed alike. Either may be null.
typedef struct step {
    const row *own, *parent;
} step;

step step_at(const view *in, const row *of); // `of` may be null

// Whether the attempt's idea pays at this row's shape, and not at the ladder's.
bool is_showcase(const view *in, const row *of);

// The row's shape, and its timing unless that is the standard one.
path circumstances_of(const view *in, const row *of);

// The final's ratios over a group of the suites. It is empty unless the run has every shape.
tally tally_of_group(const view *of, const char *group);

// The final's rows for the sweep of the lowest seed at which every shape has a ratio, or none.
enum { MOST_SWEPT = 64, LAST_PLOTTED_SEED = 999 };
size_t sweep_rows(const view *of, const row *rows[MOST_SWEPT]);
