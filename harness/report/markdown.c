#include "harness/report/markdown.h"

#include "harness/base/files.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void write_plain(FILE *to, const char *text) {
    for (const char *at = text; *at; at++) {
        // Between letters, an underscore is not emphasis.
        const bool inside_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", to);
        else if (strchr("\\`*[]|#~$", *at) || (*at == '_' && !inside_word))
            fprintf(to, "\\%c", *at);
        else
            fputc(iscntrl((unsigned char)*at) ? ' ' : *at, to);
    }
}

void write_cells(FILE *to, const char *const *cells) {
    for (; *cells; cells++) {
        fputs("| ", to);
        write_plain(to, *cells);
        fputc(' ', to);
    }
    fputs("|\n", to);
}

void write_rule(FILE *to, const char *alignments) {
    for (; *alignments; alignments++)
        fputs(*alignments == 'r' ? "|--:" : "|---", to);
    fputs("|\n", to);
}

void add_cell(grid_of_text *to, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    draft escaped;
    write_plain(begin_draft(&escaped), text);
    *PUSH(to->cells, to->count) = end_draft(&escaped);
}

void write_aligned(FILE *to, grid_of_text *table) {
    const size_t columns = table->columns;
    if (columns == 0)
        return;
    size_t *widths = memset(resize(NULL, columns, sizeof *widths), 0, columns * sizeof *widths);
    for (size_t i = 0; i < table->count; i++)
        widths[i % columns] = greater(widths[i % columns], strlen(table->cells[i]));
    for (size_t i = 0; i < table->count && table->count > columns; i++) {
        fprintf(to, "| %-*s %s", (int)widths[i % columns], table->cells[i],
                (i + 1) % columns ? "" : "|\n");
        for (size_t column = 0; i + 1 == columns && column < columns; column++) {
            fputc('|', to);
            for (size_t dash = 0; dash < widths[column] + 2; dash++)
                fputc('-', to);
        }
        fputs(i + 1 == columns ? "|\n" : i + 1 == table->count ? "\n" : "", to);
    }
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free((void *)table->cells);
    free(widths);
}
