// Parent:  03_peer_copies, where the host and the driver arrange every copy and every wait.
// Change:  one kernel a rank does both. Segments go round a ring, and each step raises a flag in
//          the receiver's memory. A flag only ever rises, so it cannot be missed.
// Verdict: one launch a rank. But the steps follow each other, and each segment is read back from
//          memory at every rank that it passes.
#include "allgather/ladder.cuh"

//     step 0:   rank r passes segment r to its right        0 --> 1 --> 2
//     step s:   and then the one that it has just got       ^           |
//                                                           +-----------+
static __global__ void __launch_bounds__(THREADS, 2)
    ring_kernel(const __grid_constant__ rank_view view) {
    const int left = (view.rank + view.ranks - 1) % view.ranks,
              right = (view.rank + 1) % view.ranks;
    const uint64_t call = count_call(view);
    copy_segment(view, view.in[view.rank], view.rank, view.rank);
    tell(view, left, READY, call); // my output may be written
    hear(view, right, READY, call);

    for (int step = 0; step < view.ranks - 1; step++) {
        const int from = (view.rank + view.ranks - step) % view.ranks;
        copy_segment(view, view.out[view.rank] + from * view.bytes, right, from);
        tell(view, right, DONE, call * view.ranks + step);
        hear(view, left, DONE, call * view.ranks + step);
    }
}

static cb_status ring(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, ring_kernel, *gather, resident_blocks(leader, gather->ranks));
}

ATTEMPT(ring, .title = "a ring in one kernel", .parent = 3, .accepts = spins_on_chunks)
