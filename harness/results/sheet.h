// One results file: <case>.csv.
#pragma once

#include "harness/base/files.h"
#include "harness/results/row.h"

enum { MOST_ROWS = 100000 };

typedef struct sheet {
    row *rows; // in the order of compare_rows()
    size_t count;
    const char **extra_names; // columns that someone added; they are written back as they came
    size_t extra_count;
    char *text; // which the extra names and cells point into
} sheet;

// Free the sheet whether or not these succeed. parse_sheet() takes over `text`.
bool read_sheet(const char *name, sheet *read, failure *why);
bool parse_sheet(const char *name, char *text, sheet *read, failure *why);
void free_sheet(sheet *freed);

void print_sheet(FILE *to, const sheet *printed);

// Adds the row, or replaces its predecessor. A skip does not replace a measurement.
void put_row(sheet *in, const row *added);
