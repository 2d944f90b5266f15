// A probe's readings as tables and as a plot. A panel has a column or a line for each series.
#pragma once

#include "harness/report/gnuplot.h"
#include "harness/results/folder.h"

// Every panel under its title, and then the probe's remark.
void write_panels(FILE *to, const readings *of);

// One panel, with the runs side by side. `title` is its slug. Nothing if a run lacks it.
void write_panel(FILE *to, const run *runs, size_t count, const char *probe_name,
                 const char *title);

drawing plot_panels(const readings *of, const machine *on, const char *file, failure *why);
