// Parent:  none.
// Change:  the definition. Every rank's bytes go to an ordinary array on the host, and the whole
//          array goes to every rank.
// Verdict: exact on any machine. The driver copies pageable memory through a pinned buffer of its
//          own, on the calling thread, so nothing overlaps and the host is the bottleneck.
#include "allgather/copies.h"

#include <stdlib.h>

static cb_status through(cb_context *leader, const gather_args &gather, char *host) {
    TRY(hold_up_late_rank(leader, &gather));
    for (int rank = 0; rank < gather.ranks; rank++) // each returns once its bytes are on the host
        TRY(copy_for(leader, rank, host + rank * gather.bytes, gather.in[rank], gather.bytes));
    for (int rank = 0; rank < gather.ranks; rank++) // and each of these once it has read them
        TRY(copy_for(leader, rank, gather.out[rank], host, gather.ranks * gather.bytes));
    return CB_SUCCESS;
}

static cb_status pageable(cb_context *leader, const gather_args *gather) {
    static char *host;
    static int64_t capacity = -1;
    if (capacity < gather->ranks * gather->bytes) {
        free(host);
        host = static_cast<char *>(malloc(gather->ranks * gather->bytes + 1));
        capacity = host ? gather->ranks * gather->bytes : -1;
    }
    return host ? through(leader, *gather, host) : refuse(CB_OUT_OF_MEMORY, "out of host memory");
}

ATTEMPT(pageable, .title = "through pageable host memory", .accepts = gather_accepts_plain)
