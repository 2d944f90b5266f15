// Parent:  08_no_handshake, which writes to outputs that are not yet its to write.
// Change:  the ranks first meet, and so hand their outputs over.
// Verdict: exact, and the fewest bytes: each input is read once and each output written once. A
//          small message still pays for two meetings, each with its fence.
#include "allgather/ladder.cuh"

static __global__ void __launch_bounds__(THREADS, 2)
    push_kernel(const __grid_constant__ rank_view view) {
    const uint64_t call = count_call(view);
    meet(view, READY, call); // every output may be written
    for_each_chunk(view, view.in[view.rank], [&](int64_t byte, uint4 chunk) {
        for (int to = 0; to < view.ranks; to++)
            chunk_in(view, to, view.rank, byte) = chunk;
    });
    meet(view, DONE, call); // every segment has arrived
}

static cb_status push(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, push_kernel, *gather, resident_blocks(leader, gather->ranks));
}

ATTEMPT(push, .title = "pushing to every peer", .parent = 8, .accepts = spins_on_chunks)
