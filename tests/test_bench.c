// bench, on the toy case: its attempts "take" 400 and 160 us, its baseline 200 and its limit 120.
#include "harness/base/text.h"
#include "tests/shell.h"

#include <math.h>

SCRATCH_SUITE(bench);

#define SMALL "rows=2 columns=64"

Test(bench, a_row_holds_the_fastest_candidate_the_ratio_the_limit_and_the_clock) {
    run_expecting(0, "toy bench toy/final columns=64 pitch=64 rows=2 --out out");
    const row *timed = row_of("out/toy.csv", "99_final", SMALL);
    cr_assert_str_eq(timed->baseline, "ToyLib candidate 1");
    cr_assert(timed->median_us == 160 && timed->baseline_us == 200 && timed->ratio == 1.25);
    cr_assert(timed->ratio_low == 1.25 && timed->ratio_high == 1.25 && timed->limit_share == 0.75);
    cr_assert(timed->cycles == 160 * 1500 && timed->sm_mhz == 1500 && timed->devices == 1);
    cr_assert(same_text(timed->clock, "free") && same_text(timed->cache, "warm") && *timed->commit);
    assert_contains(text_of("out/machine.txt"), "ToyLib: 1.0\n");
}

Test(bench, a_batch_that_overfills_the_queue_is_halved_before_the_gate_is_given_up) {
    run_expecting(0, "TOY_QUEUE_US=1500 toy bench toy/final " SMALL " --out out");
    const row *timed = row_of("out/toy.csv", "99_final", SMALL);
    cr_assert(timed->median_us == 160 && timed->calls == 6);
    assert_lacks(timed->note, "not gated");
    run_expecting(0, "TOY_QUEUE_US=500 toy bench toy/final " SMALL " --out out");
    timed = row_of("out/toy.csv", "99_final", SMALL);
    cr_assert(timed->median_us == 160 && timed->calls == 13);
    assert_contains(timed->note, "not gated");
}

Test(bench, a_suite_times_the_exact_attempts_and_shows_the_failures) {
    run_expecting(0, "toy bench");
    cr_assert_eq(sheet_of("results/local/cpu-model/toy.csv")->count, 5);
    const row *failed = row_of("results/local/cpu-model/toy.csv", "02_idle", "rows=1 columns=1");
    cr_assert(same_text(failed->status, "wrong") && isnan(failed->median_us));
    const char *lines = run_expecting(0, "toy bench final --suite full")->output;
    assert_contains(lines, "ratio 1.20: met");
    assert_contains(lines, "ratio 1.30: missed");
}

Test(bench, nothing_is_timed_until_it_has_passed) {
    static const char *const bugs[][2] = {
        {"nan", "wrong"}, {"launch", "error"}, {"crash", "faults"}};
    for (size_t i = 0; i < COUNT_OF(bugs); i++) {
        run_expecting(1, "rm -rf out; toy bench toy/01 " SMALL " bug=%s --out out", bugs[i][0]);
        const row *failed = sheet_of("out/toy.csv")->rows;
        cr_assert(same_text(failed->status, bugs[i][1]) && isnan(failed->median_us) &&
                  isnan(failed->ratio));
    }
}

Test(bench, a_time_of_zero_is_an_error) {
    assert_contains(run_expecting(1, "TOY_SCALE=0 toy bench toy/final " SMALL)->output,
                    "the timer read 0 us");
}

Test(bench, an_attempt_over_the_budget_is_skipped_and_keeps_its_earlier_time) {
    run_expecting(0, "toy bench toy/01 " SMALL " --out out");
    assert_contains(run_expecting(125, "TOY_SCALE=2000 toy bench toy/01 --out out")->output,
                    "too slow for this shape");
    cr_assert_eq(row_of("out/toy.csv", "01_buggy", SMALL)->median_us, 400);
}

// Each is called twice, since a first call may only be loading its kernel.
Test(bench, a_slow_candidate_is_not_raced_and_a_baseline_over_the_budget_is_left_out) {
    run_expecting(0, "TOY_SLOW=0 toy bench toy/final " SMALL " --out out");
    cr_assert_eq(row_of("out/toy.csv", "99_final", SMALL)->baseline_us, 200);
    cr_assert_str_eq(text_of("slow.log"), "call\ncall\n");
    run_expecting(0, "rm slow.log; TOY_SLOW=01 toy bench toy/final " SMALL " --out out");
    const row *alone = row_of("out/toy.csv", "99_final", SMALL);
    cr_assert(alone->median_us == 160 && isnan(alone->ratio));
    cr_assert_str_eq(alone->baseline,
                     "none: ToyLib takes about 20 s a call, and the budget is 10 s");
    cr_assert_str_eq(text_of("slow.log"), "call\ncall\ncall\ncall\n");
}

Test(bench, min_ratio_decides_the_exit_status) {
    run_expecting(0, "toy bench toy/final " SMALL " --min-ratio 1.25");
    assert_refusal(1, "toy bench toy/final " SMALL " --min-ratio 1.26",
                   "1 of 1 ratios are under 1.26");
}

Test(bench, a_duel_or_a_sustained_run_has_its_own_row) {
    run_expecting(0, "toy bench toy/final " SMALL " --out out");
    run_expecting(0, "toy bench toy/final " SMALL " --out out --against toy/01 --min-ratio 2.5");
    run_expecting(0, "toy bench toy/final " SMALL " --out out --sustained");
    const sheet *stored = sheet_of("out/toy.csv");
    cr_assert_eq(stored->count, 3);
    cr_assert(stored->rows[0].ratio == 1.25 && stored->rows[1].ratio == 2.5);
    cr_assert(stored->rows[0].calls * 160 <= 20000 && stored->rows[2].calls * 160 >= 200000);
}

Test(bench, an_isolated_time_has_neither_the_separator_nor_the_graph_in_it) {
    run_expecting(0, "TOY_COLD_US=40 toy bench toy/final " SMALL " --out out");
    run_expecting(0, "TOY_COLD_US=40 toy bench toy/final " SMALL " --out out --isolated");
    const row *rows = sheet_of("out/toy.csv")->rows;
    cr_assert(same_text(rows[0].timing, "burst") && rows[0].median_us == 160);
    cr_assert_str_eq(rows[1].timing, "isolated");
    cr_assert(rows[1].median_us == 200 && rows[1].baseline_us == 240 && rows[1].limit_us == 160);
    assert_contains(run_expecting(0, "toy report out && cat out/README.md")->output,
                    "isolated calls, clock free");
    assert_refusal(2, "toy bench --isolated --sustained", "give one of them");
}

Test(bench, the_models_suite_is_judged_on_isolated_calls_and_by_its_mean) {
    const char *lines =
        run_expecting(0, "TOY_COLD_US=40 toy bench final --suite models --isolated")->output;
    assert_contains(lines, "target ratio 1.10: met");
    assert_contains(lines, "2 shapes of the group models: geometric mean 1.200, least 1.200  "
                           "target ratio 1.22: missed");
    assert_lacks(run_expecting(0, "toy bench final --suite models")->output, "target");
}

Test(bench, a_rerun_replaces_its_own_rows_and_keeps_the_run_before) {
    run_expecting(0, "toy bench toy " SMALL " && TOY_SCALE=2 toy bench toy/final " SMALL);
    cr_assert_eq(row_of("results/local/cpu-model/toy.csv", "99_final", SMALL)->median_us, 320);
    cr_assert_eq(row_of("results/local/cpu-model/toy.csv", "01_buggy", SMALL)->median_us, 400);
    cr_assert_eq(row_of("results/local/cpu-model/previous/toy.csv", "99_final", SMALL)->median_us,
                 160);
}

Test(bench, one_folder_never_mixes_machines) {
    run_expecting(0, "toy bench toy/final " SMALL
                     " && sed -i 's/ToyLib: 1.0/ToyLib: 0.9/' results/local/*/machine.txt");
    assert_refusal(2, "toy bench --out results/local/cpu-model",
                   "was measured with ToyLib '0.9', not '1.0'");
    assert_contains(run_expecting(0, "toy bench toy/final " SMALL)->output,
                    "results/local/cpu-model-2");
}

Test(bench, bad_input_leaves_earlier_results_untouched) {
    run_expecting(0, "toy bench toy/final " SMALL " && cp -r results before && touch file");
    assert_refusal(2, "toy bench toy rows=-1 columns=1", "negative");
    assert_refusal(2, "toy bench toy rows=99999999 columns=99999", "GiB free");
    assert_refusal(2, "toy bench --suite huge", "give quick, full, models, formats or sweep");
    assert_refusal(2, "toy bench --min-ratio fast", "give a number above 0");
    assert_refusal(2, "toy bench --against toy/idle", "is a failed attempt");
    assert_refusal(2, "toy bench --out file/below", "cannot write to file/below: Not a directory");
    assert_refusal(2, "toy bench --out /proc", "cannot write to /proc");
    run_expecting(0, "diff -r results before");
}

Test(bench, an_interrupt_keeps_the_rows_that_had_finished) {
    const char *lines =
        run_expecting(130, "(for i in $(seq 600); do grep -qs 01_buggy out/toy.csv && break; sleep "
                           "0.05; done; kill -INT $$) & "
                           "exec env --default-signal toy bench toy/01 --suite sweep --out out")
            ->output;
    assert_contains(lines, "Interrupted");
    const size_t count = sheet_of("out/toy.csv")->count;
    cr_assert(count >= 1 && count < 30, "%zu", count);
}
