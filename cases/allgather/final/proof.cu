// A driver can report peer access that an IOMMU then swallows. So each pair proves it at start-up.
#include "allgather/final/comm.h"
#include "common/launch.cuh"

#include <ptx/system.cuh>

DEVICE_FUNCTION uint64_t token(int writer, int owner) {
    return scramble(writer * CB_MAX_RANKS + owner);
}

static __global__ void send_kernel(const __grid_constant__ circle ranks) {
    store_relaxed(&ranks.mailboxes[threadIdx.x]->notes[ranks.rank], token(ranks.rank, threadIdx.x));
}

static __global__ void check_kernel(const __grid_constant__ circle ranks) {
    uint64_t unproven = 0;
    for (int peer = 0; peer < ranks.ranks; peer++)
        if (load_relaxed(&ranks.mailboxes[ranks.rank]->notes[peer]) != token(peer, ranks.rank) ||
            load_relaxed(&ranks.mailboxes[peer]->notes[ranks.rank]) != token(ranks.rank, peer))
            unproven |= 1U << peer;
    store_relaxed(&ranks.news->unproven, unproven);
}

cb_status send_proofs(cb_comm *comm) {
    TRY(launch(comm->context, send_kernel, {1, dim3(comm->circle.ranks)}, comm->circle));
    return status_of(cudaStreamSynchronize(comm->context->stream), "writing to the peers");
}

cb_status check_proofs(cb_comm *comm) {
    TRY(launch(comm->context, check_kernel, {1, 1}, comm->circle));
    TRY(status_of(cudaStreamSynchronize(comm->context->stream), "reading from the peers"));
    if (comm->circle.news->unproven == 0)
        return CB_SUCCESS;
    return refuse(CB_UNSUPPORTED,
                  "peer access to rank %d is reported, but writes do not arrive (is an IOMMU on?)",
                  __builtin_ctzll(comm->circle.news->unproven));
}
