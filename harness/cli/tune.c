// casebook tune
#include "harness/base/supervise.h"
#include "harness/base/text.h"
#include "harness/cli/measuring.h"
#include "harness/tune/fit.h"
#include "harness/tune/sampling.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_SHAPES = 640, MOST_SHAPES = 2000, FIT_STEPS = 500 };

// The cases that have plans, and how many of every four shapes each gets.
static const struct {
    const char *name;
    size_t quarters;
} CASES[] = {{"gemm", 3}, {"conv", 1}};

// A run of four shapes is of one case, since the last of them is held out.
static tuning_shape shape_for(const options *given, size_t job) {
    size_t which = 0;
    for (size_t quarter = job / 4 % 4; quarter >= CASES[which].quarters; which++)
        quarter -= CASES[which].quarters;
    return draw_tuning_shape(find_tunable(CASES[which].name), given->seed, job);
}

typedef struct tuning {
    const options *given;
    measuring around;
    track track; // the worker's
    tuning_data data;
    failure *why;
} tuning;

typedef struct timed_shape {
    verdict ending;
    tuning_shape at;
} timed_shape;

static bool time_in_worker(void *state, size_t job, void *result) {
    tuning *self = state;
    timed_shape *timed = result;
    cb_context *context = self->track.context = worker_context(self->given, NULL, &timed->ending);
    if (!context)
        return false;
    timed->at = shape_for(self->given, job);
    const cb_status status = time_plans(&self->track, &timed->at);
    timed->ending =
        status == CB_SUCCESS ? (verdict){.outcome = EXACT} : verdict_of_status(context, status);
    return status == CB_SUCCESS;
}

static bool take_shape(void *state, size_t job, void *result, const char *lost, bool timed_out) {
    tuning *self = state;
    const timed_shape *timed = result;
    const verdict ending = lost ? verdict_of_loss(lost, timed_out) : timed->ending;
    const tuning_shape drawn = shape_for(self->given, job);
    if (ending.outcome != EXACT)
        return fail(self->why, ending.outcome == SKIPPED ? EXIT_NOTHING_RAN : EXIT_DIFFERS,
                    "%s: %s", drawn.keys, ending.text);
    *PUSH(self->data.shapes, self->data.count) = timed->at;
    printf("%4zu  %-52s %2d plans, from %.2f us\n", job + 1, timed->at.keys, timed->at.count,
           timed->at.plans[0].microseconds);
    return true;
}

// What has been timed is stored even if the run stops early.
static bool take_samples(tuning *self, size_t shapes, failure *why) {
    const workload load = {
        shapes, sizeof(timed_shape), PATIENCE_SECONDS, self, time_in_worker, take_shape, NULL};
    if (!begin_measuring(self->given, &(plan){0}, &self->around, why) || !supervise(&load, why) ||
        self->data.count == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        draft text;
        print_samples(begin_draft(&text), &self->data, find_tunable(CASES[i].name));
        if (!store_beside(&self->around.destination, "tuning", CASES[i].name, &text, why))
            return false;
    }
    return why->status == EXIT_AS_EXPECTED && !interruption();
}

// Returns the sum of the regrets at the shapes that are held out.
static double print_regrets(const char *label, const double *coefficients,
                            const tuning_data *data) {
    double sum = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        const bool held_out = i % 2;
        const char *name = CASES[i / 2].name;
        const regrets found = regrets_of(coefficients, data, find_tunable(name), held_out);
        if (found.shapes > 0)
            printf("%-9s %-9s %6zu %6.1f%% %6.1f%% %8zu  %s %s\n", label,
                   held_out ? "held out" : "fit", found.shapes, 100 * found.mean, 100 * found.worst,
                   found.untimed, name, found.worst_at->keys);
        sum += held_out * found.mean * (double)found.shapes;
    }
    return sum;
}

// Only the first case's file must be there.
static bool read_times(const char *folder, tuning_data *data, failure *why) {
    const size_t first = data->count;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const tunable *of = find_tunable(CASES[i].name);
        if ((i == 0 || exists(samples_file(folder, of).text)) &&
            !read_samples(folder, of, data, why))
            return false;
    }
    for (size_t i = first; i < data->count; i++)
        if (!data->shapes[i].is_held_out && data->shapes[i].count > 0)
            return true;
    return fail(why, EXIT_BAD_INPUT,
                "%s/tuning has nothing to fit: no row of the set 'fit' is a plan that this "
                "casebook lists; time them again",
                folder);
}

static bool refit(const tuning_data *data, const char *out, failure *why) {
    const path name = path_of("%s/tuning/coefficients.def", out);
    double coefficients[COEFFICIENTS];
    draft text;
    memcpy(coefficients, FITTED, sizeof coefficients);
    puts("\nThe regret is how much longer the model's choice took than the fastest plan.\n\n"
         "model     shapes     count    mean   worst  untimed  worst at");
    const double before = print_regrets("built in", FITTED, data);
    fit_coefficients(coefficients, data, FIT_STEPS);
    if (print_regrets("refitted", coefficients, data) > before) {
        puts("\nThe built-in model chooses better at the shapes held out, so it is the one kept.");
        memcpy(coefficients, FITTED, sizeof coefficients);
    }
    print_coefficients(begin_draft(&text), coefficients);
    if (!save_draft(&text, name.text, why))
        return false;
    printf("\nA build for the GPU uses the newest fit in results/local/, or the one that it is "
           "given:\n  make gpu TUNED=%s\n",
           name.text);
    return true;
}

static void refit_folders(const char *const *folders, size_t count, const char *out, failure *why) {
    tuning_data data = {0};
    size_t read = 0;
    while (read < count && read_times(folders[read], &data, why))
        read++;
    if (read == count && make_folder(path_of("%s/tuning", out).text, why))
        refit(&data, out, why);
    free(data.shapes);
}

static exit_status tune(const options *given, failure *why) {
    const char *stored = selector_in(given);
    if (!find_tunable(CASES[0].name)) {
        record_failure(why, EXIT_NOTHING_RAN, "this program has no case with plans; use casebook");
        return why->status;
    }
    if (given->shapes == 0 || given->shapes > MOST_SHAPES || (stored && given->shapes > 0))
        record_failure(why, EXIT_BAD_INPUT,
                       "--shapes takes 1 to %d, and only where no folder is given", MOST_SHAPES);
    else if (given->arguments.count > 1 && !given->out)
        record_failure(why, EXIT_BAD_INPUT,
                       "a fit to several folders belongs in none of them; add --out DIR");
    else if (stored)
        refit_folders(given->arguments.words, given->arguments.count,
                      given->out ? given->out : stored, why);
    if (stored || why->status != EXIT_AS_EXPECTED)
        return why->status;
    tuning *self = resize(NULL, 1, sizeof *self);
    *self = (tuning){.given = given, .why = why};
    const bool sampled = take_samples(self, given->shapes > 0 ? given->shapes : USUAL_SHAPES, why);
    const exit_status status = end_measuring(&self->around, why->status);
    const char *folder = self->around.destination.folder.text;
    if (sampled && status == EXIT_AS_EXPECTED)
        refit_folders(&folder, 1, folder, why);
    free(self->data.shapes);
    free(self);
    return status == EXIT_AS_EXPECTED ? why->status : status;
}

const command TUNE_COMMAND = {
    .name = "tune",
    .summary =
        "Times the finals' plans at seeded shapes, and refits the model that chooses among them.",
    .arguments = "[DIR ...]",
    .most_arguments = 8,
    .options = "--shapes --seed --out --device --as-arch ",
    .examples = "  casebook tune                             a few minutes, into "
                "results/local/<gpu>/tuning/\n"
                "  casebook tune results/h100-tuning results/h200-tuning --out refit\n"
                "                                            from stored times, with no GPU\n",
    .run = tune,
};
