// Structs as the rows of a CSV file, with the columns found by name.
#pragma once

#include "harness/results/csv.h"

enum { RESULTS_FORMAT = 1, MOST_COLUMNS = 256, STATE_TEXT = 16 };

// A field of the struct: a char array, or a double, which is NaN where its cell is empty.
typedef struct column {
    const char *name;
    size_t offset, text_bytes; // 0 bytes for a number
    bool is_required;
} column;

#define NUMBER_COLUMN(type, field) #field, offsetof(type, field), 0
#define TEXT_COLUMN(type, field) #field, offsetof(type, field), sizeof((type *)0)->field

// The first column is `format`. The last is never empty and has few values, so that a file cut off
// within it can be noticed.
typedef struct layout {
    const column *columns;
    size_t count;
    const char *landmark; // the column by which, with `format`, a header is told from a title
} layout;

char *text_in(const void *record, const column *which);
double *number_in(const void *record, const column *which);
const column *find_column(const layout *in, const char *name); // in any case; null if there is none

// Set `csv` and `layout`. Afterwards free csv.cells and extra_names.
typedef struct table_reader {
    csv_reader csv;
    const layout *layout;
    const column *columns[MOST_COLUMNS]; // null for an extra one
    const char **extra_names;
    size_t width, extra_count, format_at;
    char decimal_mark; // the first one seen
} table_reader;

bool read_header(table_reader *in, failure *why);

// Reads the line that csv_next() has reached into a blank record. `extra` is null, or has room for
// the cells of the extra columns.
bool read_record(table_reader *in, void *record, const char **extra, failure *why);

// With `in` and `why` in scope: fails with the file and the line.
#define BAD_LINE(format, ...)                                                                      \
    fail(why, EXIT_BAD_INPUT, "%s:%d: " format, in->csv.name, in->csv.line, __VA_ARGS__)

// Each prints one line, which ends with `extras` more cells. If `extra` is null, those are empty.
void print_header(FILE *to, const layout *of, const char *const *extra, size_t extras);
void print_record(FILE *to, const layout *of, const void *record, const char *const *extra,
                  size_t extras);
