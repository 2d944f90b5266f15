#include "harness/timing/suite.h"

#include "harness/base/text.h"

enum { SWEEP_SHAPES = 50, SWEEP_SEED = 1 };

bool suite_shape(const study *of, const char *suite, size_t index, char keys[SHAPE_TEXT]) {
    if (same_text(suite, "sweep") && of->sweep_shape)
        return of->sweep_shape(index, keys);
    if (same_text(suite, "sweep")) {
        uint64_t state = scramble(SWEEP_SEED) + index;
        of->random_shape(&state, false, keys);
        return index < SWEEP_SHAPES;
    }
    const char *listed =
        same_text(suite, "full") ? of->full_suite[index].shape : of->quick_suite[index];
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

bool plan_benchmark(selection picked, const char *keys, const char *suite, plan *planned,
                    failure *why) {
    if (*keys && suite)
        return fail(why, EXIT_BAD_INPUT,
                    "keys and --suite both choose the shapes; give one of them");
    if (*keys)
        return add_for_each(picked, picked.entries[0]->study, keys, NULL, planned, why);
    suite = suite ? suite : "quick";
    if (!same_text(suite, "quick") && !same_text(suite, "full") && !same_text(suite, "sweep"))
        return fail(why, EXIT_BAD_INPUT, "there is no suite '%s'; give quick, full or sweep",
                    suite);

    for (size_t i = 0; i < picked.count; i++) {
        const entry *each = picked.entries[i];
        const bool ends_case = i + 1 == picked.count || picked.entries[i + 1]->study != each->study;
        // A failed attempt has no time, so it runs once, where it is sure to fail.
        if (each->attempt->expect != EXACT && !add_checks(planned, each, why))
            return false;
        char listed[SHAPE_TEXT];
        for (size_t index = 0; ends_case && suite_shape(each->study, suite, index, listed); index++)
            if (!add_for_each(picked, each->study, listed, suite, planned, why))
                return false;
        if (ends_case && same_text(suite, "quick") &&
            !add_own_shapes(picked, each->study, planned, why))
            return false;
    }
    return true;
}

const target *target_at(const study *of, const char *keys) {
    for (const target *each = of ? of->full_suite : NULL; each && each->shape; each++)
        if (same_text(each->shape, keys))
            return each;
    return NULL;
}
