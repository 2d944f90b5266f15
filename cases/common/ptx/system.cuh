// Words through which GPUs, or a GPU and the host, talk while their kernels run.
//
// Every access here has system scope. With .gpu instead, all would be well between ranks that share
// a card, so only reading the PTX can check it: harness/scripts/inspect-scopes.sh does.
#pragma once

#include <ptx/timer.cuh>

// Eight bytes arrive whole or not at all. Nothing else is ordered.
PTX_WRAPPER void store_relaxed(uint64_t *word, uint64_t value) {
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

PTX_WRAPPER uint64_t load_relaxed(const uint64_t *word) {
    uint64_t value = 0;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

// Whoever acquires the value also sees what this thread did before, and what its block did before
// their last barrier.
PTX_WRAPPER void store_release(uint64_t *word, uint64_t value) {
    asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

PTX_WRAPPER uint64_t load_acquire(const uint64_t *word) {
    uint64_t value = 0;
    asm volatile("ld.acquire.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

// Between two polls of a word whose lower half is awaited: whether it is worth looking again. The
// deadline is in global_nanoseconds(). The CPU model sleeps here until that half is no longer
// `seen`'s.
PTX_WRAPPER bool may_change(const uint64_t * /*word*/, uint64_t /*seen*/, uint64_t deadline) {
    return global_nanoseconds() < deadline;
}

// To force a race. On the model it lasts until nothing else can happen.
PTX_WRAPPER void dawdle(uint64_t nanoseconds) {
    const uint64_t end = global_nanoseconds() + nanoseconds;
    while (global_nanoseconds() < end) {
    }
}
