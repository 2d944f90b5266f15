#include "harness/report/regrets.h"

#include "harness/report/markdown.h"
#include "harness/tune/fit.h"

#include <stdlib.h>
#include <string.h>

static bool write_regret(FILE *to, const char *folder, const tunable *of) {
    tuning_data data = {0};
    const regrets found = read_samples(folder, of, &data, &(failure){0})
                              ? regrets_of(FITTED, &data, of, true)
                              : (regrets){0};
    if (found.shapes > 0)
        WRITE_CELLS(to, folder, of->study, path_of("%zu", found.shapes).text,
                    path_of("%.1f%%", 100 * found.mean).text,
                    path_of("%.0f%%", 100 * found.worst).text, found.worst_at->keys);
    free(data.shapes);
    return found.shapes > 0;
}

bool write_regrets(FILE *to, const char *request) {
    char folders[256];
    if (sscanf(request, "regrets %255s", folders) != 1 || !find_tunable("gemm"))
        return false;
    WRITE_CELLS(to, "Times", "Case", "Shapes held out", "Mean regret", "At worst",
                "The worst shape");
    write_rule(to, "llrrrl");
    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ",");
        if (!write_regret(to, folder, find_tunable("gemm")))
            return false;
        write_regret(to, folder, find_tunable("conv"));
    }
    return true;
}
