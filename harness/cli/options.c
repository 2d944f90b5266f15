#include "harness/cli/options.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef enum value_kind {
    SWITCH,
    COUNT,
    CLOCK,
    OPTIONAL_CLOCK,
    POSITIVE_REAL,
    TEXT,
    TEXT_LIST
} value_kind;

typedef struct option {
    const char *name, *value_name;
    value_kind kind;
    size_t offset;
    const char *help;
} option;

static const option OPTIONS[] = {
    {"--suite", "quick|full|sweep", TEXT, offsetof(options, suite),
     "the shapes, if no keys are given (quick)"},
    {"--out", "DIR", TEXT, offsetof(options, out), "where to write"},
    {"--against", "SELECTOR", TEXT, offsetof(options, against),
     "an attempt to use as the baseline"},
    {"--min-ratio", "R", POSITIVE_REAL, offsetof(options, min_ratio),
     "exit with 1 if a ratio is lower"},
    {"--sustained", "", SWITCH, offsetof(options, sustained), "run for seconds, not in bursts"},
    {"--lock-clocks", "[MHZ]", OPTIONAL_CLOCK, offsetof(options, clock.lock_mhz),
     "lock the SM clock, for everyone on the card; needs root"},
    {"--expect-clock", "MHZ", CLOCK, offsetof(options, clock.expect_mhz),
     "hold the run to a clock that someone else locked"},
    {"--checks", "", SWITCH, offsetof(options, checks), "at each of its small check shapes"},
    {"--probe", "NAME", TEXT, offsetof(options, probe),
     "a probe instead, with each of its calls made once"},
    {"--device", "N", COUNT, offsetof(options, device.index), "the GPU, as CUDA numbers them (0)"},
    {"--as-arch", "75|80|86|89", COUNT, offsetof(options, device.as_arch),
     "take an older card's paths, with its shared memory"},
    {"--seed", "N", COUNT, offsetof(options, seed), "for the inputs and the model's schedule (1)"},
    {"--page", "FILE", TEXT_LIST, offsetof(options, pages),
     "also refresh this page's generated blocks; may repeat"},
};

static bool takes(const command *of, const option *wanted) {
    char word[32];
    FORMAT(word, "%s ", wanted->name);
    return strstr(of->options, word) != NULL;
}

static bool add_word(word_list *to, const char *word, failure *why) {
    if (to->count == MOST_WORDS)
        return fail(why, EXIT_BAD_INPUT, "too many arguments; give at most %d", MOST_WORDS);
    to->words[to->count++] = word;
    return true;
}

static bool set_option(const option *which, const char *value, options *given, failure *why) {
    void *field = (char *)given + which->offset;
    if (which->kind == SWITCH && value)
        return fail(why, EXIT_BAD_INPUT, "%s takes no value; leave out '=%s'", which->name, value);
    if (which->kind == OPTIONAL_CLOCK && !value) {
        *(int64_t *)field = CHOOSE_THE_CLOCK;
        return true;
    }
    if (which->kind != SWITCH && (!value || !*value))
        return fail(why, EXIT_BAD_INPUT, "%s needs a value; write %s %s", which->name, which->name,
                    which->value_name);
    switch (which->kind) {
    case SWITCH:
        return *(bool *)field = true;
    case COUNT:
        return parse_count(value, INT32_MAX, field) ||
               fail(why, EXIT_BAD_INPUT, "%s %s: give a whole number from 0 to 2^31 - 1",
                    which->name, value);
    case CLOCK:
    case OPTIONAL_CLOCK:
        return (parse_count(value, 100000, field) && *(int64_t *)field > 0) ||
               fail(why, EXIT_BAD_INPUT, "%s %s: give a clock in MHz, like 1200", which->name,
                    value);
    case POSITIVE_REAL:
        return (parse_real(value, field) && *(double *)field > 0) ||
               fail(why, EXIT_BAD_INPUT, "%s %s: give a number above 0, like 0.95", which->name,
                    value);
    case TEXT:
        *(const char **)field = value;
        return true;
    default:
        return add_word(field, value, why);
    }
}

// Takes `--name`, `--name=value` or `--name value`, and advances *words past it.
static bool parse_option(const command *of, char ***words, options *given, failure *why) {
    const char *word = *(*words)++;
    const size_t length = strcspn(word, "=");
    for (const option *each = OPTIONS; each < OPTIONS + COUNT_OF(OPTIONS); each++) {
        if (strlen(each->name) != length || !starts_with(word, each->name) || !takes(of, each))
            continue;
        const char *value = word[length] ? word + length + 1 : NULL;
        if (!value && each->kind != SWITCH && **words && !starts_with(**words, "--") &&
            (each->kind != OPTIONAL_CLOCK || isdigit((unsigned char)***words)))
            value = *(*words)++;
        return set_option(each, value, given, why);
    }
    return fail(why, EXIT_BAD_INPUT, "%s has no option %.*s; see `casebook %s --help`", of->name,
                (int)length, word, of->name);
}

static bool parse_word(const command *of, const char *word, options *given, failure *why) {
    if (of->takes_keys && strchr(word, '=')) {
        if (strlen(given->keys) + strlen(word) + 2 > sizeof given->keys)
            return fail(why, EXIT_BAD_INPUT, "the shape is too long; keep it under %zu characters",
                        sizeof given->keys);
        APPEND(given->keys, "%s ", word);
        return true;
    }
    if (given->arguments.count == of->most_arguments)
        return fail(why, EXIT_BAD_INPUT, "unexpected argument '%s'; the usage is casebook %s %s",
                    word, of->name, of->arguments);
    return add_word(&given->arguments, word, why);
}

bool parse_options(const command *of, int count, char **words, options *given, failure *why) {
    *given = (options){.seed = 1};
    for (char **end = words + count; words < end;) {
        if (same_text(*words, "--help") || same_text(*words, "-h"))
            return given->help = true;
        if (!(**words == '-' ? parse_option(of, &words, given, why)
                             : parse_word(of, *words++, given, why)))
            return false;
    }
    return true;
}

void print_help(const command *of) {
    printf("usage: casebook %s %s%s\n%s\n\n", of->name, of->arguments,
           *of->options ? " [options]" : "", of->summary);
    for (const option *each = OPTIONS; each < OPTIONS + COUNT_OF(OPTIONS); each++) {
        char usage[48];
        FORMAT(usage, "%s %s", each->name, each->value_name);
        if (takes(of, each))
            printf("  %-26s %s\n", usage, each->help);
    }
    printf("%sexamples:\n%s", *of->options ? "\n" : "", of->examples);
}
