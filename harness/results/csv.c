#include "harness/results/csv.h"

#include "harness/base/text.h"

#include <string.h>

static const char SEPARATORS[] = ",;\t";

static size_t line_end_length(const char *text) {
    return text[0] == '\r' && text[1] == '\n' ? 2 : text[0] == '\r' || text[0] == '\n';
}

// After the quoted text that a cell starts with, if any.
static const char *past_quotes(const char *cell) {
    cell += strspn(cell, " ");
    while (*cell == '"' && strchr(cell + 1, '"'))
        cell = strchr(cell + 1, '"') + 1;
    return *cell == '"' ? cell + strlen(cell) : cell;
}

static char commonest_separator(const char *line) {
    size_t counts[sizeof SEPARATORS] = {0};
    size_t best = 0;
    for (; (line = strpbrk(past_quotes(line), SEPARATORS)); line++)
        counts[strchr(SEPARATORS, *line) - SEPARATORS]++;
    for (size_t i = 0; SEPARATORS[i]; i++)
        best = counts[i] > counts[best] ? i : best;
    return SEPARATORS[best];
}

// Whether the name stands as a cell of its own, and not as a word of a title.
static bool has_cell(const char *line, const char *name) {
    for (const char *at = strcasestr(line, name); at; at = strcasestr(at + 1, name)) {
        const char *before = at;
        const char *after = at + strlen(name);
        while (before > line && strchr(" \"", before[-1]))
            before--;
        if ((before == line || strchr(SEPARATORS, before[-1])) &&
            strchr(SEPARATORS, after[strspn(after, " \"")]))
            return true;
    }
    return false;
}

bool csv_find_header(csv_reader *reader, const char *column, const char *other_column,
                     failure *why) {
    for (reader->next_line = 1; *reader->rest; reader->next_line++) {
        char *end = reader->rest + strcspn(reader->rest, "\r\n");
        const char ending = *end;
        *end = '\0';
        const bool found = has_cell(reader->rest, column) && has_cell(reader->rest, other_column);
        reader->separator = commonest_separator(reader->rest);
        *end = ending;
        if (found)
            return csv_next(reader, why);
        reader->rest = end + line_end_length(end);
    }
    return fail(why, EXIT_BAD_INPUT,
                "%s:1: no header names the columns %s and %s; is this a results file?",
                reader->name, column, other_column);
}

static bool looks_like_formula(const char *text) {
    text += strspn(text, "'");
    return *text && strchr("=+-@", *text);
}

// Undoes the quoting of the cell at `rest`, which then points at the character after it.
static bool cut_cell(csv_reader *reader, char **end, failure *why) {
    char *from = reader->rest + strspn(reader->rest, " ");
    char *to = reader->rest;
    if (*from == '"') {
        for (from++; *from != '"' || from[1] == '"'; from++) {
            if (!*from)
                return fail(why, EXIT_BAD_INPUT,
                            "%s:%d: a quoted field never ends; the file may be truncated",
                            reader->name, reader->line);
            reader->next_line += line_end_length(from) == 1;
            from += *from == '"';
            *to++ = *from;
        }
        from++;
    }
    while (*from && *from != reader->separator && !line_end_length(from))
        *to++ = *from++;
    reader->rest = from;
    *end = to;
    return true;
}

bool csv_next(csv_reader *reader, failure *why) {
    for (bool blank = true; blank;) {
        reader->count = 0;
        reader->line = reader->next_line++;
        if (!*reader->rest)
            return true;
        for (bool more = true; more;) {
            char *cell = reader->rest;
            char *end = NULL;
            if (!cut_cell(reader, &end, why))
                return false;
            more = *reader->rest == reader->separator;
            reader->rest += more ? 1 : line_end_length(reader->rest);
            *end = '\0';
            cell = trim(cell);
            blank = blank && !*cell;
            *PUSH(reader->cells, reader->count) =
                cell + (*cell == '\'' && looks_like_formula(cell));
        }
    }
    return true;
}

void csv_write_text(FILE *to, const char *text) {
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(to, "%s%s", quote, looks_like_formula(text) ? "'" : "");
    for (; *text; text++)
        fprintf(to, "%c%s", *text, *text == '"' ? "\"" : "");
    fputs(quote, to);
}
