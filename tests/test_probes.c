// The real probes, on a GPU. test_probe_command.c tests what surrounds them, with toy ones.
#include "harness/base/text.h"
#include "harness/check/catalog.h"
#include "harness/platform.h"
#include "harness/probes/lab.h"
#include "tests/support.h"

#include <stdlib.h>

SUITE(probes);

static lab on;
static findings found;

static size_t real_probes(const probe ***all) {
    if (platform_is_model())
        cr_skip_test("needs a GPU");
    size_t count = 0;
    size_t real = 0;
    failure why;
    cr_assert(select_probes(NULL, all, &count, &why), "%s", why.text);
    for (size_t i = 0; i < count; i++)
        if (starts_with((*all)[i]->source, "harness/"))
            (*all)[real++] = (*all)[i];
    cr_assert_gt(real, 0);
    on = (lab){.context = context_for(TURING), .is_watched = true};
    return real;
}

static void assert_every_probe_ends(outcome expected, bool drops_calls) {
    const probe **all = NULL;
    const size_t count = real_probes(&all);
    on.drops_calls = drops_calls;
    for (size_t i = 0; i < count; i++) {
        run_probe(&on, all[i], &found);
        if (found.verdict.outcome == SKIPPED)
            fprintf(stderr, "[SKIP] probe %s: %s\n", found.readings.probe, found.verdict.text);
        else
            cr_expect_eq(found.verdict.outcome, expected, "%s: %s: %s", found.readings.probe,
                         outcome_name(found.verdict.outcome), found.verdict.text);
    }
    free((void *)all);
}

Test(probes, each_passes_its_check) {
    assert_every_probe_ends(EXACT, false);
}

Test(probes, each_fails_its_check_if_its_work_is_left_out) {
    assert_every_probe_ends(WRONG, true);
}
