#include "harness/timing/suite.h"

#include "harness/base/text.h"

enum { SWEEP_SHAPES = 50, SWEEP_SEED = 1 };

// Returns false after the last shape.
static bool suite_shape(const study *of, const char *suite, size_t index, char keys[SHAPE_TEXT]) {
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

static bool add_for_each(selection picked, const study *of, const char *keys, bool failures_too,
                         plan *planned, failure *why) {
    for (size_t i = 0; i < picked.count; i++) {
        const entry *each = picked.entries[i];
        if (each->study == of && (failures_too || each->attempt->expect == EXACT) &&
            !add_trial(planned, each, keys, why))
            return false;
    }
    return true;
}

bool plan_benchmark(selection picked, const char *keys, const char *suite, plan *planned,
                    failure *why) {
    if (*keys && suite)
        return fail(why, EXIT_BAD_INPUT,
                    "keys and --suite both choose the shapes; give one of them");
    if (*keys)
        return add_for_each(picked, picked.entries[0]->study, keys, true, planned, why);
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
            if (!add_for_each(picked, each->study, listed, false, planned, why))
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
