// Getting hold of a card, with an error that says what to do when there is none.
#pragma once

#include "common/context.h"
#include "harness/base/failure.h"

typedef struct device_choice {
    int64_t index;
    int64_t as_arch; // 0 for the card's own
} device_choice;

// A context on a stream of its own, for the rest of the process.
bool open_device(device_choice choice, cb_context **context, failure *why);

// False after a fault, which no later call in this process survives.
bool device_is_usable(const cb_context *context);
