#include "harness/tune/samples.h"

#include "harness/base/text.h"
#include "harness/check/catalog.h"
#include "harness/check/shape.h"
#include "harness/results/machine.h"
#include "harness/results/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct sample {
    double format;
    char shape[SHAPE_TEXT], path[16], pairing[16], set[16];
    double height, width, swapped, splits, median_us;
} sample;

#define NUMBER(field)                                                                              \
    { NUMBER_COLUMN(sample, field), true }
#define TEXT(field)                                                                                \
    { TEXT_COLUMN(sample, field), true }

static const column COLUMNS[] = {NUMBER(format),    TEXT(shape),     TEXT(path),    NUMBER(height),
                                 NUMBER(width),     NUMBER(swapped), TEXT(pairing), NUMBER(splits),
                                 NUMBER(median_us), TEXT(set)};
static const layout LAYOUT = {COLUMNS, COUNT_OF(COLUMNS), "pairing"};

static const char *const PATHS[] = {[WGMMA_PATH] = "wgmma",
                                    [DIRECT_PATH] = "direct",
                                    [MMA_SYNC_PATH] = "mma.sync",
                                    [UNFOLDED_PATH] = "unfolded",
                                    [PATCHES_PATH] = "patches",
                                    [SLIDING_PATH] = "sliding",
                                    [HALO_PATH] = "halo",
                                    [STREAMED_HALO_PATH] = "streamed halo",
                                    [BUILT_HALO_PATH] = "built halo"};
static const char *const PAIRINGS[] = {[UNPAIRED] = "none",
                                       [MULTICAST_A] = "multicast a",
                                       [MULTICAST_B] = "multicast b",
                                       [HALVES_OF_K] = "halves of k"};
static const char *const SETS[] = {[false] = "fit", [true] = "held out"};

path samples_file(const char *folder, const tunable *of) {
    return path_of("%s/tuning/%s.csv", folder, of->study);
}

void print_samples(FILE *to, const tuning_data *printed, const tunable *of) {
    print_header(to, &LAYOUT, NULL, 0);
    for (const tuning_shape *at = printed->shapes; at < printed->shapes + printed->count; at++) {
        for (const timed_plan *each = at->plans; at->of == of && each < at->plans + at->count;
             each++) {
            sample line = {.format = RESULTS_FORMAT,
                           .height = each->plan.height,
                           .width = each->plan.width,
                           .swapped = each->plan.is_swapped,
                           .splits = each->plan.splits,
                           .median_us = each->microseconds};
            FORMAT(line.shape, "%s", at->keys);
            FORMAT(line.path, "%s", PATHS[each->plan.path]);
            FORMAT(line.pairing, "%s", PAIRINGS[each->plan.pairing]);
            FORMAT(line.set, "%s", SETS[at->is_held_out]);
            print_record(to, &LAYOUT, &line, NULL, 0);
        }
    }
}

// A plan depends on how the buffers are aligned, so they get the addresses that bench's could have.
bool describe_shape(const cb_context *card, tuning_shape *at, failure *why) {
    static const alignas(L2_LINE_BYTES) char LINE_START[L2_LINE_BYTES];
    const study *known = find_study(at->of->study);
    shape parsed;
    if (!parse_shape(known, at->keys, &parsed, why))
        return false;
    operand operands[MAX_OPERANDS];
    const int count = known->operands(&parsed, operands);
    for (int i = 0; i < count; i++)
        operands[i].data =
            (char *)LINE_START + parsed.value[KEY_OFFSET] * operands[i].element_bytes;
    known->bind(&parsed, operands, &at->args);
    at->card = *card;
    at->size = at->of->size_of(card, &at->args);
    return true;
}

// One file's samples, on their way to `to`, where its shapes start at `first`.
typedef struct reading {
    const tunable *of;
    cb_context card;
    tuning_data *to;
    size_t first;
} reading;

static bool begin_shape(table_reader *in, const reading *file, const sample *first, failure *why) {
    tuning_shape *begun = PUSH(file->to->shapes, file->to->count);
    failure bad;
    *begun = (tuning_shape){.of = file->of, .is_held_out = same_text(first->set, SETS[true])};
    FORMAT(begun->keys, "%s", first->shape);
    if (!describe_shape(&file->card, begun, &bad))
        return BAD_LINE("%s", bad.text);
    return lesser(lesser(begun->size.a.extent, begun->size.b.extent), begun->size.k) > 0 ||
           BAD_LINE("%s is empty, and has no plan; remove the row", first->shape);
}

typedef struct lookup {
    const sample *wanted;
    matmul_plan found; // with no splits until it is
} lookup;

static void keep_if_wanted(void *state, const matmul_plan *plan) {
    lookup *of = state;
    const sample *line = of->wanted;
    if (same_text(line->path, PATHS[plan->path]) && line->height == plan->height &&
        line->width == plan->width && line->swapped == plan->is_swapped &&
        line->splits == plan->splits && same_text(line->pairing, PAIRINGS[plan->pairing]))
        of->found = *plan;
}

static bool add_sample(table_reader *in, const reading *file, failure *why) {
    const tuning_data *to = file->to;
    sample line = {.median_us = NAN};
    if (!read_record(in, &line, NULL, why))
        return false;
    if (!(same_text(line.set, SETS[false]) || same_text(line.set, SETS[true])) ||
        !(line.median_us > 0))
        return BAD_LINE("%s", "it needs a time above 0, and 'fit' or 'held out' as its set; the "
                              "row may be truncated");
    if ((to->count == file->first || !same_text(to->shapes[to->count - 1].keys, line.shape)) &&
        !begin_shape(in, file, &line, why))
        return false;
    tuning_shape *at = &to->shapes[to->count - 1];
    if (at->count == MOST_TIMED_PLANS)
        return BAD_LINE("more than %d plans for one shape; remove some", MOST_TIMED_PLANS);
    lookup listed = {&line};
    at->of->list_plans(&at->card, &at->args, keep_if_wanted, &listed);
    if (listed.found.splits > 0) // one that this release no longer lists tells the fit nothing
        at->plans[at->count++] = (timed_plan){listed.found, line.median_us};
    return true;
}

// With the kernels that ran on it, which under --as-arch are another generation's.
static bool read_card(const char *folder, cb_context *card, failure *why) {
    enum { HOPPER_SHARED_BYTES = 227 * 1024, MOST_SMS = 1024 };
    machine measured_on;
    int64_t sm_count = 0;
    if (!read_machine(folder, &measured_on, why))
        return false;
    if (!parse_count(fact_of(&measured_on, "sms"), MOST_SMS, &sm_count) || sm_count == 0)
        return fail(
            why, EXIT_BAD_INPUT,
            "%s/machine.txt does not say how many SMs the card has; add a line like 'sms: 132'",
            folder);
    *card = (cb_context){.arch = HOPPER,
                         .sm_count = (int)sm_count,
                         .shared_limit = HOPPER_SHARED_BYTES,
                         .l2_bytes = (size_t)(size_in_fact(&measured_on, "l2") * 0x1p20),
                         .largest_copy = LARGEST_COPY};
    const char *paths = strchr(fact_of(&measured_on, "kernel paths"), '_');
    const int arch = paths ? (int)strtol(paths + 1, NULL, 10) : HOPPER;
    if (context_imitate(card, arch) != CB_SUCCESS)
        card->arch = arch;
    return true;
}

bool read_samples(const char *folder, const tunable *of, tuning_data *read, failure *why) {
    const path name = samples_file(folder, of);
    char *text = NULL;
    reading file = {.of = of, .to = read, .first = read->count};
    if (!read_card(folder, &file.card, why) || !read_text(name.text, &text, why))
        return false;
    table_reader in = {.csv = {.name = name.text, .rest = text}, .layout = &LAYOUT};
    bool parsed = read_header(&in, why) && csv_next(&in.csv, why);
    while (parsed && in.csv.count > 0)
        parsed = add_sample(&in, &file, why) && csv_next(&in.csv, why);
    free((void *)in.csv.cells);
    free((void *)in.extra_names);
    free(text);
    return parsed;
}
