#pragma once

#include <ptx/shared.cuh>

static inline void copy_async(void *shared, const void *global, int valid_bytes = 16) {
    model_copy_async(shared, global, valid_bytes);
}

static inline void copy_async_commit() {
    model_commit(COPY_QUEUE);
}

template <int PENDING>
static void copy_async_wait() {
    model_wait(COPY_QUEUE, PENDING);
}
