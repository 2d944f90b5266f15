#pragma once

static inline uint4 load_past_l1(const uint4 *global) {
    return *global;
}

static inline uint4 load_once(const uint4 *global) {
    model_begin_noncoherent_load();
    return *global;
}

struct alignas(128) model_line {
    uint4 chunks[8];
};

// The line turns to NaNs, so that a later read is wrong every time.
static inline void discard_line(void *global) {
    for (uint4 &chunk : static_cast<model_line *>(global)->chunks)
        chunk = {~0U, ~0U, ~0U, ~0U};
}

static inline void store_streaming(uint4 *global, uint4 value) {
    *global = value;
}

template <typename Vector>
static inline void store_whole(Vector *global, Vector value) {
    *global = value;
}

static inline void prefetch_line(const void * /*global*/) {}
