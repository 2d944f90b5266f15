// compare, and results that have been through other hands.
#include "tests/shell.h"

SCRATCH_SUITE(compare);

#define HEADER                                                                                     \
    "format,case,attempt,shape,status,median_us,median_low,median_high,cycles,limit_share,clock,"  \
    "commit,bytes\n"
#define SHAPE "rows=2 columns=256"

static void write_run(const char *folder, const char *facts, int first_us, int final_us,
                      const char *state) {
    write_file(path_of("%s/machine.txt", folder).text, facts);
    write_file(path_of("%s/toy.csv", folder).text,
               path_of(HEADER "1,toy,01_buggy," SHAPE ",exact,%d,%d,%d,9000,0.25,%s,4096\n"
                              "1,toy,99_final," SHAPE ",exact,%d,%d,%d,7000,0.5,%s,4096\n",
                       first_us, first_us - 5, first_us + 5, state, final_us, final_us - 5,
                       final_us + 5, state)
                   .text);
}

Test(compare, rows_are_faster_slower_or_within_noise) {
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    write_run("b", "gpu: B\n", 408, 100, "free,abc");
    write_run("c", "gpu: C\n", 800, 200, "free,abc");
    const char *table = run_expecting(0, "toy compare a b c | tr -s ' '")->output;
    assert_contains(table,
                    "| 01_buggy | " SHAPE " | 400.0 | 9000 | 25% | 408.0 | 9000 | 25% | 0.98x "
                    "within noise | 800.0 | 9000 | 25% | 0.50x slower |");
    assert_contains(table, "| 100.0 | 7000 | 50% | 2.00x faster |");
    assert_lacks(table, "Warning");
}

Test(compare, a_step_that_pays_on_one_card_only_stands_out) {
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    write_run("b", "gpu: B\n", 400, 500, "free,abc");
    assert_contains(run_expecting(0, "toy compare a b | tr -s ' '")->output,
                    "| 01_buggy to 99_final | 2.00x pays | 0.80x costs | DISAGREE |");
    assert_contains(run_expecting(0, "toy compare a a")->output, "| agree");
}

static void write_times(const char *folder, const char *timing, double first_us, double final_us) {
    write_file(path_of("%s/toy.csv", folder).text,
               path_of("format,case,attempt,shape,status,median_us,timing\n"
                       "1,toy,01_buggy," SHAPE ",exact,%f,%s\n1,toy,99_final," SHAPE
                       ",exact,%f,%s\n",
                       first_us, timing, final_us, timing)
                   .text);
}

Test(compare, only_what_exceeds_the_noise_is_a_difference) {
    static const struct {
        double a[2], b[2];
        const char *line;
    } steps[] = {
        {{1000, 986}, {1000, 981}, "| 1.01x within noise | 1.02x pays | agree |"},
        {{1000, 1020}, {1000, 1000}, "| 0.98x costs | 1.00x within noise | agree |"},
        {{1040, 1000}, {1100, 1000}, "| 1.04x pays | 1.10x pays | differ in size |"},
        {{1000, 1000}, {1070, 1000}, "| 1.00x within noise | 1.07x pays | differ in size |"},
        {{3, 3}, {3.2, 3}, "| 1.00x within noise | 1.07x within noise | agree |"},
        {{2.7, 3}, {3.6, 3}, "| 0.90x costs | 1.20x pays | DISAGREE |"},
        {{3, 3}, {3.2, 3}, "| 0.94x within noise |"},
        {{300, 300}, {320, 300}, "| 0.94x slower |"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        write_times("a", "burst", steps[i].a[0], steps[i].a[1]);
        write_times("b", "burst", steps[i].b[0], steps[i].b[1]);
        assert_contains(run_expecting(0, "toy compare a b | tr -s ' '")->output, steps[i].line);
    }
}

Test(compare, ladders_that_were_timed_differently_are_compared_by_their_steps_and_say_so) {
    write_times("a", "burst", 400, 200);
    write_times("b", "isolated", 800, 400);
    const char *screen = run_expecting(0, "toy compare a b | tr -s ' '")->output;
    assert_contains(screen, "| in a, back to back | in b, isolated calls |");
    assert_contains(screen, "| 2.00x pays | 2.00x pays | agree |");
    assert_lacks(screen, "slower");
}

Test(compare, a_folder_of_runs_stands_for_each_and_the_plot_has_what_the_first_lacks) {
    skip_without("gnuplot");
    write_file("results/a/other.csv", HEADER "1,other,01_only,n=1,exact,5,,,,,,,\n");
    assert_refusal(2, "toy compare results", "results holds only one run");
    write_run("results/b", "gpu: Second\n", 400, 200, "free,abc");
    write_run("results/local/mine", "gpu: Third\n", 300, 100, "free,abc");
    run_expecting(0, "echo '1,toy,42_own," SHAPE ",exact,90,,,,,,,' >>results/local/mine/toy.csv");
    run_expecting(0, "toy compare results results/local/mine --out out");
    assert_contains(text_of("out/toy-compare.svg"), "b: Second");
    assert_contains(text_of("out/toy-compare.svg"), "mine: Third");
    assert_contains(text_of("out/toy-compare.svg"), ">42_own<");
}

Test(compare, probes_are_tabled_and_drawn_over_each_other_even_if_one_run_has_fewer_readings) {
    skip_without("gnuplot");
#define READINGS "format,panel,series,axis,at,value,unit\n"
    write_file("one/probes/mine.csv", READINGS "1,ramp,up,size,1,10,us\n1,ramp,up,size,2,20,us\n"
                                               "1,bars,x,kind,a,1,us\n1,bars,x,kind,b,2,us\n");
    write_file("two/probes/mine.csv", READINGS "1,ramp,up,size,2,30,us\n1,ramp,up,size,4,60,us\n"
                                               "1,ramp,down,size,4,7,us\n");
    const char *screen =
        run_expecting(0, "toy compare one two --out out >screen && tr -s ' ' <screen")->output;
    assert_contains(screen, "| size | one: up | one: down | two: up | two: down |");
    assert_contains(screen, "| 2 | 20 | - | 30 | - |\n| 4 | - | - | 60 | 7 |");
    assert_contains(text_of("out/comparison.md"), "(probe-mine.svg)");
    static const char *const words[] = {">ramp: up<", ">ramp: down<", ">bars: x<", ">one<",
                                        ">two<"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_contains(text_of("out/probe-mine.svg"), words[i]);
}

Test(compare, timelines_get_a_chart_for_each_run) {
    skip_without("gnuplot");
#define SPAN(start) "1,block,loads,start (cycles)," #start ",50,cycles\n"
    write_file("one/probes/mine.csv", READINGS SPAN(0) SPAN(100));
    write_file("two/probes/mine.csv", READINGS SPAN(7) SPAN(130));
    assert_lacks(run_expecting(0, "toy compare one two --out out")->output, "start (cycles)");
    assert_contains(text_of("out/probe-mine.svg"), ">block: one<");
    assert_contains(text_of("out/probe-mine.svg"), ">block: two<");
}

static void write_untimed_final(const char *folder, const char *status) {
    write_file(path_of("%s/toy.csv", folder).text,
               path_of("format,case,attempt,shape,status,median_us,note\n"
                       "1,toy,01_buggy," SHAPE ",exact,400,\n"
                       "1,toy,02_idle,rows=1 columns=1,wrong,,as recorded\n"
                       "1,toy,99_final," SHAPE ",%s,,the reason\n",
                       status)
                   .text);
}

Test(compare, an_attempt_that_now_fails_comes_first_and_decides_the_status) {
    skip_without("gnuplot");
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    write_untimed_final("b", "wrong");
    assert_refusal(1, "toy compare a b --out out >screen", "1 row failed unexpectedly");
    const char *first = run_expecting(0, "sed -n '1p; 3,4p' screen | tr -s ' '")->output;
    cr_assert_str_eq(first, "| UNEXPECTED outcome | shape | in a | in b | evidence |\n"
                            "| toy/99_final | " SHAPE " | exact | wrong | the reason |\n\n");
    assert_contains(text_of("out/comparison.md"), "# Comparison\n\n| UNEXPECTED outcome");
    assert_contains(run_expecting(0, "toy compare b a | tr -s ' '")->output, "| wrong | exact |");
    run_expecting(0, "toy compare b a");
}

Test(compare, a_failure_shows_even_if_no_other_run_has_the_row) {
    write_file("a/toy.csv", HEADER "1,toy,01_buggy,rows=1 columns=1,exact,5,,,,,,,\n");
    write_untimed_final("b", "hangs");
    assert_contains(run_expecting(1, "toy compare a b")->output, "| hangs | the reason");
}

Test(compare, a_row_that_is_now_skipped_is_counted) {
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    write_untimed_final("b", "skipped");
    assert_contains(run_expecting(0, "toy compare a b")->output,
                    "Timed in a but skipped in b: 1 row, such as toy/99_final (the reason).");
}

Test(compare, a_different_clock_commit_or_library_draws_a_warning) {
    write_run("a", "gpu: A\nToyLib: 1\n", 400, 200, "free,abc");
    write_run("b", "gpu: A\nToyLib: 2\n", 400, 200, "slipped,def");
    const char *page = run_expecting(0, "toy compare a b")->output;
    assert_contains(page, "the clock differs: free in a, slipped in b");
    assert_contains(page, "the commit differs: abc in a, def in b");
    assert_contains(page, "the ToyLib differs: 1 in a, 2 in b");
}

Test(compare, the_plot_names_each_card_and_its_clock) {
    skip_without("gnuplot");
    write_run("a", "gpu: First\n", 400, 200, "free,abc");
    write_run("b", "gpu: Second\n", 300, 100, "locked,abc");
    run_expecting(0, "toy compare a b --out out");
    assert_contains(text_of("out/comparison.md"), "(toy-compare.svg)");
    assert_contains(text_of("out/toy-compare.svg"), "b: Second, clock locked");
}

Test(compare, alone_it_takes_the_latest_local_run_and_the_nearest_card) {
    write_run("results/a100", "gpu: A100\narchitecture: sm_80\n", 400, 200, "free,abc");
    write_run("results/h100", "gpu: H100\narchitecture: sm_90\n", 400, 200, "free,abc");
    write_run("results/local/rtx", "gpu: RTX\narchitecture: sm_89\n", 400, 200, "free,abc");
    assert_contains(run_expecting(0, "toy compare")->output,
                    "The nearest recorded card is the H100");
}

Test(compare, the_nearest_card_is_a_real_one_and_of_two_alike_the_one_with_rows_in_common) {
    write_run("results/as-sm_80", "gpu: H100\nimitates: sm_80\n", 400, 200, "free,abc");
    write_run("results/h100", "gpu: H100\n", 400, 200, "free,abc");
    write_times("results/h100", "isolated", 400, 200);
    write_run("results/h100-2", "gpu: H100\n", 400, 200, "free,abc");
    write_run("mine", "gpu: H100\n", 400, 200, "free,abc");
    assert_contains(run_expecting(0, "toy compare mine")->output, "in results/h100-2.");
    write_file("mine/machine.txt", "gpu: H200\nimitates: sm_80\n");
    const char *screen = run_expecting(0, "toy compare mine")->output;
    assert_contains(screen, "in results/as-sm_80.");
    assert_contains(screen, "us: yours (one chip held to sm_80's instructions)");
}

Test(compare, runs_with_nothing_in_common_or_a_damaged_file_are_refused) {
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    write_file("b/toy.csv", HEADER "1,toy,01_buggy,rows=1 columns=1,exact,5,,,,,,,\n");
    assert_refusal(2, "toy compare a b", "no timed row in common");
    assert_refusal(2, "echo 1,toy,x >>b/toy.csv; toy compare a b",
                   "b/toy.csv:3: the row has 3 of 13 fields");
    assert_refusal(2, "head -c 17000000 /dev/zero | tr '\\0' , >b/toy.csv; toy compare a b",
                   "over the limit of 16 MiB");
    assert_refusal(2, "iconv -t UTF-16 a/toy.csv >b/toy.csv; toy compare a b", "save it as UTF-8");
}

Test(compare, a_byte_order_mark_or_another_locale_changes_nothing) {
    write_run("a", "gpu: A\n", 400, 200, "free,abc");
    run_expecting(0, "mkdir -p b/a && for file in toy.csv machine.txt; do "
                     "{ printf '\\357\\273\\277'; sed 's/,/;/g; s/0\\./0,/; s/$/\\r/' a/$file; } "
                     ">b/a/$file; done");
    run_expecting(0, "toy report a && LC_ALL=de_DE.UTF-8 LANG=de_DE.UTF-8 toy report b/a && diff "
                     "-r -x '*.csv' -x '*.txt' a b/a");
}

Test(compare, a_file_whose_name_changed_case_is_read_and_rewritten_in_place) {
    run_expecting(0, "toy bench toy/01 " SHAPE " --out a && toy probe ramp --out a && cd a && "
                     "mv toy.csv TOY.CSV && mv machine.txt Machine.TXT && "
                     "mv probes/toy_ramp.csv probes/TOY_RAMP.CSV");
    run_expecting(0, "toy bench toy/final " SHAPE
                     " --out a && toy probe ramp --out a && toy report a");
    cr_assert_eq(sheet_of("a/TOY.CSV")->count, 2);
    cr_assert_not(exists("a/toy.csv") || exists("a/machine.txt") ||
                  exists("a/probes/toy_ramp.csv"));
    assert_contains(text_of("a/README.md"), "### probe toy_ramp");
}

Test(compare, a_stray_file_gets_one_warning_and_a_damaged_sheet_an_error) {
    run_expecting(0,
                  "mkdir -p results/local/cpu-model/probes && cd results/local/cpu-model && "
                  "echo day,idea | tee notes.csv >probes/notes.csv && printf 'me\\0' >'~$toy.csv'");
    static const char *const commands[] = {"bench toy/final", "bench toy/final", "report",
                                           "compare results/local/* results/local/*"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *warnings =
            run_expecting(
                0,
                "toy %s >screen 2>said && grep -c 'left out: .*model/notes.csv' said && cat said",
                commands[i])
                ->output;
        cr_assert_eq(strncmp(warnings, "1\n", 2), 0, "%s", warnings);
        assert_contains(warnings, "~$toy.csv");
    }
    cr_assert_str_eq(text_of("results/local/cpu-model/notes.csv"), "day,idea\n");
    write_file("b/toy.csv", "day,idea\n");
    assert_refusal(2, "toy report b", "b/toy.csv:1: no header");
}

Test(compare, hostile_text_stays_text) {
    static const char name[] = "x'; system('touch owned'); `touch owned` @unit \"<b>|[a](b)\\";
    write_file("a/machine.txt", path_of("gpu: %s\n", name).text);
    write_file("a/toy.csv", HEADER
               "1,../up,'`touch owned`\xff,\"m='\n!touch owned\",exact,5,,,,,$(touch owned),,64\n");
    run_expecting(0, "toy report a && toy compare a a --out a");
    assert_contains(text_of("a/README.md"),
                    "\\`touch owned\\` @unit \"&lt;b&gt;\\|\\[a\\](b)\\\\ |");
    cr_assert_str_eq(run_expecting(0, "ls; find . -name owned")->output, "a\n");
}

Test(compare, two_runs_writing_one_folder_lose_no_rows) {
    run_expecting(0,
                  "for i in $(seq 12); do toy bench toy rows=1 columns=$i --out out & done; wait");
    cr_assert_eq(sheet_of("out/toy.csv")->count, 36);
}
