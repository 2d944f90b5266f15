// Parent:  07_pull, which reads every input once for each rank.
// Change:  each rank reads its own input once, and stores it to every output. Its own input is
//          ready, so it starts at once.
// Verdict: wrong. A peer that has not made the call yet still owns its output, and may be using it.
#include "allgather/ladder.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    no_handshake_kernel(const __grid_constant__ rank_view view) {
    const uint64_t call = count_call(view);
    for_each_chunk(view, view.in[view.rank], [&](int64_t byte, uint4 chunk) {
        for (int to = 0; to < view.ranks; to++)
            chunk_in(view, to, view.rank, byte) = chunk;
    });
    meet(view, DONE, call); // every segment has arrived
}

static cb_status no_handshake(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, no_handshake_kernel, *gather,
                        resident_blocks(leader, gather->ranks));
}

ATTEMPT(no_handshake, .title = "pushing, with no handshake", .parent = 7,
        .accepts = spins_on_chunks, .expect = WRONG,
        .witness = {"ranks=2 bytes=4096 late=1", ON_MODEL | ON_GPU})
