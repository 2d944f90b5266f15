// The model's device memory and pinned host memory, as memory.c hands it out and access.c checks
// it.
#pragma once

#include "harness/model/machine.h"

enum { ON_HOST = -1 };

typedef struct allocation {
    struct allocation *next;
    range whole, reachable;
    int device;
    write_record **writes; // a list a word, if it is from a pool; races.c then watches it
    byte_history *history;
} allocation;

extern allocation *allocations;
