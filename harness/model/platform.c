#include "harness/platform.h"

#include "harness/model/model.h"

bool platform_is_model(void) {
    return true;
}

void platform_set_schedule(uint64_t seed, bool late) {
    model_set_schedule(seed, late);
}

void platform_restrict(const void *begin, size_t bytes) {
    model_restrict(begin, bytes);
}

void platform_set_profiling(bool on) {
    (void)on;
}
