#pragma once

static inline unsigned increment_release(unsigned *counter) {
    return model_atomic(counter, MODEL_RELEASE, [](unsigned before) { return before + 1; });
}

static inline unsigned increment_acquire_release(unsigned *counter) {
    return model_atomic(counter, MODEL_ACQUIRE | MODEL_RELEASE,
                        [](unsigned before) { return before + 1; });
}
