// The final as the harness calls it: one thread that drives every rank.
#include "allgather/case.h"

static cb_status comms_for(cb_context *leader, int ranks, cb_comm ***found) {
    enum { TIMEOUT_MS = 5000 };
    static cb_comm *comms[CB_MAX_RANKS + 1][CB_MAX_RANKS];
    *found = comms[ranks];
    if (comms[ranks][0])
        return CB_SUCCESS;
    cb_context *contexts[CB_MAX_RANKS] = {NULL};
    for (int rank = 0; rank < ranks; rank++)
        TRY(enter_rank(leader, rank, &contexts[rank]));
    return cb_comm_create_all(
        comms[ranks], contexts,
        &(cb_comm_args){sizeof(cb_comm_args), .ranks = ranks, .timeout_ms = TIMEOUT_MS});
}

// Within one process, registering is only a note on the host.
cb_status gather_with_library(cb_context *leader, const gather_args *gather) {
    const bool registers = gather->registers && gather->bytes > 0;
    cb_comm **comms = NULL;
    TRY(comms_for(leader, gather->ranks, &comms));
    TRY(hold_up_late_rank(leader, gather));
    for (int rank = 0; rank < gather->ranks; rank++) {
        if (registers)
            TRY(cb_comm_register(comms[rank], gather->out[rank], gather->ranks * gather->bytes));
        TRY(cb_allgather(comms[rank], &(cb_allgather_args){sizeof(cb_allgather_args), gather->bytes,
                                                           gather->in[rank], gather->out[rank]}));
        if (registers)
            TRY(cb_comm_unregister(comms[rank], gather->out[rank]));
    }
    return CB_SUCCESS;
}
