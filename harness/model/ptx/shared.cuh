#pragma once

template <typename Layout>
static Layout &dynamic_shared() {
    return *static_cast<Layout *>(model_dynamic_shared());
}

static inline uint32_t shared_address(const void *pointer) {
    return model_shared_address(pointer);
}

static inline void sync_threads_on(int barrier, int threads) {
    model_sync_block(barrier, threads);
}

static inline void arrive_on(int barrier, int threads) {
    model_arrive_in_block(barrier, threads);
}

static inline void sync_roles_on(int barrier, int threads) {
    sync_threads_on(barrier, threads);
}
