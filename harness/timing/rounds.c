#include "harness/timing/rounds.h"

#include "common/study/team.h"

#include <math.h>
#include <unistd.h>

enum {
    BURST_US = 2000,
    TIMER_STEPS_PER_BURST = 1000,
    SUSTAINED_BATCH_US = 250000,
    REST_PER_BUSY = 2, // keeps the mean power far enough under the cap
    MOST_CALLS = 1000000,
    SEPARATOR_ROUNDS = 7,
};

static cb_status time_stream(track *on, const runner *timed, bool gated, lap *result) {
    TRY(stopwatch_start(on->watch, gated));
    cb_status status = fork_ranks(on->context, timed->who.is_rankless ? 0 : on->buffers.ranks);
    for (int call = 0; call < timed->calls && status == CB_SUCCESS; call++)
        status = timed->who.run(on->context, timed->who.self, &next_set(&on->buffers)->args);
    const cb_status joined =
        join_ranks(on->context, timed->who.is_rankless ? 0 : on->buffers.ranks);
    TRY(stopwatch_stop(on->watch, result)); // even after an error, to open the gate
    TRY(status);
    return joined;
}

// A graph with a separating kernel after each call. With no contender, it has only those kernels.
static cb_status time_graph(track *on, const contender *who, int calls, lap *result) {
    TRY(stopwatch_capture(on->watch));
    cb_status status = CB_SUCCESS;
    for (int call = 0; call < calls && status == CB_SUCCESS; call++) {
        if (who)
            status = who->run(on->context, who->self, &next_set(&on->buffers)->args);
        if (status == CB_SUCCESS)
            status = stopwatch_separate(on->watch);
    }
    const cb_status replayed = stopwatch_replay(on->watch, result); // it also ends the capture
    return status == CB_SUCCESS ? replayed : status;
}

static cb_status time_separators(track *on, int calls) {
    double times[SEPARATOR_ROUNDS];
    for (int round = 0; round < SEPARATOR_ROUNDS; round++) {
        lap alone;
        TRY(time_graph(on, NULL, calls, &alone));
        times[round] = alone.microseconds;
    }
    on->separators_us[calls] = estimate_median(times, SEPARATOR_ROUNDS).median;
    return CB_SUCCESS;
}

static cb_status time_isolated(track *on, const runner *timed, lap *result) {
    if (on->separators_us[timed->calls] == 0)
        TRY(time_separators(on, timed->calls));
    TRY(time_graph(on, &timed->who, timed->calls, result));
    result->microseconds -= on->separators_us[timed->calls];
    return CB_SUCCESS;
}

// A gate also gives up if the batch overfills a stream's queue. Launch gaps would then count
// against the very contender that is fast enough to get a long batch, so half the batch is tried
// first.
static cb_status time_in_stream(track *on, runner *timed, bool gated, lap *result) {
    TRY(time_stream(on, timed, gated, result));
    if (!gated || result->was_gated || timed->calls == 1)
        return CB_SUCCESS;
    timed->calls /= 2;
    TRY(time_stream(on, timed, gated, result));
    timed->most_calls = result->was_gated ? timed->calls : MOST_GATED_CALLS;
    return CB_SUCCESS;
}

static cb_status time_batch(track *on, runner *timed, lap *result) {
    const bool gated = !timed->ungated && timed->calls <= MOST_GATED_CALLS;
    // The call that warms a contender up may do what no capture allows.
    TRY(on->timing == ISOLATED && timed->is_warm ? time_isolated(on, timed, result)
                                                 : time_in_stream(on, timed, gated, result));
    if (!(result->microseconds > 0) || !isfinite(result->microseconds))
        return refuse(CB_CUDA_ERROR, "the timer read %g us, which is no time",
                      result->microseconds);
    timed->ungated |= gated && !result->was_gated;
    if (on->timing != SUSTAINED)
        usleep((useconds_t)(REST_PER_BUSY * fmin(result->microseconds, LONGEST_BURST_US)));
    result->microseconds /= timed->calls;
    return CB_SUCCESS;
}

static cb_status resize_batch(track *on, runner *sized) {
    const double burst_us = fmin(fmax(on->burst_us ? on->burst_us : BURST_US,
                                      TIMER_STEPS_PER_BURST * stopwatch_step_us(on->watch)),
                                 LONGEST_BURST_US / 2.0);
    lap timed;
    TRY(time_batch(on, sized, &timed));
    sized->estimate_us = timed.microseconds;
    sized->calls = on->timing == SUSTAINED
                       ? (int)fmin(ceil(SUSTAINED_BATCH_US / timed.microseconds), MOST_CALLS)
                       : (int)fmin(ceil(burst_us / timed.microseconds), sized->most_calls);
    return CB_SUCCESS;
}

cb_status calibrate(track *on, contender who, runner *calibrated) {
    // The first call may load a kernel or grow a pool, and either would wait for a gate.
    *calibrated = (runner){.who = who, .calls = 1, .most_calls = MOST_GATED_CALLS, .ungated = true};
    TRY(resize_batch(on, calibrated));
    calibrated->ungated = false;
    calibrated->is_warm = true;
    TRY(resize_batch(on, calibrated));
    // A lone call's time is mostly overhead if it is short, so measure once more in a batch.
    return calibrated->calls > 1 ? resize_batch(on, calibrated) : CB_SUCCESS;
}

cb_status race(track *on, runner *const *runners, size_t count, size_t rounds) {
    for (size_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            // The first two swap places every round, so each follows the same mix of the others.
            runner *timed = runners[turn < 2 && count > 1 ? turn ^ round % 2 : turn];
            lap result;
            TRY(time_batch(on, timed, &result));
            timed->call_us[round] = result.microseconds;
            timed->sm_mhz[round] = result.sm_mhz;
            timed->rounds = round + 1;
        }
    }
    return CB_SUCCESS;
}

double median_us(const runner *of) {
    return estimate_median(of->call_us, of->rounds).median;
}
