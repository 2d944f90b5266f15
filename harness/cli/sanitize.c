// casebook sanitize
#include "harness/base/supervise.h"
#include "harness/base/text.h"
#include "harness/cli/session.h"
#include "harness/evidence/tool.h"

#include <stdlib.h>
#include <string.h>

static const char *const TOOLS[] = {"memcheck", "racecheck", "synccheck", "initcheck"};
static const char MARK[] = "========= ";

// initcheck does not see what a TMA tensor store writes, and these kernels read such scratch
// memory. Every value that they read reaches the output, so the exact checks stand in for it.
static const char READERS_OF_TMA_STORES[] =
    "--kernel-name-exclude=regex=add_parts_kernel|gate_kernel";

// By default compute-sanitizer exits with 0 whatever it finds.
enum { FOUND_SOMETHING = 86 };

// The first few lines of the first finding, without the folders of source files.
static void write_finding(FILE *to, char *output) {
    enum { LINES_SHOWN = 4 };
    for (int shown = 0; output && shown < LINES_SHOWN;) {
        char *line = strsep(&output, "\n");
        if (!starts_with(line, MARK) || strstr(line, "COMPUTE-SANITIZER"))
            continue;
        if (shown > 0 && (!*trim(line + strlen(MARK)) || strstr(line, "host backtrace")))
            return;
        char *folder = strstr(line, " /");
        if (folder)
            memmove(folder + 1, strrchr(folder, '/') + 1, strlen(strrchr(folder, '/')));
        fprintf(to, "    %.160s\n", trim(line + strlen(MARK)));
        shown++;
    }
}

// An exact attempt must be clean. A failed one must be caught by the tool that its record names.
static bool run_one(FILE *to, const options *given, const entry *tried, const char *tool,
                    score *total, failure *why) {
    const attempt *record = tried->attempt;
    transcript ran = {0};
    char exit_option[32];
    FORMAT(exit_option, "--error-exitcode=%d", FOUND_SOMETHING);
    const char *filter = same_text(tool, "initcheck") ? READERS_OF_TMA_STORES : NULL;
    const bool started =
        run_tool((const char *[]){"compute-sanitizer", "--tool", tool, exit_option, filter, NULL},
                 (const char *[]){tried->name, *given->keys ? given->keys : "--checks", NULL},
                 given->device, &ran, why);
    const bool found = ran.status == FOUND_SOMETHING;
    const bool skipped =
        ran.status == EXIT_NOTHING_RAN || strstr(ran.output, "Device not supported");
    const bool should_find =
        record->sanitizer && same_text(record->sanitizer, tool) && !*given->keys;
    const bool expected = record->expect == EXACT ? ran.status == 0 : found || !should_find;
    if (started) {
        total->skipped += skipped;
        total->as_recorded += !skipped && expected;
        total->differing += !skipped && !expected;
        fprintf(to, "%-32s %-9s %s%s\n", tried->name, tool,
                skipped                   ? "skipped"
                : found                   ? "finds:"
                : ran.status              ? "could not finish"
                : record->expect == EXACT ? "clean"
                                          : "sees nothing",
                skipped || expected ? "" : "  UNEXPECTED");
        if (found)
            write_finding(to, ran.output);
        else if (ran.status != 0)
            fprintf(to, "    %s\n", trim(*ran.errors ? ran.errors : ran.output));
    }
    free_transcript(&ran);
    return started;
}

static bool sanitize_entry(const options *given, const entry *tried, const machine *on,
                           const path *folder, score *total, failure *why) {
    draft findings;
    FILE *to = begin_draft(&findings);
    write_provenance(to, on);
    const long heading = ftell(to);
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(TOOLS); i++)
        done = run_one(to, given, tried, TOOLS[i], total, why) && !interruption();
    char *text = end_draft(&findings);
    fputs(text + heading, stdout);
    // A run at the user's own shape must not replace the record of the usual ones.
    if (done && !*given->keys)
        done = write_text(
            path_of("%s/%s-%02d-sanitizers.txt", folder->text, tried->study->name, tried->number)
                .text,
            text, why);
    free(text);
    return done;
}

static exit_status sanitize(const options *given, failure *why) {
    selection picked = {0};
    plan planned = {0};
    survey found;
    path folder;
    score total = {0};
    bool done = select_for(given, &picked, why) &&
                (!*given->keys || add_trial(&planned, picked.entries[0], given->keys, why)) &&
                require_gpu(why) && begin_session(given, &planned, &found, why) &&
                open_evidence(given->out, &found.machine, &folder, why);
    for (size_t i = 0; done && i < picked.count; i++) {
        const entry *each = picked.entries[i];
        if (picked.count == 1 || each->number == FINAL_NUMBER || each->attempt->expect != EXACT)
            done = sanitize_entry(given, each, &found.machine, &folder, &total, why);
    }
    free((void *)picked.entries);
    free(planned.trials);
    if (!done)
        return why->status;
    printf("%zu as recorded, %zu unexpected, %zu skipped\n", total.as_recorded, total.differing,
           total.skipped);
    return status_of_score(total, why);
}

const command SANITIZE_COMMAND = {
    .name = "sanitize",
    .summary = "Runs compute-sanitizer's four tools on the finals and the failed attempts, or on "
               "one attempt.",
    .arguments = "[SELECTOR] [key=value ...]",
    .takes_keys = true,
    .most_arguments = 1,
    .options = "--out --device --as-arch ",
    .examples = "  casebook sanitize\n"
                "  casebook sanitize gemm/09 m=256 n=256 k=512\n",
    .run = sanitize,
};
