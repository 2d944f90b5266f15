// cp.async: a thread copies 16 bytes from global to shared memory without waiting for them.
#pragma once

#include <ptx/shared.cuh>

// Reads only the first `valid_bytes` and fills the rest with zeros. Both ends are 16-byte aligned.
PTX_WRAPPER void copy_async(void *shared, const void *global, int valid_bytes = 16) {
    SINCE_AMPERE("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(shared)),
                 "l"(global), "r"(valid_bytes)
                 : "memory");
}

// Closes a group: all of this thread's copies since the last commit, even if there are none.
PTX_WRAPPER void copy_async_commit() {
    SINCE_AMPERE("cp.async.commit_group;" ::: "memory");
}

// Waits until at most the newest PENDING groups of this thread are still in flight.
template <int PENDING>
PTX_WRAPPER void copy_async_wait() {
    SINCE_AMPERE("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}
