#include "allgather/copies.h"

static cudaEvent_t signals[CB_MAX_RANKS];

cb_status copy_for(cb_context *leader, int rank, void *to, const void *from, size_t bytes) {
    cb_context *context = NULL;
    TRY(enter_rank(leader, rank, &context));
    return to == from
               ? CB_SUCCESS
               : status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context->stream),
                           "copying");
}

cb_status signal_from(cb_context *leader, int rank) {
    cb_context *context = NULL;
    TRY(enter_rank(leader, rank, &context));
    if (!signals[rank])
        TRY_CUDA(cudaEventCreateWithFlags(&signals[rank], cudaEventDisableTiming));
    return status_of(cudaEventRecord(signals[rank], context->stream), "recording an event");
}

cb_status await_rank(cb_context *leader, int rank, int other) {
    cb_context *context = NULL;
    TRY(enter_rank(leader, rank, &context));
    return rank == other ? CB_SUCCESS
                         : status_of(cudaStreamWaitEvent(context->stream, signals[other], 0),
                                     "waiting for an event");
}

cb_status meet_by_events(cb_context *leader, int ranks) {
    for (int rank = 0; rank < ranks; rank++)
        TRY(signal_from(leader, rank));
    for (int pair = 0; pair < ranks * ranks; pair++)
        TRY(await_rank(leader, pair / ranks, pair % ranks));
    return CB_SUCCESS;
}

cb_status allow_peers(cb_context *leader, int ranks) {
    static int allowed;
    for (int pair = 0; pair < ranks * ranks && allowed < ranks; pair++) {
        cb_context *own = NULL, *peer = NULL;
        TRY(enter_rank(leader, pair % ranks, &peer));
        TRY(enter_rank(leader, pair / ranks, &own));
        TRY(allow_access(own->device, peer->device));
    }
    allowed = (int)greater(allowed, ranks);
    return CB_SUCCESS;
}
