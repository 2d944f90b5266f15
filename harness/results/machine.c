#include "harness/results/machine.h"

#include "harness/base/text.h"
#include "harness/results/row.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static size_t index_of(const machine *of, const char *name) {
    size_t index = 0;
    while (index < of->count && !same_text(of->facts[index].name, name))
        index++;
    return index;
}

void set_fact(machine *of, const char *name, const char *format, ...) {
    const size_t index = index_of(of, name);
    if (index == COUNT_OF(of->facts))
        return;
    of->count += index == of->count;
    char value[sizeof of->facts->value];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    blank_controls(value);
    FORMAT(of->facts[index].name, "%s", name);
    FORMAT(of->facts[index].value, "%s", trim(value));
}

const char *fact_of(const machine *of, const char *name) {
    const size_t index = index_of(of, name);
    return index < of->count ? of->facts[index].value : "";
}

double size_in_fact(const machine *of, const char *name) {
    return fmin(fmax(strtod(fact_of(of, name), NULL), 0), INT_MAX);
}

const fact *next_difference(const machine *a, const machine *b, size_t *index) {
    while (*index < a->count) {
        const fact *own = &a->facts[(*index)++];
        if (*fact_of(b, own->name) && !same_text(own->value, fact_of(b, own->name)))
            return own;
    }
    return NULL;
}

static bool parse_facts(const char *name, char *text, machine *read, failure *why) {
    for (int line = 1; text; line++) {
        char *value = trim(strsep(&text, "\n"));
        if (!*value)
            continue;
        const char *key = trim(strsep(&value, ":"));
        int64_t format = 0;
        if (!value)
            return fail(why, EXIT_BAD_INPUT,
                        "%s:%d: this is not 'name: value'; correct or remove the line", name, line);
        if (same_text(key, "format") && !parse_count(trim(value), RESULTS_FORMAT, &format))
            return fail(why, EXIT_BAD_INPUT,
                        "%s:%d: this casebook reads format %d, not %s; use a newer one", name, line,
                        RESULTS_FORMAT, trim(value));
        set_fact(read, key, "%s", value);
    }
    return true;
}

bool read_machine(const char *folder, machine *read, failure *why) {
    const path name = file_in(folder, "machine.txt");
    char *text = NULL;
    read->count = 0;
    const bool parsed = !exists(name.text) || (read_text(name.text, &text, why) &&
                                               parse_facts(name.text, text, read, why));
    free(text);
    return parsed;
}

bool write_machine(const char *folder, const machine *written, failure *why) {
    draft text;
    FILE *to = begin_draft(&text);
    for (size_t i = 0; i < written->count; i++)
        fprintf(to, "%s: %s\n", written->facts[i].name, written->facts[i].value);
    return save_draft(&text, file_in(folder, "machine.txt").text, why);
}

bool is_imitation(const machine *of) {
    return *fact_of(of, "imitates") != '\0';
}

path short_name_of(const machine *of) {
    static const char *const brands[] = {"nvidia", "geforce", "tesla"};
    path words = slug_of(fact_of(of, "gpu"));
    path name = {""};
    char *rest = words.text;
    for (const char *word = strsep(&rest, "-"); word; word = strsep(&rest, "-")) {
        bool kept =
            !starts_with(word, "hbm") && !(isdigit((unsigned char)*word) && ends_with(word, "gb"));
        for (size_t i = 0; i < COUNT_OF(brands); i++)
            kept = kept && !same_text(word, brands[i]);
        if (kept)
            APPEND(name.text, "%s-", word);
    }
    if (is_imitation(of))
        APPEND(name.text, "as-%s", fact_of(of, "imitates"));
    return slug_of(name.text);
}
