#include "harness/platform.h"

bool platform_is_model(void) {
    return false;
}

void platform_set_schedule(uint64_t seed, bool late) {
    (void)seed, (void)late;
}

void platform_restrict(const void *begin, size_t bytes) {
    (void)begin, (void)bytes;
}
