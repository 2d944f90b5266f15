#pragma once

#include <ptx/timer.cuh>

static inline void store_relaxed(uint64_t *word, uint64_t value) {
    model_system_store(word, value, MODEL_RELAXED);
}

static inline uint64_t load_relaxed(const uint64_t *word) {
    return model_system_load(word, MODEL_RELAXED);
}

static inline void store_release(uint64_t *word, uint64_t value) {
    model_system_store(word, value, MODEL_RELEASE);
}

static inline uint64_t load_acquire(const uint64_t *word) {
    return model_system_load(word, MODEL_ACQUIRE);
}

static inline bool may_change(const uint64_t *word, uint64_t seen, uint64_t /*deadline*/) {
    return model_await_change(word, seen);
}

static inline void dawdle(uint64_t nanoseconds) {
    if (nanoseconds > 0)
        model_dawdle();
}
