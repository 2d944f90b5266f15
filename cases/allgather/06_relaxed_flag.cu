// Parent:  04_ring, whose every step waits for its stores to land before it raises the flag.
// Change:  the flag is a plain store, as if the barrier before it had ordered the block's stores.
// Verdict: races. A barrier orders them for the block, and for no one else: the flag can overtake
//          the data on its way to the peer. One GPU hides that; the CPU model does not.
#include "allgather/ladder.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    relaxed_flag_kernel(const __grid_constant__ rank_view view) {
    const int left = (view.rank + view.ranks - 1) % view.ranks,
              right = (view.rank + 1) % view.ranks;
    const uint64_t call = count_call(view);
    copy_segment(view, view.in[view.rank], view.rank, view.rank);
    tell(view, left, READY, call); // my output may be written
    hear(view, right, READY, call);

    for (int step = 0; step < view.ranks - 1; step++) {
        const int from = (view.rank + view.ranks - step) % view.ranks;
        copy_segment(view, view.out[view.rank] + from * view.bytes, right, from);
        __syncthreads(); // every thread has issued its stores
        if (threadIdx.x == 0)
            store_relaxed(&flags_of(view, right).reached[DONE][view.rank],
                          call * view.ranks + step);
        hear(view, left, DONE, call * view.ranks + step);
    }
}

static cb_status relaxed_flag(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, relaxed_flag_kernel, *gather,
                        resident_blocks(leader, gather->ranks));
}

ATTEMPT(relaxed_flag, .title = "a flag without a release", .parent = 4, .accepts = spins_on_chunks,
        .expect = RACES, .witness = {"ranks=3 bytes=4096", ON_MODEL})
