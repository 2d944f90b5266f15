// profile and sanitize, with scripts in place of NVIDIA's tools.
#include "harness/base/text.h"
#include "harness/evidence/digest.h"
#include "tests/shell.h"

#include <stdlib.h>

static void put_scripts_on_path(void) {
    enter_scratch();
    setenv("PATH", path_of("%s:%s", trim(run_expecting(0, "pwd")->output), getenv("PATH")).text,
           true);
}

TestSuite(evidence, .init = put_scripts_on_path, .fini = leave_scratch, .timeout = TEST_SECONDS);

static void write_script(const char *name, const char *body) {
    write_file(name, path_of("#!/bin/sh\necho \"$*\" >>calls\n%s\n", body).text);
    run_expecting(0, "chmod +x %s", name);
}

#define PEAK ".avg.pct_of_peak_sustained_elapsed"

// In ncu's own form: a line of units, thousands separators, and quotes inside fields left single.
static void script_ncu(int dram_percent) {
    write_file("raw",
               path_of("\"Kernel Name\",\"gpu__time_duration.sum\",\"gpu__dram_throughput" PEAK
                       "\",\"sm__issue_active" PEAK "\","
                       "\"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum\",\"l1tex__t_requests_"
                       "pipe_lsu_mem_global_op_ld.sum\","
                       "\"l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum\",\"l1tex__t_requests_"
                       "pipe_lsu_mem_local_op_st.sum\",\"launch__registers_per_thread\"\n"
                       "\"\",\"ns\",\"%%\",\"%%\",\"sector\",\"\",\"\",\"\",\"register/thread\"\n"
                       "\"small(int)\",\"2,000\",\"1\",\"1\",\"0\",\"0\",\"0\",\"0\",\"16\"\n"
                       "\"void large<4>(int, "
                       "int)\",\"1,234,000\",\"%d\",\"20\",\"3,200\",\"100\",\"7\",\"5\",\"255\"\n",
                       dram_percent)
                   .text);
#define HEADER                                                                                     \
    "\"Line No\",\"Source\",\"Address\",\"Source\",\"L1 Wavefronts Shared\",\"L1 Wavefronts "      \
    "Shared Ideal\",\"stall_long_sb\",\"stall_mio\",\"stall_mio (Not Issued)\"\n"
    write_file(
        "source",
        "\"File Path\",\"/x/ptx/mma.cuh\"\n" HEADER
        "\"9\",\"asm(\"ldmatrix\");\",\"-\",\"-\",\"80\",\"10\",\"0\",\"25\",\"1\"\n"
        "\"\",\"\",\"0x1020\",\"  LDSM.16.M88.4 R4, [R2]\",\"80\",\"10\",\"0\",\"25\",\"1\"\n"
        "\"File Path\",\"/x/07_a.cu\"\n" HEADER
        "\"30\",\"load();\",\"-\",\"-\",\"0\",\"0\",\"75\",\"0\",\"0\"\n"
        "\"\",\"\",\"0x1000\",\"  MOV R1, R2\",\"0\",\"0\",\"15\",\"0\",\"0\"\n"
        "\"\",\"\",\"...\",\"...\",\"-\",\"-\",\"-\",\"-\",\"-\"\n"
        "\"\",\"\",\"0x1010\",\"  STS [R2], R8\",\"10\",\"10\",\"60\",\"0\",\"0\"\n"
        "\"31\",\"multiply();\",\"-\",\"-\",\"80\",\"10\",\"0\",\"25\",\"1\"\n"
        "\"\",\"\",\"0x1020\",\"  LDSM.16.M88.4 R4, [R2]\",\"80\",\"10\",\"0\",\"25\",\"1\"\n");
    write_script("ncu",
                 "case $* in *'page raw'*) cat raw ;; *'page source'*) cat source ;;\n"
                 "*) while [ $1 != --export ]; do shift; done; touch $2; shift 2; \"$@\" ;; esac");
}

Test(evidence, ncu_never_runs_a_kernel_without_clock_control_none) {
    script_ncu(90);
    run_expecting(0, "sed -i '1s/^/\"Stream\",/; 2s/^/\"\",/; 3s/^/\"7\",/; 4s/^/\"13\",/' raw");
    run_expecting(0, "toy profile toy --out out");
    cr_assert_str_eq(run_expecting(0, "grep -v '^--import' calls | cut -d ' ' -f 1,2")->output,
                     "--clock-control none\n");
    assert_contains(text_of("out/evidence/toy-01.txt"), "kernel   small: 2");
    assert_contains(text_of("out/evidence/toy-99.txt"), "kernel   large<4>: 1234 us");
}

Test(evidence, the_digest_traces_stalls_and_conflicts_to_their_lines_and_is_saved) {
    static const char *const lines[] = {
        "toy/99_final at rows=2 columns=256\nCPU model, clock untouched",
        "kernel   large<4>: 1234 us",
        "the longest of 2 kernels, which take 1236 us",
        "bound    memory-bound: DRAM at 90% of peak",
        "75% of samples wait for a global load or an mbarrier (long_sb)\n           most (60%)",
        "most (60%) at 07_a.cu:30, +0x0010 STS [R2], R8",
        "25% of samples wait for room in the shared memory queue (mio)\n           most (25%)",
        "most (25%) at 07_a.cu:31, +0x0020 LDSM",
        "32.0 sectors a load request",
        "conflicts make 4.50 times the ideal wavefronts\n           8-way at 07_a.cu:31",
        "255 registers a thread",
        "7 loads and 5 stores of local memory",
    };
    script_ncu(90);
    const char *screen = run_expecting(0, "toy profile toy/final")->output;
    assert_contains(screen, text_of("results/local/cpu-model/evidence/toy-99.txt"));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_contains(screen, lines[i]);
    assert_contains(text_of("calls"), "--launch-skip 1 ");
}

Test(evidence, a_kernel_that_keeps_no_unit_busy_is_latency_bound) {
    script_ncu(30);
    assert_contains(run_expecting(0, "toy profile toy/final")->output,
                    "latency-bound: no unit reaches 60%; warps wait for a global load");
}

Test(evidence, the_digest_is_grammatical_with_none_or_one_of_a_thing) {
#define REQUESTS "l1tex__t_requests_pipe_lsu_mem_"
    script_ncu(30);
    write_file("raw", "gpu__time_duration.sum,launch__grid_size,launch__block_size," REQUESTS
                      "global_op_ld.sum," REQUESTS "global_op_st.sum," REQUESTS
                      "local_op_ld.sum," REQUESTS "local_op_st.sum\n"
                      "2000,1,32,0,0,1,0\n");
    run_expecting(0,
                  "sed -i -E 's/[^,]+/\"&\"/g' raw && sed -i s/stall_long_sb/stall_drain/ source");
    const char *screen = run_expecting(0, "toy profile toy/final")->output;
    assert_contains(screen, "1 block of 32");
    assert_contains(screen, "warps wait for stores to finish");
    assert_contains(screen, "global   no load requests, no store requests");
    assert_contains(screen, "1 load and 0 stores of local memory");
}

Test(evidence, a_counter_is_asked_for_and_read_under_the_cards_own_name) {
    assert_contains(digest_metrics(90), "dram__bytes_read.sum");
    assert_lacks(digest_metrics(90), "_v2");
    assert_contains(digest_metrics(89), "sm__pipe_tensor_cycles_active_v2" PEAK);
    assert_contains(digest_metrics(120), "dram__bytes_op_read.sum,dram__bytes_op_write.sum");
    assert_lacks(digest_metrics(120), "dram__bytes_read");
    script_ncu(30);
    write_file("raw", "\"gpu__time_duration.sum\",\"sm__pipe_tensor_cycles_active_v2" PEAK
                      "\",\"dram__bytes_op_read.sum\",\"dram__bytes_op_write.sum\"\n"
                      "\"2,000\",\"95\",\"3,000,000\",\"5,000,000\"\n");
    const char *screen = run_expecting(0, "toy profile toy/final")->output;
    assert_contains(screen, "compute-bound: tensor cores at 95%");
    assert_contains(screen, "3.00 MB read, 5.00 written");
}

Test(evidence, a_missing_tool_or_permission_gets_its_fix_in_one_line) {
    write_script("ncu",
                 "echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission'; exit 1");
    assert_refusal(125, "toy profile toy/final", "use sudo, or load the nvidia module with");
    write_script("ncu", "exit 127");
    assert_refusal(125, "toy profile toy/final", "ncu is missing; put the CUDA toolkit's on PATH");
    write_script("compute-sanitizer", "exit 127");
    assert_refusal(125, "toy sanitize", "compute-sanitizer is missing");
    assert_refusal(2, "toy profile", "no attempt is named");
}

// It finds something when its arguments match the pattern, and otherwise runs the program.
static void script_sanitizer(const char *pattern) {
    write_script("compute-sanitizer",
                 path_of("case $* in %s) echo '========= Error: found it\n=========     in "
                         "/home/me/a.cu:3'; exit ${3#*=} ;; esac\n"
                         "shift 3; case $1 in --*) shift ;; esac; \"$@\"",
                         pattern)
                     .text);
}

Test(evidence, sanitize_wants_clean_finals_and_the_recorded_finding) {
    script_sanitizer("*initcheck*02_idle*");
    assert_contains(run_expecting(0, "toy sanitize --out out")->output,
                    "8 as recorded, 0 unexpected");
    assert_contains(text_of("out/evidence/toy-02-sanitizers.txt"),
                    "initcheck finds:\n    Error: found it\n    in a.cu:3\n");
    script_sanitizer("never");
    assert_contains(run_expecting(1, "toy sanitize")->output, "initcheck sees nothing  UNEXPECTED");
    script_sanitizer("*racecheck*99_final*");
    assert_contains(run_expecting(1, "toy sanitize toy/final")->output,
                    "racecheck finds:  UNEXPECTED");
}

Test(evidence, only_initcheck_passes_over_the_readers_of_tma_stores) {
    script_sanitizer("*--kernel-name-exclude=*add_parts_kernel*");
    const char *screen = run_expecting(1, "toy sanitize toy/final")->output;
    assert_contains(screen, "initcheck finds:");
    assert_contains(screen, "3 as recorded, 1 unexpected");
}

Test(evidence, once_reports_a_fault) {
    assert_refusal(1, "toy once toy/01 rows=2 columns=8 bug=fault", "faults: ");
}
