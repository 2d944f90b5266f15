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
