#include "harness/report/parts.h"

#include "harness/tune/samples.h"

#include <math.h>
#include <stdlib.h>

// The swap is not one, since at large shapes no unswapped plan is listed to take its place.
typedef enum part {
    NO_SWAP,
    HEIGHT_64,
    HEIGHT_192,
    HEIGHT_256,
    MULTICAST,
    CLUSTER_SPLIT,
    KERNEL_SPLIT,
    DIRECT,
    PATCHES,
    SLIDING,
    HALO,
    STREAMED_HALO,
    BUILT_HALO,
    PARTS
} part;

static const char *const NAMES[] = {[NO_SWAP] = "Unswapped operands",
                                    [HEIGHT_64] = "Tiles 64 high",
                                    [HEIGHT_192] = "Tiles 192 high",
                                    [HEIGHT_256] = "Tiles 256 high",
                                    [MULTICAST] = "Multicast",
                                    [CLUSTER_SPLIT] = "Splitting K in a cluster",
                                    [KERNEL_SPLIT] = "Splitting K with a second kernel",
                                    [DIRECT] = "The direct kernel",
                                    [PATCHES] = "The patches",
                                    [SLIDING] = "The sliding window",
                                    [HALO] = "The halo",
                                    [STREAMED_HALO] = "The streamed halo",
                                    [BUILT_HALO] = "The built halo"};

static bool has_part(const matmul_plan *of, part which) {
    const bool is_wgmma = of->path == WGMMA_PATH;
    const bool has[] = {[NO_SWAP] = is_wgmma && !of->is_swapped,
                        [HEIGHT_64] = is_wgmma && of->height == 64,
                        [HEIGHT_192] = is_wgmma && of->height == 192,
                        [HEIGHT_256] = is_wgmma && of->height == 256,
                        [MULTICAST] = of->pairing == MULTICAST_A || of->pairing == MULTICAST_B,
                        [CLUSTER_SPLIT] = of->pairing == HALVES_OF_K,
                        [KERNEL_SPLIT] = of->splits > 1,
                        [DIRECT] = of->path == DIRECT_PATH,
                        [PATCHES] = of->path == PATCHES_PATH,
                        [SLIDING] = of->path == SLIDING_PATH,
                        [HALO] = of->path == HALO_PATH,
                        [STREAMED_HALO] = of->path == STREAMED_HALO_PATH,
                        [BUILT_HALO] = of->path == BUILT_HALO_PATH};
    return has[which];
}

// The fastest plan without the part, over the fastest of all. Infinite if every plan has it. One
// that is handed on was timed with no alternative, so it counts as having none of the parts.
static double slowdown_without(const tuning_shape *at, part which) {
    double with = INFINITY, without = INFINITY;
    for (const timed_plan *each = at->plans; each < at->plans + at->count; each++) {
        with = fmin(with, each->microseconds);
        if (is_handed_on(at->of, &at->args, &each->plan) || !has_part(&each->plan, which))
            without = fmin(without, each->microseconds);
    }
    return at->count > 0 ? without / with : 1;
}

static void write_part(FILE *to, const tuning_data *data, part which) {
    size_t wins = 0, alone = 0;
    double logarithms = 0, worst = 1;
    const char *worst_at = "";
    for (const tuning_shape *at = data->shapes; at < data->shapes + data->count; at++) {
        const double slowdown = slowdown_without(at, which);
        alone += isinf(slowdown) != 0;
        if (isinf(slowdown) || slowdown == 1)
            continue;
        wins++;
        logarithms += log(slowdown);
        worst_at = slowdown > worst ? at->keys : worst_at;
        worst = fmax(worst, slowdown);
    }
    if (wins > 0)
        fprintf(to, "| %s | %zu | %.1f%% | %.0f%% | %s | %zu |\n", NAMES[which], wins,
                100 * expm1(logarithms / (double)wins), 100 * (worst - 1), worst_at, alone);
}

bool write_parts(FILE *to, const char *request) {
    char folder[256], case_name[32];
    const tunable *of = sscanf(request, "parts %255s %31s", folder, case_name) == 2
                            ? find_tunable(case_name)
                            : NULL;
    tuning_data data = {0};
    const bool found = of && read_samples(folder, of, &data, &(failure){0}) && data.count > 0;
    if (found) {
        fprintf(to,
                "| Left out | Shapes that it wins, of %zu | Slower there by | At worst | The worst "
                "shape | Nothing else timed |\n|---|--:|--:|--:|---|--:|\n",
                data.count);
        for (part which = NO_SWAP; which < PARTS; which++)
            write_part(to, &data, which);
    }
    free(data.shapes);
    return found;
}
