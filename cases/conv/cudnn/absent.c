// Built instead of graph.c and plans.c when the compiler cannot find cuDNN's headers.
#include "conv/cudnn/plans.h"

#include <stdio.h>

static cb_status absent(void) {
    return refuse(CB_UNSUPPORTED,
                  "built without cuDNN 9; install it, or give make CUDNN_INCLUDE=FOLDER");
}

cb_status find_cudnn_plans(cb_context *context, const cb_conv2d_args *conv, cudnn_plans **plans,
                           int *count) {
    (void)context, (void)conv, (void)plans, (void)count;
    return absent();
}

cb_status run_cudnn_plan(const cudnn_plans *plans, int index, const cb_conv2d_args *conv) {
    (void)plans, (void)index, (void)conv;
    return absent();
}

void describe_cudnn_plan(const cudnn_plans *plans, int index, char *text, size_t size) {
    (void)plans, (void)index;
    version_of_cudnn(text, size);
}

void free_cudnn_plans(cudnn_plans *plans) {
    (void)plans;
}

void version_of_cudnn(char *text, size_t size) {
    snprintf(text, size, "absent");
}
