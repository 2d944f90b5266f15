// The Markdown tables of results/README.md and of the generated blocks in other pages.
#pragma once

#include "harness/report/view.h"

void write_machine_table(FILE *to, const run *of);

// Every attempt at one shape.
void write_ladder_table(FILE *to, const view *of);

// The attempts that pay at another shape, each beside its parent there. Nothing if there is none.
void write_showcase_table(FILE *to, const view *of);

// What repeats an attempt's measurement, or its failure. `on` may be null.
void write_command(FILE *to, const entry *of, timing_kind timing, const machine *on);

// One rung of either, as a sentence. Returns false if there is none with this number.
bool write_rung(FILE *to, const view *of, int number, bool names_run);

// One attempt at every shape, or if `suite` is "full" or "models" only at those. Writes nothing if
// it has no rows.
void write_shapes_table(FILE *to, const view *of, int number, const char *suite);

// What the others leave out: the baseline against itself, duels and the other kinds of timing.
// `topic` may be null, or keep those of one attempt ("28"), timing or special baseline ("padded").
void write_other_table(FILE *to, const view *of, const char *topic);

// One paragraph, if the whole sweep was run.
void write_sweep_summary(FILE *to, const view *of);
