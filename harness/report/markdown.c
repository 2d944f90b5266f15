#include "harness/report/markdown.h"

#include <ctype.h>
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
