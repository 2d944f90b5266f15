// Criterion's runner, made to count skips and to fail a run in which nothing passed.
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/options.h>
#include <stdio.h>

static size_t passed, failed, skipped;

ReportHook(POST_TEST)(struct criterion_test_stats *stats) {
    if (stats->test_status == CR_STATUS_SKIPPED)
        fprintf(stderr, "[SKIP] %s::%s: %s\n", stats->test->category, stats->test->name,
                stats->message ? stats->message : "");
}

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    passed = stats->tests_passed;
    failed = stats->tests_failed;
    skipped = stats->tests_skipped;
}

int main(int argc, char **argv) {
    struct criterion_test_set *tests = criterion_initialize();
    bool succeeded = true;
    if (criterion_handle_args(argc, argv, true)) {
        succeeded = criterion_run_all_tests(tests) && passed > 0 && failed == 0;
        printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, skipped);
    }
    criterion_finalize(tests);
    return !succeeded;
}
