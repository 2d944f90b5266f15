// casebook profile
#include "harness/base/supervise.h"
#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/cli/session.h"
#include "harness/evidence/digest.h"
#include "harness/evidence/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool explain_failure(const transcript *ran, failure *why) {
    if (strstr(ran->output, "ERR_NVGPUCTRPERM") || strstr(ran->errors, "ERR_NVGPUCTRPERM"))
        return fail(why, EXIT_NOTHING_RAN,
                    "no permission to read the GPU's counters; use sudo, or load the nvidia module "
                    "with NVreg_RestrictProfilingToAdminUsers=0");
    const char *ours = strstr(ran->errors, "casebook: ");
    const char *theirs = strstr(ran->output, "==ERROR== ");
    const char *cause = ours           ? ours + strlen("casebook: ")
                        : theirs       ? theirs
                        : *ran->errors ? ran->errors
                                       : "it launched no kernel";
    return fail(why, EXIT_NOTHING_RAN, "ncu has no profile: %.*s", (int)strcspn(cause, "\n"),
                cause);
}

static bool digest_report(FILE *to, const char *report, failure *why) {
    transcript raw = {0};
    transcript source = {0};
    metrics counters = {0};
    bool done = run_tool((const char *[]){"ncu", "--import", report, "--csv", "--page", "raw",
                                          "--print-units", "base", NULL},
                         NULL, (device_choice){0}, &raw, why) &&
                (read_metrics(raw.output, &counters) || explain_failure(&raw, why));
    const path launch = path_of("%d", counters.launch);
    done = done &&
           run_tool((const char *[]){"ncu", "--import", report, "--csv", "--page", "source",
                                     "--print-source", "cuda,sass", "--launch-skip", launch.text,
                                     "--launch-count", "1", NULL},
                    NULL, (device_choice){0}, &source, why) &&
           (source.status == 0 || explain_failure(&source, why));
    if (done) {
        listing code;
        read_listing(source.output, &code);
        write_digest(to, &counters, &code);
        free(code.instructions);
    }
    free_metrics(&counters);
    free_transcript(&raw);
    free_transcript(&source);
    return done;
}

static bool profile_trial(const options *given, const trial *tried, const machine *on,
                          const path *folder, failure *why) {
    char keys[SHAPE_TEXT];
    format_shape(&tried->shape, keys);
    const bool usual = !*given->keys || same_text(keys, usual_shape(tried->entry));
    const path stem =
        path_of("%s/%s-%02d%s%s", folder->text, tried->entry->study->name, tried->entry->number,
                usual ? "" : "-", usual ? "" : slug_of(keys).text);
    const path report = path_of("%s.ncu-rep", stem.text);
    unlink(report.text); // a stale one must not pass for this run's
    transcript ran = {0};
    // Left to itself ncu locks the clocks. This is its only run that touches the card.
    bool done =
        run_tool((const char *[]){"ncu", "--clock-control", "none", "--profile-from-start", "off",
                                  "--apply-rules", "no", "--section", "SourceCounters", "--section",
                                  "LaunchStats", "--section", "Occupancy", "--metrics",
                                  digest_metrics(), "--export", report.text, NULL},
                 (const char *[]){tried->entry->name, keys, NULL}, given->device, &ran, why) &&
        ((ran.status == 0 && exists(report.text)) || explain_failure(&ran, why));
    free_transcript(&ran);

    draft digest;
    FILE *to = begin_draft(&digest);
    fprintf(to, "%s at %s\n", tried->entry->name, keys);
    write_provenance(to, on);
    done = done && digest_report(to, report.text, why);
    char *text = end_draft(&digest);
    done = done && write_text(path_of("%s.txt", stem.text).text, text, why);
    if (done)
        printf("%sSaved as %s.txt, beside the report for ncu-ui.\n\n", text, stem.text);
    free(text);
    return done;
}

// Of a whole case, the attempts that have a time to explain.
static bool plan_profiles(const options *given, plan *planned, failure *why) {
    selection picked = {0};
    bool ready =
        selector_in(given) ? select_for(given, &picked, why) : single_trial(NULL, "", NULL, why);
    for (size_t i = 0; ready && i < picked.count; i++)
        if (picked.count == 1 || picked.entries[i]->attempt->expect == EXACT)
            ready = single_trial(picked.entries[i]->name, given->keys,
                                 PUSH(planned->trials, planned->count), why);
    free((void *)picked.entries);
    return ready;
}

static exit_status profile(const options *given, failure *why) {
    plan planned = {0};
    survey found;
    path folder;
    size_t profiled = 0;
    const bool ready = plan_profiles(given, &planned, why) && require_gpu(why) &&
                       begin_session(given, &planned, &found, why) &&
                       open_evidence(given->out, &found.machine, &folder, why);
    for (size_t i = 0; ready && i < planned.count && !interruption(); i++) {
        if (profile_trial(given, &planned.trials[i], &found.machine, &folder, why)) {
            profiled++;
        } else if (planned.count > 1 && strstr(why->text, ": skipped: ")) {
            puts(why->text);
            *why = (failure){0};
        } else {
            break;
        }
    }
    free(planned.trials);
    return why->status ? why->status : status_of_score((score){.as_recorded = profiled}, why);
}

const command PROFILE_COMMAND = {
    .name = "profile",
    .summary = "Runs Nsight Compute, with the clocks left alone, and says on one screen what "
               "limits a kernel.",
    .arguments = "SELECTOR [key=value ...]",
    .takes_keys = true,
    .most_arguments = 1,
    .options = "--out --device --as-arch ",
    .examples = "  casebook profile gemm/07\n"
                "  casebook profile gemm/final m=8192 n=2304 k=768\n"
                "  casebook profile gemm --out results/h100      the whole ladder\n",
    .run = profile,
};
