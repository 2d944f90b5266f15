#include "harness/evidence/tool.h"

#include "harness/base/stamp.h"
#include "harness/base/text.h"
#include "harness/results/folder.h"

#include <stdlib.h>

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
