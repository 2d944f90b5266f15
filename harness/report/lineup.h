// One case's ladders in several runs. Each run shows its standard rows, however those were timed.
#pragma once

#include "harness/report/comparison.h"

typedef struct lineup {
    view *views; // of the runs that timed a rung
    size_t count;
    const char *keys; // the ladder's shape
    const row *
        *rungs; // a row for each attempt that any run timed there, and then for each showcase
    size_t rung_count;
    size_t shared; // rungs that two runs or more timed
} lineup;

// Close it afterwards.
lineup line_up(const comparison *of, const char *case_name);
void close_lineup(lineup *closed);

// That run's row for one of the rungs, or null if it has no time.
const row *rung_in(const view *in, const row *rung);

// The run's label, with its timing if that is not the same in all of them.
path label_in(const lineup *among, const view *of);
