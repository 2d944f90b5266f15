// Parent:  04_ring, whose steps follow each other, although every GPU has a way to every other.
// Change:  each rank reads all the others' inputs at once. The ranks meet twice, whatever their
//          number.
// Verdict: no chain of steps. But every input is read once for each rank, and a read over a link
//          waits for its answer.
#include "allgather/ladder.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    pull_kernel(const __grid_constant__ rank_view view) {
    const uint64_t call = count_call(view);
    meet(view, READY, call); // every input is ready
    for (int step = 0; step < view.ranks; step++) {
        const int from = (view.rank + step) % view.ranks;
        copy_segment(view, view.in[from], view.rank, from);
    }
    meet(view, DONE, call); // and has been read, so its rank may change it
}

static cb_status pull(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, pull_kernel, *gather, resident_blocks(leader, gather->ranks));
}

ATTEMPT(pull, .title = "pulling from every peer", .parent = 4, .accepts = spins_on_chunks)
