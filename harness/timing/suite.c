#include "harness/timing/suite.h"

#include "harness/base/text.h"

enum { SWEEP_SHAPES = 50 };

// Null for a suite that has no targets, or that the case lacks.
const target *targets_of(const study *of, const char *suite) {
    return same_text(suite, "full")      ? of->full_suite
           : same_text(suite, "models")  ? of->models_suite
           : same_text(suite, "formats") ? of->formats_suite
                                         : NULL;
}

bool suite_shape(const study *of, const char *suite, uint64_t seed, size_t index,
                 char keys[SHAPE_TEXT]) {
    if (same_text(suite, "sweep") && of->sweep_shape)
        return of->sweep_shape(index, keys);
    if (same_text(suite, "sweep")) {
        uint64_t state = scramble(seed) + index;
        of->random_shape(&state, false, keys);
        return index < SWEEP_SHAPES;
    }
    const target *targets = targets_of(of, suite);
    const char *listed = same_text(suite, "quick") ? of->quick_suite[index]
                         : targets                 ? targets[index].shape
                                                   : NULL;
    format_text(keys, SHAPE_TEXT, "%s", listed ? listed : "");
    return listed != NULL;
}

void swept_shape(const entry *of, int value, char keys[SHAPE_TEXT]) {
    format_text(keys, SHAPE_TEXT, "%s %s=%d", of->study->ladder_shape, of->attempt->swept.name,
                value);
}

// With no suite, the keys are the user's, and every attempt gets them.
static bool add_for_each(selection picked, const study *of, const char *keys, const char *suite,
                         plan *planned, failure *why) {
    for (size_t i = 0; i < picked.count; i++) {
        const entry *each = picked.entries[i];
        const bool runs_elsewhere =
            suite && (each->attempt->expect != EXACT ||
                      (each->attempt->showcase && same_text(suite, "quick")));
        if (each->study == of && !runs_elsewhere && !add_trial(planned, each, keys, why))
            return false;
    }
    return true;
}

// A showcase is timed for the attempt and for the one that it improves on.
static bool add_own_shapes(selection picked, const study *of, plan *planned, failure *why) {
    bool added = true;
    for (size_t i = 0; added && i < picked.count; i++) {
        const entry *each = picked.entries[i];
        const attempt *record = each->attempt;
        const entry *before = exact_ancestor(each);
        if (each->study != of)
            continue;
        if (record->showcase)
            added = (!before || !accepts_keys(before, record->showcase) ||
                     add_trial(planned, before, record->showcase, why)) &&
                    add_trial(planned, each, record->showcase, why);
        for (int value = record->swept.first;
             added && record->swept.name && value <= record->swept.last; value++) {
            char keys[SHAPE_TEXT];
            swept_shape(each, value, keys);
            added = add_trial(planned, each, keys, why);
        }
    }
    return added;
}

bool plan_benchmark(selection picked, const char *keys, const char *suite, uint64_t seed,
                    plan *planned, failure *why) {
    if (*keys && suite)
        return fail(why, EXIT_BAD_INPUT,
                    "keys and --suite both choose the shapes; give one of them");
    if (*keys)
        return add_for_each(picked, picked.entries[0]->study, keys, NULL, planned, why);
    suite = suite ? suite : "quick";
    if (!same_text(suite, "quick") && !same_text(suite, "full") && !same_text(suite, "models") &&
        !same_text(suite, "formats") && !same_text(suite, "sweep"))
        return fail(why, EXIT_BAD_INPUT,
                    "there is no suite '%s'; give quick, full, models, formats or sweep", suite);

    for (size_t i = 0; i < picked.count; i++) {
        const entry *each = picked.entries[i];
        const bool ends_case = i + 1 == picked.count || picked.entries[i + 1]->study != each->study;
        // A failed attempt has no time, so it runs once, where it is sure to fail.
        if (each->attempt->expect != EXACT && !add_checks(planned, each, why))
            return false;
        char listed[SHAPE_TEXT];
        for (size_t index = 0; ends_case && suite_shape(each->study, suite, seed, index, listed);
             index++)
            if (!add_for_each(picked, each->study, listed, suite, planned, why))
                return false;
        if (ends_case && same_text(suite, "quick") &&
            !add_own_shapes(picked, each->study, planned, why))
            return false;
    }
    return planned->count > 0 || fail(why, EXIT_BAD_INPUT, "%s has no suite '%s'; give another",
                                      picked.entries[0]->study->name, suite);
}

static const target *find_target(const target *list, const char *keys) {
    for (; list && list->shape; list++)
        if (same_text(list->shape, keys))
            return list;
    return NULL;
}

const target *target_at(const study *of, const char *keys) {
    const target *found = of ? find_target(of->full_suite, keys) : NULL;
    found = found || !of ? found : find_target(of->models_suite, keys);
    return found || !of ? found : find_target(of->formats_suite, keys);
}

timing_kind timing_of_target(const study *of, const char *keys) {
    return of->is_judged_isolated || !find_target(of->full_suite, keys) ? ISOLATED : BURST;
}

static size_t count_in_group(const target *list, const char *group) {
    size_t count = 0;
    for (; list && list->shape; list++)
        count += same_text(list->group, group);
    return count;
}

size_t group_size(const study *of, const char *group) {
    return of ? count_in_group(of->full_suite, group) + count_in_group(of->models_suite, group) +
                    count_in_group(of->formats_suite, group)
              : 0;
}

bool is_in_suite(const study *of, const char *suite, const char *group) {
    return count_in_group(targets_of(of, suite), group) > 0;
}
