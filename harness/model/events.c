// Events, which order one stream after another.
#include "harness/model/machine.h"

// Each record has a mark of its own, so that a wait means the latest record at the time of its
// call.
struct CUevent_st {
    mark *latest;
};

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    (void)flags;
    *event = allocate_or_die(sizeof **event);
    return cudaSuccess;
}

static void nothing(const void *closure) {
    (void)closure;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    event->latest = allocate_or_die(sizeof *event->latest);
    enqueue(stream, (grid){.body = nothing, .reaches = event->latest}, "", 0);
    return model.fault;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    (void)flags;
    enqueue(stream, (grid){.body = nothing, .awaits = event->latest}, "", 0);
    return model.fault;
}
