// Parent:  04_ring, which has to count its calls.
// Change:  a flag is just set, and whoever sees it clears it.
// Verdict: hangs when a rank runs ahead. Its left neighbour sets the flag for two steps before the
//          slow rank has cleared it once, and the second is lost. The waits give up and report.
#include "allgather/ladder.cuh"

DEVICE_FUNCTION void hear_and_clear(const rank_view &view, int peer, milestone which) {
    hear(view, peer, which, 1);
    if (threadIdx.x == 0)
        store_relaxed(&flags_of(view, view.rank).reached[which][peer], 0);
}

static __global__ void __launch_bounds__(THREADS, 2)
    reset_flags_kernel(const __grid_constant__ rank_view view) {
    const int left = (view.rank + view.ranks - 1) % view.ranks,
              right = (view.rank + 1) % view.ranks;
    copy_segment(view, view.in[view.rank], view.rank, view.rank);
    tell(view, left, READY, 1); // my output may be written
    hear_and_clear(view, right, READY);
    if (view.rank == view.late)
        dawdle(LATENESS_NS); // as a busy SM might

    for (int step = 0; step < view.ranks - 1; step++) {
        const int from = (view.rank + view.ranks - step) % view.ranks;
        copy_segment(view, view.out[view.rank] + from * view.bytes, right, from);
        tell(view, right, DONE, 1);
        hear_and_clear(view, left, DONE);
    }
}

static cb_status reset_flags(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, reset_flags_kernel, *gather, 1);
}

ATTEMPT(reset_flags, .title = "flags that are reset", .parent = 4, .accepts = spins_on_chunks,
        .expect = HANGS, .witness = {"ranks=3 bytes=4096 late=1", ON_MODEL | ON_GPU})
