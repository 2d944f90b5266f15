// A row's numbers as people read them. What was not measured is "-".
#pragma once

#include "harness/results/row.h"

typedef struct phrase {
    char text[160];
} phrase;

phrase figure_of(double value); // at least three significant digits, and never an exponent
phrase percent_of(double share);
phrase ratio_of(double ratio);
phrase ratio_with_interval(const row *of);
phrase baseline_name_of(const row *of); // "cuBLASLt", without the candidate

// For a final's row of the full suite, such as "ratio 0.97: met"; otherwise empty.
phrase target_verdict(const row *of);
bool misses_target(const row *of);

// A burst against the vendor's library: what the tables and plots show.
bool is_standard(const row *of);
bool is_final(const row *of);

// In brackets after a space, for a case whose rows mean different things on one GPU and on several.
phrase setting_of(const row *of);
path shape_of(const row *of); // with that
