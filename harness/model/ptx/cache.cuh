#pragma once

static inline uint4 load_once(const uint4 *global) {
    return *global;
}

static inline void store_streaming(uint4 *global, uint4 value) {
    *global = value;
}
