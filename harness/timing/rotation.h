// Copies of a shape's buffers, used in turn so that no call finds its data in the L2.
#pragma once

#include "harness/check/fixture.h"

enum { MOST_SETS = 256 };

// The operands of one call, end to end. The first member is what a contender is handed.
typedef struct buffer_set {
    call_args args;
    char *begin, *end; // of those on the first device
} buffer_set;

typedef struct rotation {
    char *memory[CB_MAX_RANKS]; // by device
    int ranks;
    buffer_set sets[MOST_SETS];
    int count, next;
    bool stays_in_cache; // even all the sets are less than twice the L2
} rotation;

// Fills every set with the case's timing input. Close it whether or not it opened.
cb_status rotation_open(rotation *opened, cb_context *context, const shape *of, uint64_t seed);
void rotation_close(rotation *closed);

const buffer_set *next_set(rotation *of);
