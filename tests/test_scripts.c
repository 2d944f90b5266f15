// The make targets that are scripts, in scratch copies of the project.
#include "tests/shell.h"

static void copy_the_project(void) {
    enter_scratch();
    skip_outside_checkout();
    skip_without("git");
    // One attempt is enough, and keeps the builds short.
    run_expecting(0, "cd \"$SOURCE\" && cp -R --parents .gitignore Makefile harness "
                     "cases/casebook.h cases/common "
                     "cases/gemm/01_naive.cu cases/gemm/ladder.cuh cases/gemm/case.* "
                     "cases/gemm/reference.* cases/gemm/inputs.cu cases/gemm/suites.c \"$OLDPWD\"");
    run_expecting(
        0, "git init -q && git config user.name test && git config user.email test@example.org && "
           "git add -A && git commit -qm first && git tag first");
}

TestSuite(scripts, .init = copy_the_project, .fini = leave_scratch, .timeout = TEST_SECONDS);

// As make passes it, so that a private toolkit is found from the copy too.
#define MAKE "make NVCC=\"$(cd \"$SOURCE\" && realpath -s \"$(command -v \"${NVCC:-nvcc}\")\")\" "
#define NAIVE "cases/gemm/01_naive.cu"

static void commit(const char *subject, const char *change) {
    run_expecting(0, "%s && git add -A && git commit -q --allow-empty -m '%s'", change, subject);
}

Test(scripts, bisect_names_a_planted_fault_and_history_stops_at_it) {
    commit("does not build", "echo oops >>" NAIVE);
    commit("lacks the attempt", "git rm -q " NAIVE);
    commit("innocent", "git checkout first " NAIVE);
    commit("planted", "sed -i 's/int k = 0; k < gemm.k/int k = 1; k < gemm.k/' " NAIVE);
    commit("later", "true");
    write_file("uncommitted", "mine\n");
    const char *log =
        run_expecting(0, MAKE "bisect GOOD=first A=gemm/naive SHAPE='m=2 n=3 k=4' ON=cpu")->output;
    assert_contains(log, "skipped: ");
    assert_contains(strstr(log, "The first bad commit is"), ": planted\n");
    cr_assert_str_eq(run_expecting(0, "git status --short; git log -1 --format=%%s")->output,
                     "?? uncommitted\nlater\n");

    run_expecting(0, "mv build/bisect build/history"); // it has the objects already
    assert_contains(run_expecting(2, MAKE "history RANGE=HEAD~3..HEAD")->errors,
                    "planted (see build/history.log)");
    assert_lacks(run_expecting(2, MAKE "history RANGE=HEAD~3..HEAD")->output, "innocent");
    assert_contains(run_expecting(0, MAKE "history RANGE=HEAD~3..HEAD~2")->output,
                    "All 1 commits pass");
}

#define PLAN_GPU_BUILD "make -n -f harness/scripts/build.mk NVCC=nvcc ARCH=sm_90a gpu "
#define OWN_FIT "results/local/card/tuning/coefficients.def"

Test(scripts, the_next_build_uses_a_fit_unless_it_is_of_another_version) {
    const char *build = MAKE "-f harness/scripts/build.mk ARCH=sm_90a build/obj/tuned.o";
    assert_lacks(run_expecting(0, PLAN_GPU_BUILD "| grep -F 'o build/gpu/casebook'")->output,
                 "tuned.o");
    run_expecting(0, "install -D cases/common/matmul/coefficients.def " OWN_FIT);
    const char *link = run_expecting(0, PLAN_GPU_BUILD "| grep -F 'o build/gpu/casebook'")->output;
    assert_contains(link, "tuned.o");
    assert_lacks(link, "fitted.c.o");
    assert_contains(run_expecting(0, "%s", build)->output, "tuned " OWN_FIT);
    assert_contains(run_expecting(2, "sed -i /HALVED/d " OWN_FIT " && %s", build)->errors,
                    "is from another version");
}

// `make gpu` now "builds" a script whose ratio is the file `ratio`, or which fails without it.
static void script_the_gpu_build(void) {
    write_file("program", "#!/bin/sh\n[ $1 = check ] && exit\nmkdir -p build/rows\n"
                          "awk '{ print \"ratio_low,ratio,ratio_high\"; print $1 - 0.002 \",\" $1 "
                          "\",\" $1 + 0.002 }' ratio >build/rows/gemm.csv\n");
    commit("fast", "chmod +x program && echo 1.00 >ratio && "
                   "printf 'gpu: ; test -e ratio && mkdir -p build/gpu && cp program "
                   "build/gpu/casebook\\n' >>Makefile && "
                   "sed -i '/^gpu: toolkit/,+1d' Makefile");
    run_expecting(0, "git tag fast");
}

Test(scripts, bisect_finds_a_slowdown_and_measures_again_near_the_threshold) {
    script_the_gpu_build();
    commit("a little slower", "echo 0.951 >ratio");
    commit("much slower", "echo 0.90 >ratio");
    commit("later", "true");
    const char *log = run_expecting(0, MAKE "bisect GOOD=fast A=gemm/final ON=gpu")->output;
    assert_contains(log, "under 0.948");
    assert_contains(log, "good: 0.951 0.951 0.951 0.951 0.951");
    assert_contains(log, ": much slower\n");
    assert_contains(
        run_expecting(0, MAKE "bisect GOOD=fast A=gemm/final ON=gpu MIN_RATIO=0.98")->output,
        ": a little slower\n");
    assert_contains(run_expecting(2, MAKE "bisect GOOD=HEAD~1 A=gemm/final ON=gpu")->errors,
                    "nothing to find");
}

Test(scripts, bisect_never_blames_a_commit_that_it_could_not_test) {
    script_the_gpu_build();
    commit("does not build", "git rm -q ratio");
    commit("slower", "echo 0.5 >ratio");
    const char *log = run_expecting(2, MAKE "bisect GOOD=fast A=gemm/final ON=gpu")->output;
    assert_contains(log, "No commit is blamed");
    assert_lacks(log, "The first bad commit");
    assert_contains(run_expecting(2, MAKE "bisect GOOD=nonsense A=gemm/final")->errors,
                    "no commit 'nonsense'");
}

Test(scripts, sass_diff_shows_what_a_commit_changed) {
    run_expecting(
        0, "mkdir -p build \"$SOURCE/build/wheels\" && ln -s \"$SOURCE/build/wheels\" build/");
    commit("not unrolled", "sed -i 's/^    for (int k = 0/#pragma unroll 1\\n&/' " NAIVE);
    const char *table =
        run_expecting(0, MAKE
                      "sass-diff A=gemm/01@first B=cases/gemm/01_naive.cu ARCH=sm_90a | tr -s ' '")
            ->output;
    assert_contains(table, "\nnaive_kernel\n");
    assert_contains(table, " spill store bytes 0 0 \n");
    assert_contains(strstr(table, " FFMA "), " 1 -");
    assert_contains(run_expecting(2, MAKE "sass A=gemm/07")->errors,
                    "no attempt matches 'gemm/07'");
}

Test(scripts, a_spill_or_a_c75xx_line_in_a_final_fails_the_build) {
#define INSPECT "harness/scripts/inspect-reports.sh sm_80 objects"
    run_expecting(0, "rm -r cases/common");
    write_file("cases/gemm/99_final.cu", "");
    write_file("objects/cases/gemm/99_final.cu.log",
               "  0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n");
    run_expecting(0, INSPECT);
    write_file("objects/cases/gemm/99_final.cu.log",
               "  8 bytes stack frame, 40 bytes spill stores, 0 bytes spill loads\n");
    run_expecting(1, INSPECT);
    write_file("objects/cases/gemm/99_final.cu.log",
               "  128 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n");
    run_expecting(1, INSPECT);
    write_file("objects/cases/gemm/99_final.cu.log",
               "ptxas info : (C7510) Potential Performance Loss\n");
    run_expecting(1, INSPECT);
}

Test(scripts, stamps_may_serialise_no_attempt_but_the_one_that_is_so_already) {
#define INSPECT_HOPPER "harness/scripts/inspect-reports.sh sm_90a objects"
    static const char log[] = "objects/harness/probes/stamped_gemm.cu.log";
    run_expecting(0, "rm -r cases/common");
    write_file(log, "ptxas info : (C7510) in the function '_ZN7gemm_1323serialised'\n");
    run_expecting(0, INSPECT_HOPPER);
    write_file(log, "ptxas info : (C7510) in the function '_ZN7gemm_1417persistent'\n");
    assert_contains(run_expecting(1, INSPECT_HOPPER)->errors, "the stamps make an attempt");
}

Test(scripts, a_spill_in_the_engine_fails_the_build_too) {
    run_expecting(0, "rm -r cases/common");
    write_file("cases/common/matmul/part.cu", "");
    write_file("objects/cases/common/matmul/part.cu.log",
               "0 bytes stack frame, 8 bytes spill stores\n");
    assert_contains(run_expecting(1, INSPECT)->errors, "cases/common/matmul/part.cu: ");
}

Test(scripts, attempts_and_the_library_keep_to_their_own_headers) {
#define INCLUDES "harness/scripts/inspect-includes.sh"
    write_file("cases/gemm/01_naive.cu", "#include \"gemm/helper.cuh\"\n");
    write_file("cases/gemm/99_final.cu",
               "#include \"gemm/case.h\"\n#include \"gemm/helper.cuh\"\n");
    write_file("cases/gemm/case.h", "#include \"common/study/records.h\"\n");
    write_file("cases/gemm/helper.cuh", "");
    run_expecting(0, INCLUDES);
    write_file("cases/gemm/helper.cuh", "#include \"common/matmul/plan.h\"\n");
    assert_contains(run_expecting(1, INCLUDES)->errors,
                    "01_naive.cu: cases/gemm/helper.cuh includes cases/common/matmul/plan.h");
    write_file("cases/gemm/helper.cuh", "#include \"gemm/ladder.cuh\"\n");
    assert_contains(run_expecting(1, INCLUDES)->errors,
                    "99_final.cu: cases/gemm/helper.cuh includes cases/gemm/ladder.cuh");
    write_file("cases/gemm/helper.cuh", "");
    write_file("cases/gemm/final/part.c", "#include \"gemm/case.h\"\n");
    assert_contains(run_expecting(1, INCLUDES)->errors, "which the library may not");
}

Test(scripts, record_locks_only_if_asked_and_goes_on_after_a_failure) {
    write_file("program", "#!/bin/sh\necho \"$*\" >>calls\n[ \"$1\" != probe ]\n");
    run_expecting(0,
                  "chmod +x program && harness/scripts/record.sh ./program to suites sweep-gemm");
    assert_contains(text_of("calls"), "bench gemm/final --suite sweep --isolated --out to\n");
    assert_lacks(text_of("calls"), "lock");
    run_expecting(
        1,
        "rm calls; CLOCK=--lock-clocks harness/scripts/record.sh ./program to probes sanitizers");
    cr_assert_str_eq(text_of("calls"), "probe --lock-clocks --out to\nsanitize --out to\n");
    run_expecting(0, "rm calls; harness/scripts/record.sh ./program to formats");
    cr_assert_str_eq(text_of("calls"), "bench gemm/final --suite formats --isolated --out to\n"
                                       "bench conv/final --suite formats --isolated --out to\n");
    run_expecting(0, "rm calls; SEED=7 harness/scripts/record.sh ./program to sweep-conv");
    cr_assert_str_eq(text_of("calls"),
                     "bench conv/final --suite sweep --isolated --seed=7 --out to\n");
    assert_refusal(2, "harness/scripts/record.sh ./program to everything", "there is no part");
}

Test(scripts, record_as_another_card_times_the_products_unless_parts_are_named) {
    write_file("program", "#!/bin/sh\necho \"$*\" >>calls\n");
    run_expecting(
        0, "chmod +x program && export AS_ARCH=86 && harness/scripts/record.sh ./program to && "
           "harness/scripts/record.sh ./program to probes");
    cr_assert_str_eq(text_of("calls"),
                     "bench gemm --isolated --as-arch=86 --out to\n"
                     "bench conv --isolated --as-arch=86 --out to\n"
                     "bench gemm/final m=8192 n=2304 k=768 --isolated --as-arch=86 --out to\n"
                     "probe --as-arch=86 --out to\n");
}
