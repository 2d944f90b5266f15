// cuDNN at its best: every plan that its heuristics offer on NHWC, with the same fusion.
#include "conv/cudnn/plans.h"

static cb_status open_plans(cb_context *context, const void *args, void **state, int *candidates) {
    return find_cudnn_plans(context, static_cast<const cb_conv2d_args *>(args),
                            reinterpret_cast<cudnn_plans **>(state), candidates);
}

static cb_status run_plan(cb_context * /*context*/, void *state, int candidate, const void *args) {
    return run_cudnn_plan(static_cast<cudnn_plans *>(state), candidate,
                          static_cast<const cb_conv2d_args *>(args));
}

static void describe_plan(const void *state, int candidate, char *text, size_t size) {
    describe_cudnn_plan(static_cast<const cudnn_plans *>(state), candidate, text, size);
}

static void close_plans(void *state) {
    free_cudnn_plans(static_cast<cudnn_plans *>(state));
}

static const baseline cudnn_baseline = {__FILE__, "cuDNN",       version_of_cudnn, open_plans,
                                        run_plan, describe_plan, close_plans};
REGISTER(BASELINE_RECORD, cudnn_baseline)
