#include "allgather/final/nccl.h"
#include "common/launch.cuh"

#include <ptx/system.cuh>

static __global__ void mark_kernel(const __grid_constant__ circle ranks, call_mark mark,
                                   uint64_t bytes) {
    uint64_t *sizes = ranks.mailboxes[ranks.rank]->notes;
    uint64_t *count = mark == CALL_BEGINS ? &ranks.news->begun : &ranks.news->ended;
    if (mark == CALL_BEGINS)
        sizes[ranks.rank] = bytes;
    if (mark != SIZES_ARE_IN)
        store_relaxed(count, load_relaxed(count) + 1);
    for (int peer = 0; peer < ranks.ranks && mark == SIZES_ARE_IN; peer++)
        if (sizes[peer] != bytes && !load_relaxed(&ranks.news->failure))
            store_relaxed(&ranks.news->failure, failure_word(SIZES_DIFFER, peer, ranks.rank));
}

cb_status mark_call(cb_comm *comm, call_mark mark, int64_t bytes) {
    return launch(comm->context, mark_kernel, {1, 1}, comm->circle, mark, bytes);
}
