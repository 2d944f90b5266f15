// CSV as we write it, and as spreadsheets and people hand it back.
#pragma once

#include "harness/base/files.h"

typedef struct csv_reader {
    const char *name; // for messages
    char *rest;       // cells are cut out of this text, in place
    char separator;
    int line, next_line;
    char **cells; // of the current record, trimmed; free the array
    size_t count;
} csv_reader;

// Moves to the first line that names both columns, in any case, and takes its separator: a comma,
// a semicolon or a tab. What stands above it is a title.
bool csv_find_header(csv_reader *reader, const char *column, const char *other_column,
                     failure *why);

// Reads the next record that is not blank. At the end, count is 0.
bool csv_next(csv_reader *reader, failure *why);

// Quotes what needs it. Text that a spreadsheet would run as a formula gets an apostrophe in front,
// which csv_next() takes off again.
void csv_write_text(FILE *to, const char *text);
