// A stopwatch that reads the toy case's scripted clock. TOY_SCALE multiplies every time. The SM
// clock is TOY_MHZ, or what the fake NVML has locked if that is lower, as under a power cap.
// It dips by 5% in one lap of every TOY_DIP_EVERY, and is TOY_VENDOR_MHZ while the vendor runs.
// A gate holds back at most TOY_QUEUE_US of calls.
#include "harness/timing/stopwatch.h"

#include "harness/base/files.h"
#include "tests/toy/toy.h"

#include <math.h>
#include <stdlib.h>

struct stopwatch {
    cb_context *context;
    double started, separated;
};

const bool HAS_STOPWATCH = true;

static double setting(const char *name, double preset) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : preset;
}

static double sm_mhz(void) {
    char *locked = NULL;
    failure ignored;
    double mhz = setting("TOY_MHZ", 1500);
    if (exists("card-is-locked") && read_text("card-is-locked", &locked, &ignored))
        mhz = fmin(mhz, strtod(locked, NULL));
    free(locked);
    static int laps;
    if (++laps % (int)setting("TOY_DIP_EVERY", INT32_MAX) == 0)
        return 0.95 * mhz;
    return toy_vendor_ran ? setting("TOY_VENDOR_MHZ", mhz) : mhz;
}

cb_status stopwatch_open(cb_context *context, stopwatch **opened) {
    static stopwatch watch;
    watch.context = context;
    *opened = &watch;
    return CB_SUCCESS;
}

double stopwatch_step_us(const stopwatch *watch) {
    (void)watch;
    return 0.032;
}

cb_status stopwatch_start(stopwatch *watch, bool gated) {
    (void)gated;
    toy_vendor_ran = false;
    watch->started = toy_clock_us;
    return CB_SUCCESS;
}

cb_status stopwatch_stop(stopwatch *watch, lap *timed) {
    const double took = toy_clock_us - watch->started;
    *timed =
        (lap){took * setting("TOY_SCALE", 1), sm_mhz(), took <= setting("TOY_QUEUE_US", INFINITY)};
    return status_of(cudaStreamSynchronize(watch->context->stream), "timing");
}

// A graph costs something to launch, which an isolated time must not include.
cb_status stopwatch_capture(stopwatch *watch) {
    watch->started = toy_clock_us - 5;
    watch->separated = toy_clock_us;
    return CB_SUCCESS;
}

cb_status stopwatch_replay(stopwatch *watch, lap *timed) {
    return stopwatch_stop(watch, timed);
}

// A call that stands before it takes TOY_COLD_US longer than one that runs back to back.
cb_status stopwatch_separate(stopwatch *watch) {
    toy_clock_us += 2 + (toy_clock_us > watch->separated ? setting("TOY_COLD_US", 0) : 0);
    watch->separated = toy_clock_us;
    return CB_SUCCESS;
}

cb_status limit_move(cb_context *context, const void *from, size_t read, void *to, size_t written) {
    (void)context, (void)from, (void)read, (void)to, (void)written;
    toy_clock_us += 130;
    return CB_SUCCESS;
}

cb_status limit_memcpy(cb_context *context, const void *from, void *to, size_t bytes) {
    (void)context, (void)from, (void)to, (void)bytes;
    toy_clock_us += 120;
    return CB_SUCCESS;
}

cb_status limit_multiply(cb_context *context, double *flops) {
    (void)context, (void)flops;
    return refuse(CB_UNSUPPORTED, "the toy case does no arithmetic");
}
