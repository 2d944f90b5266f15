#include "harness/evidence/ncu.h"

#include "harness/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Cuts the next line that starts with a quote out of *text. Returns false at the end.
static bool next_fields(char **text, fields *line) {
    line->count = 0;
    char *rest = NULL;
    while (!rest || *rest != '"') {
        if (!*text)
            return false;
        rest = trim(strsep(text, "\n"));
    }
    rest[strlen(rest) - 1] = '\0';
    for (rest += *rest != '\0'; rest;) {
        *PUSH(line->cells, line->count) = rest;
        char *between = strstr(rest, "\",\"");
        if (between)
            *between = '\0';
        rest = between ? between + 3 : NULL;
    }
    return true;
}

static const char *cell_named(const fields *names, const fields *values, const char *name) {
    for (size_t i = 0; i < names->count && i < values->count; i++)
        if (same_text(names->cells[i], name))
            return values->cells[i];
    return "";
}

// It is run in the C locale, where a comma only ever groups thousands.
static double number_of(const char *cell) {
    char digits[64] = "";
    for (size_t length = 0; *cell && length + 1 < sizeof digits; cell++)
        if (*cell != ',')
            digits[length++] = *cell;
    double value = 0;
    return parse_real(digits, &value) ? value : NAN;
}

const char *metric_text(const metrics *of, const char *name) {
    return cell_named(&of->names, &of->values, name);
}

double metric(const metrics *of, const char *name) {
    return number_of(metric_text(of, name));
}

bool read_metrics(char *text, int call, metrics *read) {
    static const char DURATION[] = "gpu__time_duration.sum";
    *read = (metrics){0};
    fields line = {0};
    const char *stream = NULL;
    int launch = -1;
    for (next_fields(&text, &read->names); next_fields(&text, &line);) {
        const double nanoseconds = number_of(cell_named(&read->names, &line, DURATION));
        if (isnan(nanoseconds)) // the line of units
            continue;
        launch++;
        read->calls += !stream || !same_text(stream, cell_named(&read->names, &line, "Stream"));
        stream = cell_named(&read->names, &line, "Stream");
        if (read->calls != call + 1)
            continue;
        read->all_nanoseconds += nanoseconds;
        if (read->launches == 0 || nanoseconds > metric(read, DURATION)) {
            const fields spare = read->values;
            read->values = line;
            read->launch = launch;
            line = spare;
        }
        read->launches++;
    }
    free((void *)line.cells);
    return read->launches > 0;
}

void free_metrics(metrics *freed) {
    free((void *)freed->names.cells);
    free((void *)freed->values.cells);
}

bool read_each_launch(const char *text, const char *name, double *values, size_t launches) {
    char *copy = strdup(text);
    char *rest = copy;
    fields names = {0};
    fields line = {0};
    size_t count = 0;
    for (next_fields(&rest, &names); next_fields(&rest, &line);) {
        const double value = number_of(cell_named(&names, &line, name));
        if (count < launches)
            values[count] = value;
        count += !isnan(value); // which the line of units is
    }
    free((void *)names.cells);
    free((void *)line.cells);
    free(copy);
    return count == launches;
}

static void take_header(const fields *header, listing *read) {
    read->stall_count = 0;
    for (size_t i = 0; i < header->count && read->stall_count < MOST_STALLS; i++)
        if (starts_with(header->cells[i], "stall_") && !strchr(header->cells[i], '(')) {
            FORMAT(read->stall_names[read->stall_count], "%s", header->cells[i]);
            read->stall_count++;
        }
}

static double count_named(const fields *header, const fields *line, const char *name) {
    return fmax(0, number_of(cell_named(header, line, name)));
}

static void take_instruction(const fields *header, const fields *line, const char *file,
                             const char *line_number, listing *read) {
    instruction *added = PUSH(read->instructions, read->count);
    *added =
        (instruction){.address = strtoull(line->cells[2], NULL, 16),
                      .place_rank = ends_with(file, ".cu")    ? 3
                                    : strstr(file, "/ptx/")   ? 1
                                    : ends_with(file, ".cuh") ? 2
                                                              : 0,
                      .wavefronts = count_named(header, line, "L1 Wavefronts Shared"),
                      .ideal_wavefronts = count_named(header, line, "L1 Wavefronts Shared Ideal")};
    FORMAT(added->sass, "%s", trim(line->cells[3]));
    FORMAT(added->place, "%s:%s", basename(file), line_number);
    for (size_t i = 0; i < read->stall_count; i++)
        added->stalls[i] = count_named(header, line, read->stall_names[i]);
}

static int by_address_then_place(const void *a, const void *b) {
    const instruction *left = a;
    const instruction *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return left->place_rank != right->place_rank ? right->place_rank - left->place_rank
                                                 : strverscmp(left->place, right->place);
}

void read_listing(char *text, listing *read) {
    *read = (listing){0};
    fields header = {0};
    fields line = {0};
    const char *file = "";
    const char *line_number = "";
    while (next_fields(&text, &line) && line.cells) {
        if (line.count >= 2 && starts_with(line.cells[0], "File ")) {
            file = line.cells[1];
        } else if (same_text(line.cells[0], "Line No")) {
            const fields spare = header;
            header = line;
            line = spare;
            take_header(&header, read);
        } else if (*line.cells[0]) {
            line_number = line.cells[0];
        } else if (line.count >= 4 && starts_with(line.cells[2], "0x")) {
            take_instruction(&header, &line, file, line_number, read);
        }
    }
    free((void *)header.cells);
    free((void *)line.cells);
    if (read->count == 0)
        return;
    qsort(read->instructions, read->count, sizeof(instruction), by_address_then_place);
    size_t kept = 1;
    for (size_t i = 1; i < read->count; i++)
        if (read->instructions[i].address != read->instructions[kept - 1].address)
            read->instructions[kept++] = read->instructions[i];
    read->count = kept;
}
