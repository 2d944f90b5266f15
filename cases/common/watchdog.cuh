// A wait that gives up and says what it waited for, so that a deadlock can be shown safely.
#pragma once

#include "common/launch.cuh"

#include <ptx/mbarrier.cuh>

// Waits on barriers[stage]. Returns false at the deadline, after one lane has written to `log`.
DEVICE_FUNCTION bool watched_wait(mbarrier *barriers, int stage, int parity, const char *name,
                                  hang_log *log) {
    constexpr uint32_t POLLS = 1 << 16;
    if (mbarrier_wait_for(&barriers[stage], parity, POLLS))
        return true;
    const unsigned slot = threadIdx.x % WARP == 0 ? atomicAdd(&log->count, 1U) : ~0U;
    if (slot < COUNT_OF(log->waits)) {
        stuck_wait &wait = log->waits[slot];
        wait = {"", (int)blockIdx.x, (int)threadIdx.x / WARP, stage, parity};
        for (size_t i = 0; name[i] && i + 1 < sizeof wait.barrier; i++)
            wait.barrier[i] = name[i];
    }
    return false;
}
