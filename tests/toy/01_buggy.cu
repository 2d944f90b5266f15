// Its record says that it is exact, and it is until the key `bug` plants something.
#include "common/launch.cuh"
#include "tests/toy/toy.h"

#include <signal.h>

static __global__ void misaligned_kernel(const char *bytes, float *out) {
    *out = *reinterpret_cast<const float *>(bytes + 1);
}

// With a memset, because the model would stop a kernel at the guard before the checker saw it.
static cb_status scribble(cb_context *context, const float *at, int byte, size_t bytes) {
    TRY_CUDA(cudaMemsetAsync(const_cast<float *>(at), byte, bytes, context->stream));
    return CB_SUCCESS;
}

static cb_status buggy(cb_context *context, const toy_args *toy) {
    TRY(toy_copy(context, toy, 400));
    const float *victim = toy->out + toy->pitch + 2;
    switch (toy->bug) {
    case WRONG_BIT: // a small integer's lowest byte is 0
        return scribble(context, victim, 1, 1);
    case PLANTED_NAN:
        TRY(scribble(context, victim, 0x7f, 4));
        return scribble(context, victim, 0xff, 3);
    case UNWRITTEN:
        return scribble(context, victim, 0xff, 4);
    case OVERRUN:
        return scribble(context, toy->out + (toy->rows - 1) * toy->pitch + toy->columns, 0, 4);
    case UNDERRUN:
        return scribble(context, toy->out - 1, 0, 4);
    case IN_PADDING:
        return scribble(context, toy->out + toy->columns, 0, 4);
    case IN_INPUT:
        return scribble(context, toy->in, 1, 1);
    case BAD_LAUNCH:
    case FAULT:
        return launch(context, misaligned_kernel, {1, toy->bug == FAULT ? 1U : 2048U}, toy->in,
                      toy->out);
    case CRASH:
        raise(SIGKILL);
        return CB_SUCCESS;
    default:
        return CB_SUCCESS;
    }
}

ATTEMPT(buggy, .title = "bugs on request")
