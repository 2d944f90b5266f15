// Where the finals stand on one card or several: the tables that a reader sees first.
#pragma once

#include "harness/report/view.h"

// A line a final, strongest first: its ratios over the suites, and its speed at the ladder's shape.
void write_headline(FILE *to, const run *runs, size_t count);

// Every row of that case, or with "" of any, in which a final loses to the vendor in one of the
// runs.
void write_losses(FILE *to, const run *runs, size_t count, const char *case_name);

// A line a run: its card, what it holds and how that was timed.
void write_cards(FILE *to, const run *runs, size_t count);
