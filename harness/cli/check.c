// casebook check
#include "harness/base/supervise.h"
#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/cli/session.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct checking {
    const options *given;
    plan plan;
    fixture fixture; // the worker's
    score attempts;
    score shapes; // of the attempt in hand
    verdict last_run, last_skip;
    char skipped_shape[SHAPE_TEXT];
} checking;

static bool check_trial(void *state, size_t job, void *result) {
    checking *self = state;
    cb_context *context = worker_context(self->given, &self->plan.trials[job], result);
    if (context)
        *(verdict *)result = run_trial(&self->plan.trials[job], &self->fixture, context,
                                       self->given->seed, INT32_MAX);
    return worker_goes_on(context, &self->plan, job);
}

static void conclude_attempt(checking *self, const trial *last) {
    const score shapes = self->shapes;
    char keys[SHAPE_TEXT];
    format_shape(&last->shape, keys);
    self->shapes = (score){0};
    if (shapes.differing > 0) {
        self->attempts.differing++;
        return;
    }
    printf("%-32s ", last->entry->name);
    if (shapes.as_recorded == 0) {
        self->attempts.skipped++;
        printf("skipped %s\n", self->last_skip.text);
        return;
    }
    self->attempts.as_recorded++;
    printf("%-7s ", outcome_name(self->last_run.outcome));
    if (self->last_run.outcome != EXACT)
        printf("as recorded, at %s: %s\n", keys, self->last_run.text);
    else if (shapes.skipped > 0)
        printf("on %zu shapes; %zu skipped (%s: %s)\n", shapes.as_recorded, shapes.skipped,
               self->skipped_shape, self->last_skip.text);
    else if (shapes.as_recorded > 1)
        printf("on %zu shapes\n", shapes.as_recorded);
    else
        printf("at %s\n", keys);
}

static bool take_verdict(void *state, size_t job, void *result, const char *lost, bool timed_out) {
    checking *self = state;
    const trial *tried = &self->plan.trials[job];
    const verdict found = lost ? verdict_of_loss(lost, timed_out) : *(const verdict *)result;
    char keys[SHAPE_TEXT];
    format_shape(&tried->shape, keys);
    show_progress(&self->plan, self->plan.count);
    if (!is_as_recorded(tried, found.outcome)) {
        self->shapes.differing++;
        printf("%-32s %-7s UNEXPECTED, the record says %s, at %s%s%s\n", tried->entry->name,
               outcome_name(found.outcome), outcome_name(tried->entry->attempt->expect), keys,
               *found.text ? ": " : "", found.text);
    } else if (found.outcome == SKIPPED) {
        self->shapes.skipped++;
        self->last_skip = found;
        FORMAT(self->skipped_shape, "%s", keys);
    } else {
        self->shapes.as_recorded++;
        self->last_run = found;
    }
    if (job + 1 == self->plan.count || tried[1].entry != tried->entry)
        conclude_attempt(self, tried);
    show_progress(&self->plan, job + 1);
    return true;
}

static bool plan_checks(const options *given, plan *planned, failure *why) {
    selection picked = {0};
    bool ready = select_for(given, &picked, why);
    for (size_t i = 0; ready && i < picked.count; i++) {
        const entry *each = picked.entries[i];
        if (each->baseline)
            ready =
                fail(why, EXIT_BAD_INPUT,
                     "a baseline is checked when it is timed; use `casebook bench %s`", each->name);
        else
            ready = *given->keys ? add_trial(planned, each, given->keys, why)
                                 : add_checks(planned, each, why);
    }
    free((void *)picked.entries);
    return ready;
}

static bool check_all(checking *self, failure *why) {
    survey found;
    if (!plan_checks(self->given, &self->plan, why) ||
        !begin_session(self->given, &self->plan, &found, why))
        return false;
    show_progress(&self->plan, 0);
    const workload load = {self->plan.count, sizeof(verdict), PATIENCE_SECONDS, self,
                           check_trial,      take_verdict};
    const bool finished = supervise(&load, why);
    show_progress(&self->plan, self->plan.count);
    printf("Checked on the %s: %zu as recorded, %zu unexpected, %zu skipped\n",
           fact_of(&found.machine, "gpu"), self->attempts.as_recorded, self->attempts.differing,
           self->attempts.skipped);
    return finished;
}

static exit_status check(const options *given, failure *why) {
    checking self = {.given = given};
    const bool finished = check_all(&self, why);
    free(self.plan.trials);
    return finished ? status_of_score(self.attempts, why) : why->status;
}

const command CHECK_COMMAND = {
    .name = "check",
    .summary = "Compares attempts with the reference, bit for bit. A failed attempt must fail.",
    .arguments = "[SELECTOR] [key=value ...]",
    .takes_keys = true,
    .most_arguments = 1,
    .options = "--device --as-arch --seed ",
    .examples = "  casebook check\n"
                "  casebook check gemm/07\n"
                "  casebook check gemm/final m=100 n=200 k=300 beta=1 --as-arch 75\n",
    .run = check,
};
