#include "harness/evidence/tool.h"

#include "harness/base/stamp.h"
#include "harness/base/text.h"
#include "harness/results/folder.h"

#include <stdlib.h>
#include <string.h>

enum { ENV_FOUND_NOTHING = 127 };

bool run_tool(const char *const *tool, const char *const *subject, device_choice device,
              transcript *ran, failure *why) {
    // A toolkit's tools are often installed but not on PATH. The tools' numbers follow the locale.
    const char *user_path = getenv("PATH");
    const path search = path_of("PATH=%s:/usr/local/cuda/bin", user_path ? user_path : "");
    const path index = path_of("--device=%lld", (long long)device.index);
    const path arch = path_of("--as-arch=%lld", (long long)device.as_arch);
    path self;
    if (!realpath("/proc/self/exe", self.text))
        self = path_of("casebook");

    const char *arguments[320] = {"env", "LC_ALL=C", search.text};
    size_t count = 3;
    for (const char *const *word = tool; *word; word++)
        arguments[count++] = *word;
    const char *const program[] = {self.text, "once", index.text, arch.text};
    for (size_t i = 0; subject && i < COUNT_OF(program); i++)
        arguments[count++] = program[i];
    for (; subject && *subject; subject++)
        arguments[count++] = *subject;
    *ran = run_program(arguments, NULL);
    return (ran->status != ENV_FOUND_NOTHING && ran->status != PROGRAM_NOT_FOUND) ||
           fail(why, EXIT_NOTHING_RAN,
                "%s is missing; put the CUDA toolkit's on PATH, or get it with `conda install -c "
                "conda-forge %s`",
                tool[0], same_text(tool[0], "ncu") ? "nsight-compute" : "cuda-sanitizer-api");
}

bool run_ncu(const char *const *options, const char *const *subject, device_choice device,
             transcript *ran, failure *why) {
    // Left to itself ncu locks the clocks. Every run of it that touches the card comes through
    // here.
    const char *words[32] = {"ncu", "--clock-control", "none", "--profile-from-start",
                             "off", "--apply-rules",   "no"};
    size_t count = 0;
    while (words[count])
        count++;
    while (*options)
        words[count++] = *options++;
    return run_tool(words, subject, device, ran, why);
}

bool explain_ncu(const transcript *ran, failure *why) {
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

bool open_evidence(const char *out, const machine *on, path *folder, failure *why) {
    destination local;
    if (!out && !open_destination(&local, NULL, on, why))
        return false;
    *folder = path_of("%s/evidence", out ? out : local.folder.text);
    return make_folder(folder->text, why);
}

void write_provenance(FILE *to, const machine *on) {
    fprintf(to, "%s, clock untouched, CUDA %s, commit %s\n", fact_of(on, "gpu"), BUILD_TOOLKIT,
            BUILD_COMMIT);
}
