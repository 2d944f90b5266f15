// Writing Markdown in which text from a file stays text.
#pragma once

#include "common/basics.h"

#include <stdio.h>

void write_plain(FILE *to, const char *text);

// A table's line. The cells end with null.
void write_cells(FILE *to, const char *const *cells);
#define WRITE_CELLS(to, ...) write_cells(to, (const char *const[]){__VA_ARGS__, NULL})

// The line under a table's header: an 'l' or an 'r' for each column's alignment.
void write_rule(FILE *to, const char *alignments);

// A table whose columns line up, so that it also reads on a terminal. Add the header's cells, set
// `columns` to their count, and add the rest.
typedef struct grid_of_text {
    char **cells;
    size_t count, columns;
} grid_of_text;

PRINTF_LIKE(2, 3) void add_cell(grid_of_text *to, const char *format, ...);

// Writes nothing if there is only the header. Frees the table.
void write_aligned(FILE *to, grid_of_text *table);
