// What check and bench share: choosing trials, running them in a worker, and keeping the score.
#pragma once

#include "harness/check/trial.h"
#include "harness/cli/options.h"
#include "harness/timing/survey.h"

enum { PATIENCE_SECONDS = 300 };

typedef struct score {
    size_t as_recorded, differing, skipped;
} score;

// Selects attempts, and refuses keys unless those all belong to one case.
bool select_for(const options *given, selection *picked, failure *why);

// Fails in the CPU build.
bool require_gpu(failure *why);

// Starts catching interruptions, looks at the card, and refuses keys that it has no room for.
bool begin_session(const options *given, const plan *planned, survey *found, failure *why);

// In the worker: the process's context, made to suit the trial if there is one. Null, with the
// reason in *ending, if it cannot be had.
cb_context *worker_context(const options *given, const trial *first, verdict *ending);

// Whether the worker may go on after this job. Each case gets a process of its own, so that the
// streams and queues of one cannot slow the launches of the next.
bool worker_goes_on(const cb_context *context, const plan *planned, size_t job);

verdict verdict_of_loss(const char *lost, bool timed_out);

// On a terminal, one line that is overwritten. Call with job == count before printing anything
// else.
void show_progress(const plan *planned, size_t job);

exit_status status_of_score(score final, failure *why);
