// Parent:  09_push, which for a small message is two meetings and little else.
// Change:  each four bytes travel with their own flag, in one store, to a slot that the receiver
//          owns and polls. Nothing needs ordering, and no one touches a peer's output.
// Verdict: one trip and no fence, at half the bandwidth.
#include "allgather/ladder.cuh"

// One block a rank, of which a thread has one packet for each peer.
constexpr int MOST_BYTES = THREADS * sizeof(uint32_t);

//     packet:   | 4 bytes of data | the number of the call |
//
// Calls use two sets of slots in turn. A rank can be one call ahead of a peer, but not two: it
// needs that peer's packets to finish.
static __global__ void __launch_bounds__(THREADS, 2)
    packets_kernel(const __grid_constant__ rank_view view) {
    const uint64_t call = count_call(view);
    const int64_t byte = first_item() * sizeof(uint32_t);
    if (byte >= view.bytes)
        return;
    const uint64_t data = *reinterpret_cast<const uint32_t *>(view.in[view.rank] + byte);
    for (int to = 0; to < view.ranks; to++)
        store_relaxed(&flags_of(view, to).packets[call % 2][view.rank][threadIdx.x],
                      data << 32 | (uint32_t)call);
    for (int from = 0; from < view.ranks; from++) {
        const uint64_t packet =
            poll(view, &flags_of(view, view.rank).packets[call % 2][from][threadIdx.x], call,
                 "packets", from, [](const uint64_t *word) { return load_relaxed(word); });
        *reinterpret_cast<uint32_t *>(view.out[view.rank] + from * view.bytes + byte) =
            packet >> 32;
    }
}

static cb_status packets(cb_context *leader, const gather_args *gather) {
    return launch_ranks(leader, packets_kernel, *gather, 1);
}

static cb_status accepts(const shape *of) {
    if (of->value[GATHER_BYTES] == 0 || of->value[GATHER_BYTES] > MOST_BYTES)
        return refuse(CB_UNSUPPORTED, "is for small messages: 16 to %d bytes", MOST_BYTES);
    return spins_on_chunks(of);
}

ATTEMPT(packets, .title = "the flag in the packet", .parent = 9, .accepts = accepts,
        .showcase = "ranks=8 bytes=1024")
