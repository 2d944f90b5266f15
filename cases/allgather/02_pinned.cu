// Parent:  01_pageable, whose copies the host makes, one after another.
// Change:  the array is pinned, so the copy engines reach it themselves. A segment goes up again as
//          soon as its event says that it has come down, while the next is still on its way.
// Verdict: as fast as the link to the host, which every byte still crosses once for each rank.
#include "allgather/copies.h"

static cb_status through(cb_context *leader, const gather_args &gather, char *host) {
    TRY(hold_up_late_rank(leader, &gather));
    for (int rank = 0; rank < gather.ranks; rank++) {
        TRY(copy_for(leader, rank, host + rank * gather.bytes, gather.in[rank], gather.bytes));
        TRY(signal_from(leader, rank));
    }
    for (int from = 0; from < gather.ranks; from++) {
        for (int rank = 0; rank < gather.ranks; rank++) {
            TRY(await_rank(leader, rank, from));
            TRY(copy_for(leader, rank, gather.out[rank] + from * gather.bytes,
                         host + from * gather.bytes, gather.bytes));
        }
    }
    // The array has been read before the next call writes it.
    return meet_by_events(leader, gather.ranks);
}

static cb_status pinned(cb_context *leader, const gather_args *gather) {
    static void *host;
    static int64_t capacity = -1;
    if (capacity < gather->ranks * gather->bytes) {
        TRY_CUDA(cudaFreeHost(host));
        host = nullptr, capacity = -1;
        TRY_CUDA(cudaHostAlloc(&host, gather->ranks * gather->bytes + 1, cudaHostAllocPortable));
        capacity = gather->ranks * gather->bytes;
    }
    return through(leader, *gather, static_cast<char *>(host));
}

ATTEMPT(pinned, .title = "through pinned memory, overlapped", .parent = 1,
        .accepts = gather_accepts_plain)
