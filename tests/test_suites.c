// Which attempts a suite times at which shapes.
#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/timing/suite.h"
#include "tests/shell.h"

#include <stdlib.h>

SCRATCH_SUITE(suites);

// A line a trial, each after a newline.
static const char *seeded_plan_of(const char *selector, const char *suite, uint64_t seed) {
    static char text[1 << 15];
    selection picked = {0};
    plan planned = {0};
    failure why;
    cr_assert(select_entries(selector, &picked, &why) &&
                  plan_benchmark(picked, "", suite, seed, &planned, &why),
              "%s", why.text);
    FORMAT(text, "\n");
    for (size_t i = 0; i < planned.count; i++) {
        char keys[SHAPE_TEXT];
        format_shape(&planned.trials[i].shape, keys);
        APPEND(text, "%s %s\n", planned.trials[i].entry->stem, keys);
    }
    free(planned.trials);
    free((void *)picked.entries);
    return text;
}

static const char *plan_of(const char *selector, const char *suite) {
    return seeded_plan_of(selector, suite, 1);
}

Test(suites, a_new_seed_draws_a_new_sweep) {
    char *first = strdup(seeded_plan_of("gemm/final", "sweep", 7));
    cr_assert_str_eq(seeded_plan_of("gemm/final", "sweep", 7), first);
    cr_assert_str_neq(seeded_plan_of("gemm/final", "sweep", 8), first);
    free(first);
}

Test(suites, a_report_knows_the_sweep_of_another_seed) {
    write_file("run/machine.txt", "gpu: A\n");
    run_expecting(0, "echo format,case,attempt,shape,status,median_us,ratio >run/gemm.csv");
    write_file("plan", seeded_plan_of("gemm/final", "sweep", 7));
    run_expecting(0, "sed -n 's/^99_final \\(.*\\)/1,gemm,99_final,\\1,exact,10,1.25/p' plan "
                     ">>run/gemm.csv && casebook report run");
    assert_contains(text_of("run/README.md"),
                    "Over the sweep's 50 shapes the geometric mean ratio is **1.250**");
}

Test(suites, the_formats_suite_has_each_new_kind_of_product) {
    static const char *const KEYS[] = {"in=f16", "scale=block", "act=swiglu", "batch=", "groups="};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        assert_contains(plan_of("gemm/final", "formats"), KEYS[i]);
}

Test(suites, a_showcase_replaces_the_quick_shapes_and_brings_the_parent) {
    cr_assert_str_eq(plan_of("gemm/split_k", "quick"),
                     "\n12_warp_specialised m=512 n=512 k=32768\n18_split_k m=512 n=512 k=32768\n");
    cr_assert_str_eq(plan_of("gemm/thin_tiles", "quick"), "\n19_thin_tiles m=16 n=14336 k=4096\n");
    assert_contains(plan_of("gemm/split_k", "full"), "\n18_split_k m=4096 n=4096 k=4096\n");
}

Test(suites, a_swept_key_takes_each_of_its_values) {
    const char *planned = plan_of("conv/deep_ring", "quick");
    assert_contains(planned, "pad=1 stages=2\n");
    assert_contains(planned, "pad=1 stages=6\n");
    assert_lacks(planned, "stages=7");
}

Test(suites, the_sweep_of_the_all_gather_runs_from_1_kib_to_1_gib) {
    const char *planned = plan_of("allgather/final", "sweep");
    assert_contains(planned, "\n99_final ranks=2 bytes=1024\n");
    assert_contains(planned, "\n99_final ranks=4 bytes=1048576\n");
    assert_contains(planned, "\n99_final ranks=8 bytes=1073741824\n");
}
