#include "harness/results/table.h"

#include "harness/base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

char *text_in(const void *record, const column *which) {
    return (char *)record + which->offset;
}

double *number_in(const void *record, const column *which) {
    return (double *)text_in(record, which);
}

const column *find_column(const layout *in, const char *name) {
    for (size_t i = 0; i < in->count; i++)
        if (strcasecmp(in->columns[i].name, name) == 0)
            return &in->columns[i];
    return NULL;
}

static bool has_column(const table_reader *in, size_t before, const column *wanted) {
    for (size_t i = 0; i < before; i++)
        if (in->columns[i] == wanted)
            return true;
    return false;
}

bool read_header(table_reader *in, failure *why) {
    if (!csv_find_header(&in->csv, "format", in->layout->landmark, why))
        return false;
    in->width = in->csv.count;
    while (in->width > 0 && !*in->csv.cells[in->width - 1])
        in->width--;
    if (in->width > MOST_COLUMNS)
        return BAD_LINE("more than %d columns; remove some", MOST_COLUMNS);
    for (size_t i = 0; i < in->width; i++) {
        in->columns[i] = find_column(in->layout, in->csv.cells[i]);
        // An extra column is written back last, where one with no name would not count as a column.
        if (!in->columns[i])
            *PUSH(in->extra_names, in->extra_count) =
                *in->csv.cells[i] ? in->csv.cells[i] : "unnamed";
        else if (has_column(in, i, in->columns[i]))
            return BAD_LINE("the column %s appears twice; keep one", in->columns[i]->name);
        else if (in->columns[i] == in->layout->columns)
            in->format_at = i;
    }
    if (in->extra_count + in->layout->count > MOST_COLUMNS) // as it would be written back
        return BAD_LINE("more than %d columns, with ours; remove some", MOST_COLUMNS);
    for (size_t i = 0; i < in->layout->count; i++) {
        const column *wanted = &in->layout->columns[i];
        if (wanted->is_required && !has_column(in, in->width, wanted))
            return BAD_LINE("the column %s is missing; restore it", wanted->name);
    }
    return true;
}

// A file has one decimal mark. With both, 1,234 and 1.234 could each mean either of two numbers.
static bool parse_number(table_reader *in, const char *name, const char *cell, double *value,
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

static bool parse_cell(table_reader *in, const column *which, const char *cell, void *parsed,
                       failure *why) {
    if (which->text_bytes == 0)
        return !*cell || parse_number(in, which->name, cell, number_in(parsed, which), why);
    if (strlen(cell) >= which->text_bytes)
        return BAD_LINE("%s is longer than %zu bytes; shorten it", which->name,
                        which->text_bytes - 1);
    format_text(text_in(parsed, which), which->text_bytes, "%s", cell);
    return true;
}

bool read_record(table_reader *in, void *record, const char **extra, failure *why) {
    char **cells = in->csv.cells;
    double format = RESULTS_FORMAT;
    // The format comes first: in a newer one, any other cell may mean something else.
    if (in->format_at < in->csv.count &&
        !parse_number(in, "format", cells[in->format_at], &format, why))
        return false;
    if (format != RESULTS_FORMAT)
        return BAD_LINE("the row has format %g and this casebook reads format %d; %s", format,
                        RESULTS_FORMAT,
                        format > RESULTS_FORMAT ? "use a newer casebook" : "correct or remove it");
    if (in->csv.count < in->width)
        return BAD_LINE("the row has %zu of %zu fields, so it is truncated; restore or remove it",
                        in->csv.count, in->width);
    for (size_t i = in->width; i < in->csv.count; i++)
        if (*cells[i])
            return BAD_LINE(
                "the row has more than the header's %zu fields; quote any that hold a '%c'",
                in->width, in->csv.separator);
    for (size_t i = 0; i < in->width; i++) {
        if (!in->columns[i] && extra)
            *extra++ = cells[i];
        if (in->columns[i] && !parse_cell(in, in->columns[i], cells[i], record, why))
            return false;
    }
    return true;
}

static void print_extras(FILE *to, const char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputc(',', to);
        csv_write_text(to, cells ? cells[i] : "");
    }
    fputc('\n', to);
}

void print_header(FILE *to, const layout *of, const char *const *extra, size_t extras) {
    for (size_t i = 0; i < of->count; i++)
        fprintf(to, "%s%s", i ? "," : "", of->columns[i].name);
    print_extras(to, extra, extras);
}

void print_record(FILE *to, const layout *of, const void *record, const char *const *extra,
                  size_t extras) {
    for (const column *which = of->columns; which < of->columns + of->count; which++) {
        fputs(which == of->columns ? "" : ",", to);
        if (which->text_bytes)
            csv_write_text(to, text_in(record, which));
        else if (isfinite(*number_in(record, which)))
            fprintf(to, "%.15g", *number_in(record, which));
    }
    print_extras(to, extra, extras);
}
