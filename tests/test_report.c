// report: tables, plots and generated blocks.
#include "tests/shell.h"

SCRATCH_SUITE(report);

static void record_a_run(void) {
    run_expecting(
        0, "toy bench --out results/card && toy bench final --suite full --out results/card");
}

Test(report, tables_come_from_the_rows_even_without_gnuplot) {
    record_a_run();
    assert_contains(run_expecting(0, "toy=$(command -v toy); PATH=/nowhere $toy report")->errors,
                    "apt-get install gnuplot");
    const char *page = text_of("results/README.md");
    assert_contains(page, "| 01_buggy | bugs on request | 400.0 | 0.0102 | 0.500 | 30% | 1500 |\n"
                          "| 02_idle | does nothing | wrong |");
    assert_contains(page, "| baseline | ToyLib candidate 1 | 200.0 |");
    assert_contains(page, "1.250 (1.250 to 1.250) | 75% | mean |");
    assert_contains(page, "group *mean* of 2 shapes the geometric mean ratio is **1.250**");
    assert_lacks(page, ".svg");
}

Test(report, plots_name_the_card_the_clock_the_unit_the_baseline_and_the_limit) {
    skip_without("gnuplot");
    record_a_run();
    run_expecting(0, "toy report");
    static const char *const plots[] = {"card/toy-ladder.svg", "card/toy-sizes.svg",
                                        "card/toy-roofline.svg"};
    static const char *const words[] = {"CPU model, clock free", "GB/s", "ToyLib", "limit",
                                        "99_final"};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        assert_contains(text_of("results/README.md"), plots[i]);
        for (size_t j = 0; j < COUNT_OF(words); j++)
            assert_contains(text_of(path_of("results/%s", plots[i]).text), words[j]);
    }
}

Test(report, a_single_row_is_enough) {
    run_expecting(0, "toy bench toy/final rows=1 columns=8 --out one && toy report one");
    assert_contains(text_of("one/README.md"), "| 99_final | a copy | 160.0 |");
}

Test(report, one_sheet_gets_a_page_of_its_own) {
    record_a_run();
    run_expecting(0, "toy probe ramp --out results/card && toy report results/card && "
                     "cp -r results/card before && toy report results/card/toy.csv");
    run_expecting(0, "diff -r -x toy-report before results/card");
    assert_contains(text_of("results/card/toy-report/README.md"), "| 99_final | a copy | 160.0 |");
}

Test(report, a_name_is_neither_a_format_to_gnuplot_nor_markup_in_a_plot) {
    skip_without("gnuplot");
    write_file("a/toy.csv",
               "format,case,attempt,shape,status,median_us,baseline,baseline_us,bytes,limit_share\n"
               "1,toy,01_5%s%d]]>,rows=1,exact,5,10%n,4,64,0.5\n");
    write_file("a/probes/mine.csv", "format,panel,series,at,value\n1,p%s,s%s,5%s%d]]>,3\n");
    run_expecting(0, "toy report a && toy compare a a --out a");
    static const char *const plots[] = {"a/toy-ladder.svg", "a/toy-compare.svg",
                                        "a/probes/mine.svg"};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        assert_contains(text_of(plots[i]), "5%s%d]]&gt;<");
        assert_lacks(text_of(plots[i]), "]]>");
    }
}

Test(report, a_readme_that_someone_wrote_is_never_overwritten) {
    record_a_run();
    write_file("README.md", "mine\n");
    assert_refusal(2, "toy report results/card --out .", "was not written by casebook");
    cr_assert_str_eq(text_of("README.md"), "mine\n");
}

Test(report, a_folder_without_results_is_named) {
    assert_refusal(2, "toy report", "no runs under results/");
    assert_refusal(2, "toy report nowhere", "cannot read nowhere");
    assert_refusal(2, "mkdir empty; toy report empty", "empty holds no results");
}

Test(report, a_generated_block_is_replaced_and_the_rest_is_kept) {
    record_a_run();
    write_file(
        "page.md",
        "Above\n<!-- generated: rung card toy/99 -->\nstale\n<!-- end generated -->\nBelow\n");
    run_expecting(0, "toy report --page page.md");
    cr_assert_str_eq(text_of("page.md"),
                     "Above\n<!-- generated: rung card toy/99 -->\n**Measured:** 160.0 µs, 0.0256 "
                     "GB/s, 1.250 of ToyLib; "
                     "2.50 times the speed of 01_buggy. `casebook bench toy/99 rows=2 "
                     "columns=256`\n<!-- end generated -->\nBelow\n");
}

static const char *refreshed_page(void) {
    return run_expecting(0, "toy report --page page.md && cat page.md")->output;
}

Test(report, a_page_can_await_an_attempt_and_then_names_each_run_that_has_it) {
    write_file("page.md", "<!-- generated: measured toy/01 -->\n<!-- end generated -->\n");
    run_expecting(0, "toy bench toy/final --out results/card");
    assert_contains(refreshed_page(), "-->\n**No run is recorded.** `casebook bench toy/01 rows=2 "
                                      "columns=256 --isolated`\n<!--");
    run_expecting(0, "toy bench --out results/a && toy bench --out results/b");
    const char *page = refreshed_page();
    assert_contains(page,
                    "-->\n**Measured:** 400.0 µs, 0.0102 GB/s, 0.500 of ToyLib, in the run a.");
    assert_contains(page,
                    "`\n\n**Measured:** 400.0 µs, 0.0102 GB/s, 0.500 of ToyLib, in the run b.");
    assert_lacks(page, "No run");
}

Test(report, a_page_can_await_a_suite) {
    write_file("page.md", "<!-- generated: measured toy/full -->\n<!-- end generated -->\n");
    run_expecting(0, "toy bench toy/01 --out results/card");
    assert_contains(refreshed_page(),
                    "**No run is recorded.** `casebook bench toy/final --suite full --isolated`");
    record_a_run();
    assert_contains(refreshed_page(), "the geometric mean ratio is **1.250**");
}

Test(report, a_page_cannot_await_what_does_not_exist) {
    skip_without("gnuplot");
    static const char *const SUBJECTS[] = {"toy/77", "toy/01x", "toy/nonsense", "none/01"};
    record_a_run();
    for (size_t i = 0; i < COUNT_OF(SUBJECTS); i++) {
        write_file(
            "page.md",
            path_of("<!-- generated: measured %s -->\n<!-- end generated -->\n", SUBJECTS[i]).text);
        assert_refusal(2, "toy report --page page.md", "page.md:1: ");
    }
}

Test(report, a_page_shows_a_final_without_its_parts_once_that_is_recorded) {
    record_a_run();
    write_file("page.md", "<!-- generated: without toy -->\n<!-- end generated -->\n");
    assert_contains(refreshed_page(), "No recorded run has timed");
    run_expecting(0,
                  "toy bench toy/final rows=2 columns=256 --against toy/01 --out results/card && "
                  "sed -i s,toy/01_buggy,toy/baseline_without_care, results/card/toy.csv");
    assert_contains(refreshed_page(),
                    "| care | rows=2 columns=256 | card | burst | 160.0 | 400.0 | 2.500 (");
}

Test(report, a_page_can_hold_the_headline_and_part_of_a_digest) {
    record_a_run();
    write_file("results/card/digest.txt", "bound x\nstalls y\n  more\nbanks z\n");
    write_file("page.md",
               "<!-- generated: headline card -->\n<!-- end generated -->\n"
               "<!-- generated: quote card digest.txt stalls,bank -->\n<!-- end generated -->\n");
    run_expecting(0, "toy report --page page.md");
    assert_contains(text_of("page.md"),
                    "| toy | card, clock free | ToyLib | 1.250 on 2 shapes | 1.250 at rows=2 "
                    "columns=64 | 75%, 0.0256 GB/s at rows=2 columns=256 |");
    assert_contains(text_of("page.md"), "```text\nstalls y\n  more\n```\n");
}

Test(report, a_page_can_set_cards_side_by_side_with_their_losses) {
    record_a_run();
    run_expecting(0, "export TOY_SCALE=2; toy bench --out results/slow && toy bench final --suite "
                     "full --out results/slow");
    run_expecting(0, "sed -i '/rows=4 /s/,1.25,/,0.8,/' results/slow/toy.csv");
    write_file("page.md", "<!-- generated: headline slow,card -->\n<!-- end generated -->\n"
                          "<!-- generated: losses card,slow -->\n<!-- end generated -->\n"
                          "<!-- generated: losses card,slow other -->\n<!-- end generated -->\n"
                          "<!-- generated: steps card,slow toy -->\n<!-- end generated -->\n");
    const char *page =
        run_expecting(0, "toy report --page page.md >/dev/null && tr -s ' ' <page.md")->output;
    assert_contains(page, "| toy | card, clock free | ToyLib | 1.250 on 2 shapes | 1.250 at rows=2 "
                          "columns=64 | 75%, 0.0256 GB/s at rows=2 columns=256 |\n| toy | slow, "
                          "clock free | ToyLib | 1.000 on 2 shapes | 0.800 at rows=4 columns=64 |");
    assert_contains(
        page, "| toy | rows=4 columns=64 | mean | back to back | 160.0 | 1.250 | 320.0 | 0.800 |");
    assert_lacks(page, "| toy | rows=2 columns=64 |");
    assert_contains(page, "losses card,slow other -->\nNone.");
    assert_contains(page, "| 01_buggy to 99_final | 2.50x pays | 2.50x pays | agree |");
}

Test(report, a_topic_picks_among_the_other_rows) {
    record_a_run();
    run_expecting(0, "toy bench toy/01 rows=2 columns=256 --sustained --out results/card && "
                     "toy bench final rows=2 columns=256 --against toy/01 --out results/card");
    static const char *const topics[][3] = {{"sustained", "| 01_buggy |", "| 99_final |"},
                                            {"99", "| 99_final |", "| 01_buggy | rows"},
                                            {"buggy", "| 99_final |", "| 01_buggy | rows"}};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        write_file("page.md",
                   path_of("<!-- generated: others card toy/%s -->\n<!-- end generated -->\n",
                           topics[i][0])
                       .text);
        run_expecting(0, "toy=$(command -v toy); PATH=/nowhere $toy report --page page.md");
        assert_contains(text_of("page.md"), topics[i][1]);
        assert_lacks(text_of("page.md"), topics[i][2]);
    }
}

#define HELD "(one chip held to sm_80's instructions)"

Test(report, a_run_under_as_arch_is_labelled_in_every_table) {
    record_a_run();
    run_expecting(0, "for command in bench 'bench final --suite full' 'probe ramp' "
                     "'bench final --against toy/01'; do "
                     "toy $command --as-arch 80 --out results/as-sm_80 || exit; done; "
                     "sed -i '/rows=4 /s/,1.25,/,0.8,/' results/as-sm_80/toy.csv");
    static const char *const blocks[] = {
        "cards all",           "headline all",         "losses all",
        "steps all toy",       "ladder as-sm_80 toy",  "final as-sm_80 toy",
        "others as-sm_80 toy", "rung as-sm_80 toy/99", "probe all toy_ramp/time-by-size"};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        write_file("page.md",
                   path_of("<!-- generated: %s -->\n<!-- end generated -->\n", blocks[i]).text);
        run_expecting(0, "toy=$(command -v toy); PATH=/nowhere $toy report --page page.md");
        assert_contains(text_of("page.md"), HELD);
    }
    write_file("page.md", "<!-- generated: rung as-sm_80 toy/99 -->\n<!-- end generated -->\n");
    run_expecting(0, "toy=$(command -v toy); PATH=/nowhere $toy report --page page.md");
    assert_contains(text_of("page.md"), " --as-arch sm_80`");
    assert_contains(text_of("results/README.md"), "time by size (µs), CPU model " HELD ":");
    cr_assert_str_eq(run_expecting(0, "grep '^## ' results/README.md")->output,
                     "## card\n## as-sm_80 " HELD "\n## Side by side\n");
    write_file("page.md", "<!-- generated: losses real -->\n<!-- end generated -->\n");
    run_expecting(0, "toy report --page page.md");
    assert_contains(text_of("page.md"), "None.");
}

Test(report, a_bad_block_leaves_its_page_alone) {
    static const char *const pages[][2] = {
        {"<!-- generated: ladder card toy -->\nThe rest of the page\n",
         "page.md:1: this block never ends"},
        {"<!-- generated: headline card,other -->\n<!-- end generated -->\n",
         "page.md:1: the results have nothing"},
        {"\n<!-- generated: ladder other toy -->\nold\n<!-- end generated -->\n",
         "page.md:2: the results have nothing"},
    };
    record_a_run();
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        write_file("page.md", pages[i][0]);
        assert_contains(run_expecting(2, "toy report --page page.md")->errors, pages[i][1]);
        cr_assert_str_eq(text_of("page.md"), pages[i][0]);
    }
}
