#pragma once

// Time passes only by being read, so a loop with a deadline ends, and nothing can be timed.
static inline uint64_t global_nanoseconds() {
    static uint64_t now;
    return now += 1000;
}

static inline uint64_t sm_cycles() {
    return global_nanoseconds();
}

static inline unsigned sm_number() {
    return 0;
}
