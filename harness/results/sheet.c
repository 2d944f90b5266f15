#include "harness/results/sheet.h"

#include "common/records.h"
#include "harness/base/text.h"
#include "harness/check/catalog.h"
#include "harness/results/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    csv_reader csv;
    const column *columns[MOST_COLUMNS]; // null for an extra one
    size_t width, format_at;
    char decimal_mark; // the first one seen
} parser;

#define BAD_LINE(format, ...)                                                                      \
    fail(why, EXIT_BAD_INPUT, "%s:%d: " format, in->csv.name, in->csv.line, __VA_ARGS__)

static bool has_column(const parser *in, size_t before, const column *wanted) {
    for (size_t i = 0; i < before; i++)
        if (in->columns[i] == wanted)
            return true;
    return false;
}

static bool parse_header(parser *in, sheet *read, failure *why) {
    if (!csv_find_header(&in->csv, "format", "attempt", why))
        return false;
    in->width = in->csv.count;
    while (in->width > 0 && !*in->csv.cells[in->width - 1])
        in->width--;
    if (in->width > MOST_COLUMNS)
        return BAD_LINE("more than %d columns; remove some", MOST_COLUMNS);
    for (size_t i = 0; i < in->width; i++) {
        in->columns[i] = find_column(in->csv.cells[i]);
        if (!in->columns[i])
            *PUSH(read->extra_names, read->extra_count) = in->csv.cells[i];
        else if (has_column(in, i, in->columns[i]))
            return BAD_LINE("the column %s appears twice; keep one", in->columns[i]->name);
        else if (in->columns[i] == find_column("format"))
            in->format_at = i;
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (COLUMNS[i].is_required && !has_column(in, in->width, &COLUMNS[i]))
            return BAD_LINE("the column %s is missing; restore it", COLUMNS[i].name);
    return true;
}

// A file has one decimal mark. With both, 1,234 and 1.234 could each mean either of two numbers.
static bool parse_number(parser *in, const char *name, const char *cell, double *value,
                         failure *why) {
    char digits[64];
    FORMAT(digits, "%s", cell);
    char *mark = strpbrk(digits, ".,");
    if (mark && in->decimal_mark && *mark != in->decimal_mark)
        return BAD_LINE("%s is '%s', but earlier numbers have '%c' as their decimal mark; "
                        "save it with one mark and no thousands separators",
                        name, cell, in->decimal_mark);
    if (mark) {
        in->decimal_mark = *mark;
        *mark = '.';
    }
    if (strlen(cell) >= sizeof digits || !parse_real(digits, value) || *value < 0)
        return BAD_LINE(
            "%s is '%s', which is not a finite number from 0 up; correct or remove the row", name,
            cell);
    return true;
}

static bool parse_cell(parser *in, const column *which, const char *cell, row *parsed,
                       failure *why) {
    if (which->text_bytes == 0)
        return !*cell || parse_number(in, which->name, cell, number_in(parsed, which), why);
    if (strlen(cell) >= which->text_bytes)
        return BAD_LINE("%s is longer than %zu bytes; shorten it", which->name,
                        which->text_bytes - 1);
    format_text(text_in(parsed, which), which->text_bytes, "%s", cell);
    return true;
}

static bool check_row(const parser *in, const row *parsed, failure *why) {
    bool known_status = false;
    for (outcome each = EXACT; each <= SKIPPED; each++)
        known_status |= same_text(parsed->status, outcome_name(each));
    if (!*parsed->case_name || !*parsed->attempt)
        return BAD_LINE("%s is empty; correct or remove the row",
                        *parsed->attempt ? "case" : "attempt");
    if (!known_status)
        return BAD_LINE("status is '%s', which is not an outcome; correct or remove the row",
                        parsed->status);
    if (same_text(parsed->status, "exact") && !is_timed(parsed))
        return BAD_LINE("%s is exact but has no time above 0; correct or remove the row",
                        parsed->attempt);
    if (!same_text(parsed->timing, "burst") && !same_text(parsed->timing, "sustained"))
        return BAD_LINE("timing is '%s', not burst or sustained; the row may be truncated",
                        parsed->timing);
    return true;
}

static bool parse_row(parser *in, size_t extras, row *parsed, failure *why) {
    char **cells = in->csv.cells;
    *parsed = blank_row();
    parsed->line = in->csv.line;
    // The format comes first: in a newer one, any other cell may mean something else.
    if (in->format_at < in->csv.count &&
        !parse_number(in, "format", cells[in->format_at], &parsed->format, why))
        return false;
    if (parsed->format != RESULTS_FORMAT)
        return BAD_LINE("the row has format %g and this casebook reads format %d; %s",
                        parsed->format, RESULTS_FORMAT,
                        parsed->format > RESULTS_FORMAT ? "use a newer casebook"
                                                        : "correct or remove it");
    if (in->csv.count < in->width)
        return BAD_LINE("the row has %zu of %zu fields, so it is truncated; restore or remove it",
                        in->csv.count, in->width);
    for (size_t i = in->width; i < in->csv.count; i++)
        if (*cells[i])
            return BAD_LINE(
                "the row has more than the header's %zu fields; quote any that hold a '%c'",
                in->width, in->csv.separator);
    parsed->extra = extras ? resize(NULL, extras, sizeof(char *)) : NULL;
    for (size_t i = 0, extra = 0; i < in->width; i++) {
        if (!in->columns[i] && extra < extras)
            parsed->extra[extra++] = cells[i];
        if (in->columns[i] && !parse_cell(in, in->columns[i], cells[i], parsed, why))
            return false;
    }
    return check_row(in, parsed, why);
}

static bool parse_rows(parser *in, sheet *read, failure *why) {
    while (csv_next(&in->csv, why)) {
        if (in->csv.count == 0)
            return true;
        if (read->count == MOST_ROWS)
            return BAD_LINE("more than %d rows; split the file", MOST_ROWS);
        if (!parse_row(in, read->extra_count, PUSH(read->rows, read->count), why))
            return false;
    }
    return false;
}

bool parse_sheet(const char *name, char *text, sheet *read, failure *why) {
    *read = (sheet){.text = text};
    parser in = {.csv = {.name = name, .rest = text}};
    const bool parsed = parse_header(&in, read, why) && parse_rows(&in, read, why);
    free((void *)in.csv.cells);
    if (!parsed || read->count == 0)
        return parsed;
    qsort(read->rows, read->count, sizeof(row), compare_rows);
    for (const row *each = read->rows + 1; each < read->rows + read->count; each++)
        if (compare_rows(each - 1, each) == 0)
            return fail(why, EXIT_BAD_INPUT,
                        "%s:%d: the same attempt and shape as on line %d; keep one", name,
                        (int)greater(each->line, each[-1].line),
                        (int)lesser(each->line, each[-1].line));
    return true;
}

bool read_sheet(const char *name, sheet *read, failure *why) {
    char *text = NULL;
    *read = (sheet){0};
    return read_text(name, &text, why) && parse_sheet(name, text, read, why);
}

void free_sheet(sheet *freed) {
    for (size_t i = 0; i < freed->count; i++)
        free((void *)freed->rows[i].extra);
    free(freed->rows);
    free((void *)freed->extra_names);
    free(freed->text);
    *freed = (sheet){0};
}

static void print_extras(FILE *to, const char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputc(',', to);
        csv_write_text(to, cells ? cells[i] : "");
    }
    fputc('\n', to);
}

void print_sheet(FILE *to, const sheet *printed) {
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        fprintf(to, "%s%s", i ? "," : "", COLUMNS[i].name);
    print_extras(to, printed->extra_names, printed->extra_count);
    for (const row *each = printed->rows; each < printed->rows + printed->count; each++) {
        for (const column *which = COLUMNS; which < COLUMNS + COLUMN_COUNT; which++) {
            fputs(which == COLUMNS ? "" : ",", to);
            if (which->text_bytes)
                csv_write_text(to, text_in(each, which));
            else if (isfinite(*number_in(each, which)))
                fprintf(to, "%.15g", *number_in(each, which));
        }
        print_extras(to, each->extra, printed->extra_count);
    }
}

void put_row(sheet *in, const row *added) {
    row *earlier =
        in->count ? bsearch(added, in->rows, in->count, sizeof(row), compare_rows) : NULL;
    if (earlier && is_timed(earlier) && same_text(added->status, outcome_name(SKIPPED)))
        return;
    const char **extra = earlier ? earlier->extra : NULL;
    row *place = earlier ? earlier : PUSH(in->rows, in->count);
    *place = *added;
    place->extra = extra;
    qsort(in->rows, in->count, sizeof(row), compare_rows);
}
