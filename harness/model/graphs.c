// Graphs, as far as capturing one stream and replaying it.
#include "harness/model/machine.h"

#include <stdlib.h>

struct CUgraph_st {
    work *first;
};

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    (void)mode;
    if (!stream || stream->capture)
        return cudaErrorStreamCaptureUnsupported;
    stream->capture = allocate_or_die(sizeof *stream->capture);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *pCaptureStatus) {
    *pCaptureStatus =
        stream && stream->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
    *pGraph = allocate_or_die(sizeof **pGraph);
    (*pGraph)->first = stream->capture->first;
    free(stream->capture);
    stream->capture = NULL;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags) {
    (void)flags;
    *pGraphExec = (cudaGraphExec_t)graph;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    for (const work *each = ((cudaGraph_t)graphExec)->first; each; each = each->next)
        enqueue(stream, each->grid, each->grid.closure.begin, each->grid.closure.bytes);
    return model.fault;
}
