// Parent:  02_pinned, which takes every byte to the host and back.
// Change:  each rank copies straight from the others' inputs, starting with its neighbour so that
//          they do not all read the same rank at once.
// Verdict: the bytes take the shortest way. But a call is ranks squared copies and twice as many
//          waits, and a small message is nothing else.
#include "allgather/copies.h"

static cb_status peer_copies(cb_context *leader, const gather_args *gather) {
    allow_peers(leader, gather->ranks); // where that fails, the driver goes through the host
    TRY(hold_up_late_rank(leader, gather));
    TRY(meet_by_events(leader, gather->ranks)); // every input is ready
    for (int step = 0; step < gather->ranks; step++) {
        for (int rank = 0; rank < gather->ranks; rank++) {
            const int from = (rank + step) % gather->ranks;
            TRY(copy_for(leader, rank, gather->out[rank] + from * gather->bytes, gather->in[from],
                         gather->bytes));
        }
    }
    return meet_by_events(leader, gather->ranks); // and has been read, so its rank may change it
}

ATTEMPT(peer_copies, .title = "peer copies on the copy engines", .parent = 2,
        .accepts = gather_accepts_plain)
