// The one way in which the final's ranks wait for each other. In a meeting each sends every other a
// header, and waits for all of theirs:
//
//     header:   | bytes a rank | my output, in your address space; 0 if you may not write it |
//
// So every call finds out if a rank is missing, or disagrees on the size.
#pragma once

#include "allgather/final/comm.h"
#include "common/launch.cuh"

#include <ptx/system.cuh>

struct gather_job : circle {
    int64_t bytes;
    const char *in;
    char *out;
    char *out_as_seen_by[CB_MAX_RANKS];
};

struct header {
    uint64_t bytes;
    char *out;
};

struct meeting_room { // in shared memory
    union {
        header headers[CB_MAX_RANKS];
        uint32_t words[CB_MAX_RANKS][HEADER_PACKETS];
    };
    bool has_failed;
};

DEVICE_FUNCTION channel_box &box_of(const circle &ranks, int rank) {
    return ranks.mailboxes[rank]->channels[blockIdx.x];
}

DEVICE_FUNCTION packet packet_of(uint32_t data, uint64_t step) {
    return (uint64_t)data << 32 | (uint32_t)step;
}

DEVICE_FUNCTION uint64_t known_failure(const circle &ranks) {
    return load_relaxed(&ranks.mailboxes[ranks.rank]->failure);
}

// Tells the host, and every peer: one that comes late must not write to outputs that were given up.
DEVICE_FUNCTION void give_up(const circle &ranks, failure_kind kind, int culprit) {
    const uint64_t earlier = known_failure(ranks),
                   failure = earlier ? earlier : failure_word(kind, culprit, ranks.rank);
    for (int peer = 0; peer < ranks.ranks && !earlier; peer++)
        store_relaxed(&ranks.mailboxes[peer]->failure, failure);
    store_relaxed(&ranks.news->failure, failure);
}

// Polls until *seen belongs to the step. Returns false if it has given up.
DEVICE_FUNCTION bool await_packet(const circle &ranks, const packet *slot, int peer, uint64_t step,
                                  bool acquires, packet *seen) {
    constexpr unsigned POLLS_A_LOOK = 64; // at whether another rank has given up
    const uint64_t deadline = global_nanoseconds() + ranks.patience_ns;
    for (unsigned polls = 1;; polls++) {
        *seen = acquires ? load_acquire(slot) : load_relaxed(slot);
        if ((uint32_t)*seen == (uint32_t)step)
            return true;
        if (!may_change(slot, *seen, deadline) ||
            (polls % POLLS_A_LOOK == 0 && known_failure(ranks))) {
            give_up(ranks, RANK_IS_LATE, peer);
            return false;
        }
    }
}

// A packet carries only 32 bits of its step, so one that lay untouched for 2^32 steps would pass
// for new. Twice in every 2^31 steps the idle half is therefore stamped with the step before.
DEVICE_FUNCTION bool restamp_if_due(const circle &ranks, uint64_t step) {
    if (step % (1U << 31) >= 2 || step < 2 || blockIdx.x >= PACKET_CHANNELS)
        return false;
    auto &idle = ranks.mailboxes[ranks.rank]->packets[blockIdx.x][(step + 1) % 2];
#pragma unroll 1
    for (int i = 0; i < ranks.ranks * PACKET_ROUNDS; i++)
        idle[i / PACKET_ROUNDS][i % PACKET_ROUNDS * CHANNEL_THREADS + threadIdx.x] =
            packet_of(0, step - 1);
    return true;
}

// The first half of a meeting. It is the last warp's work, and the others go straight on.
DEVICE_FUNCTION void trade_headers(const gather_job &job, meeting_room &room, uint64_t step,
                                   bool orders, bool had_failed) {
    const int peer = (CHANNEL_THREADS - 1 - threadIdx.x) / HEADER_PACKETS,
              word = threadIdx.x % HEADER_PACKETS;
    orders |= restamp_if_due(job, step);
    __syncthreads(); // a release then covers what the whole block did
    if (peer < job.ranks && had_failed) {
        give_up(job, RANK_IS_LATE, job.rank);
        room.has_failed = true;
    } else if (peer < job.ranks) {
        const uint64_t field = word < 2 ? job.bytes : (uint64_t)job.out_as_seen_by[peer];
        const packet sent = packet_of(field >> word % 2 * 32, step);
        packet *theirs = &box_of(job, peer).headers[step % 2][job.rank][word], seen = 0;
        if (orders)
            store_release(theirs, sent);
        else
            store_relaxed(theirs, sent);
        const bool came = await_packet(job, &box_of(job, job.rank).headers[step % 2][peer][word],
                                       peer, step, orders, &seen);
        const bool differs = came && word < 2 && seen != sent;
        if (differs)
            give_up(job, SIZES_DIFFER, peer);
        if (differs || !came)
            room.has_failed = true;
        room.words[peer][word] = seen >> 32;
    }
    if (threadIdx.x == 0)
        box_of(job, job.rank).steps = step;
}

DEVICE_FUNCTION bool end_meeting(const meeting_room &room) {
    __syncthreads(); // passes the acquires and the headers on to the whole block
    return !room.has_failed;
}

// If `orders`, everything that a rank's block did before the meeting comes before everything that
// any does after it. Returns false, to the whole block, if the communicator has failed.
DEVICE_FUNCTION bool meet(const gather_job &job, meeting_room &room, uint64_t step, bool orders,
                          bool had_failed = false) {
    trade_headers(job, room, step, orders, had_failed);
    return end_meeting(room);
}
