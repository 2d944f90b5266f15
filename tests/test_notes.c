// The book, in a scratch copy: its links, its chapters and its generated tables.
#include "tests/shell.h"

static void copy_the_book(void) {
    enter_scratch();
    skip_outside_checkout();
    run_expecting(0, "cd \"$SOURCE\" && tar -c --exclude=local README.md notes results cases "
                     "harness tests | tar -x -C \"$OLDPWD\"");
}

TestSuite(notes, .init = copy_the_book, .fini = leave_scratch, .timeout = TEST_SECONDS);

#define INSPECT "\"$SOURCE/harness/scripts/inspect-notes.sh\""

Test(notes, every_link_leads_somewhere_and_every_attempt_has_a_section) {
    run_expecting(0, INSPECT);
    run_expecting(
        0, "echo '[a](nowhere.md) [b](gemm.md#nowhere)' >>notes/manual.md && touch "
           "cases/gemm/98_new.cu notes/figures/new.svg && echo 'PROBE(' >harness/probes/new.cu");
    const char *faults = run_expecting(1, INSPECT)->errors;
    assert_contains(faults, "the link to nowhere.md is broken");
    assert_contains(faults, "the link to gemm.md#nowhere is broken");
    assert_contains(faults, "98_new.cu has no section in notes/gemm.md");
    assert_contains(faults, "new.svg is on no page");
    assert_contains(faults, "new.cu is not in notes/probes.md");
}

#define REGENERATE "casebook report --page README.md $(printf -- '--page %%s ' notes/*.md)"

Test(notes, no_generated_table_is_stale) {
    assert_lacks(run_expecting(0, REGENERATE)->output, "refreshed");
    run_expecting(0, "cmp results/README.md \"$SOURCE/results/README.md\"");
    run_expecting(0, "sed -i 's/^| gemm |/| stale |/' README.md");
    assert_contains(run_expecting(0, REGENERATE)->output, "refreshed README.md");
}

Test(notes, no_excerpt_outlives_its_source) {
    run_expecting(0, "sed -i 's/ROW_CHUNKS/CHUNKS/' notes/figures/transpose.cc");
    assert_contains(run_expecting(0, REGENERATE)->output, "refreshed notes/writing.md");
}

Test(notes, no_figure_is_stale) {
    skip_unless_model();
    run_expecting(0, "rm notes/figures/*.svg && \"$SOURCE/build/cpu/figures\" notes/figures");
    run_expecting(0, "diff -rq notes/figures \"$SOURCE/notes/figures\" >&2 || "
                     "{ echo 'Run make figures.' >&2; false; }");
}

Test(notes, no_listing_is_stale) {
    skip_unless_model();
    const char *const asked[] = {"sh", "-c", "${NVCC:-nvcc} --version | grep -q V13.0.88", NULL};
    transcript compiler = run_program(asked, NULL);
    free_transcript(&compiler);
    if (compiler.status != 0)
        cr_skip_test("the listings are those of nvcc 13.0.88");
    run_expecting(0, "listings=$PWD/fresh && cd \"$SOURCE\" && "
                     "LISTINGS=$listings harness/scripts/listings.sh");
    run_expecting(0, "diff -rq fresh notes/listings >&2 || "
                     "{ echo 'Run make listings report.' >&2; false; }");
}

#define TRY_COMMANDS "\"$SOURCE/harness/scripts/printed-commands.sh\" "

// Whole checks and the refit take a minute or more, and other suites cover them.
Test(notes, every_printed_command_is_accepted_and_runs_as_far_as_the_model_can) {
    skip_unless_model();
    const char *lines = run_expecting(0, "ONLY= SKIP=': (check [^=]*$|tune results)' " TRY_COMMANDS
                                         "$(command -v casebook)")
                            ->output;
    assert_contains(lines, "notes/allgather.md: casebook check allgather/05 ranks=3");
    assert_contains(lines, "notes/clocks.md: casebook unlock");
}

Test(notes, a_printed_command_that_fails_or_takes_too_long_is_named_and_none_locks_a_clock) {
    write_file("page.md",
               "See `casebook\nlist toy/07`, `casebook bench` and `casebook once SELECTOR`.\n\n"
               "```sh\nmake && build/gpu/casebook check \\\n  'toy/01' # a remark\n"
               "sudo casebook bench --lock-clocks\n```\n\n"
               "```text\ncasebook said this\n```\n");
#define TRY_PAGE TRY_COMMANDS "$(command -v toy) page.md"
    const char *lines =
        run_expecting(0, "ONLY= " TRY_PAGE " | sed -n 's/ *[0-9]* s  page.md//p'")->output;
    cr_assert_str_eq(lines, "FAILED: casebook list toy/07\nok: casebook bench --help\n"
                            "ok: casebook once --help\nok: casebook check 'toy/01'\n"
                            "left out: casebook bench --lock-clocks\n");
    run_expecting(1, "ONLY= " TRY_PAGE);
    assert_contains(run_expecting(0, "ONLY=check " TRY_PAGE)->output, "1 ran, 0 failed");
    run_expecting(1, "ONLY=nothing " TRY_PAGE);
    write_file("page.md", "`casebook bench toy/01 --suite sweep`\n");
    assert_contains(run_expecting(1, "ONLY= LIMIT=0.1 " TRY_PAGE)->output, "TOO SLOW");
}

Test(notes, the_published_plots_mark_their_limits) {
    skip_without("gnuplot");
    run_expecting(0, "rm results/h200/*.svg results/h200/probes/*.svg && casebook report");
    assert_contains(text_of("results/h200/gemm-roofline.svg"), "Ceiling: arithmetic");
    assert_contains(text_of("results/as-sm_80/gemm-roofline.svg"), "GB/s on 2 MB.");
    assert_contains(text_of("results/h200/reduce-roofline.svg"), "Slope: the shortest call");
    assert_contains(text_of("results/h200/probes/cache.svg"), ">DRAM<");
}

Test(notes, a_plot_shows_each_showcase_beside_its_parent_and_the_sweep_its_worst_losses) {
    skip_without("gnuplot");
    run_expecting(0, "casebook report results/h200");
    const char *shown = text_of("results/h200/gemm-showcases.svg");
    for (int number = 17; number <= 28; number++)
        assert_contains(shown, path_of(">%d_", number).text);
    assert_contains(shown, "× the speed of 23_one_wave<");
    assert_contains(shown, "12_warp_specialised refuses this shape");
    assert_contains(shown, "m=8 n=2304 k=768, back to back: ");
    assert_contains(text_of("results/h200/README.md"), "| 23_one_wave | m=1024 n=1024 k=1024 |");
    assert_contains(text_of("results/h200/gemm-sweep.svg"), "m=111 n=2788 k=1<");
    assert_lacks(text_of("results/h200/gemm-sweep.svg"), "m=328 n=8 k=7248<"); // the mildest
    assert_contains(text_of("results/h200/README.md"),
                    "Over the sweep's 47 shapes"); // the sum draws three again
}

Test(notes, a_new_folder_joins_the_cards_chapter_and_its_plots) {
    skip_without("gnuplot");
    run_expecting(0,
                  "cp -r results/h200 results/new-card && cp -r results/h200 results/as-sm_89 && "
                  "echo 'imitates: sm_89' >>results/as-sm_89/machine.txt && "
                  "casebook report --page notes/cards.md");
    const char *chapter = text_of("notes/cards.md");
    assert_contains(chapter, "| new-card | NVIDIA H200 | 132 |");
    assert_contains(chapter, "| new-card: µs |");
    assert_contains(chapter, "| as-sm_89 | NVIDIA H200 (one chip held to sm_89's instructions)");
    static const char *const plots[] = {"gemm-compare.svg", "probe-cache.svg"};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        const path plot = path_of("results/side-by-side/%s", plots[i]);
        assert_contains(text_of("notes/cards.md"), plot.text);
        assert_contains(text_of(plot.text), "new-card");
        assert_contains(text_of(plot.text), "as-sm_89 (one chip held to sm_89");
    }
}

Test(notes, a_folder_without_a_ladder_or_a_suite_is_listed_but_not_compared) {
    skip_without("gnuplot");
    run_expecting(0, "mkdir results/stray && cp results/h200/machine.txt results/stray && "
                     "grep -e ^format -e ',m=1 n=4096 k=4096,' results/h200/gemm.csv "
                     ">results/stray/gemm.csv && casebook report --page notes/cards.md");
    const char *chapter = text_of("notes/cards.md");
    assert_contains(chapter, "| stray | NVIDIA H200 | 132 |");
    assert_lacks(chapter, "| stray, clock");
    assert_lacks(chapter, "| in stray ");
}
