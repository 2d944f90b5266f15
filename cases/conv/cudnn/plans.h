// cuDNN's backend API, loaded at run time so that everything else works without it.
#pragma once

#include "conv/case.h"

BEGIN_C

typedef struct cudnn_plans cudnn_plans;

// Every distinct plan that heuristics A, B and fallback offer for this convolution and its
// epilogue. Free *plans whether or not this succeeds.
cb_status find_cudnn_plans(cb_context *context, const cb_conv2d_args *conv, cudnn_plans **plans,
                           int *count);
cb_status run_cudnn_plan(const cudnn_plans *plans, int index, const cb_conv2d_args *conv);
void describe_cudnn_plan(const cudnn_plans *plans, int index, char *text, size_t size);
void free_cudnn_plans(cudnn_plans *plans);

void version_of_cudnn(char *text, size_t size);

END_C
