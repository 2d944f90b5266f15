// What `casebook tune` measures: the times of many plans at each of its shapes.
#pragma once

#include "common/study/tunable.h"
#include "harness/base/files.h"
#include "harness/check/fixture.h"

enum { MOST_TIMED_PLANS = 96 };

typedef struct timed_plan {
    matmul_plan plan;
    double microseconds;
} timed_plan;

// It owns no memory, so that a worker process can send it.
typedef struct tuning_shape {
    const tunable *of;
    char keys[SHAPE_TEXT];
    bool is_held_out; // of the fit, to judge it by
    call_args args;   // whose pointers tell only how the buffers are aligned
    cb_context card;  // only its architecture, sizes and limits count
    product_size size;
    timed_plan plans[MOST_TIMED_PLANS];
    int count;
} tuning_shape;

typedef struct tuning_data {
    tuning_shape *shapes;
    size_t count;
} tuning_data;

// Works out the rest from `of` and `keys`, bar the plans.
bool describe_shape(const cb_context *card, tuning_shape *at, failure *why);

// Those of one case.
void print_samples(FILE *to, const tuning_data *printed, const tunable *of);

path samples_file(const char *folder, const tunable *of);

// Adds one case's samples to `read`, which starts as zeros. Their card is that of machine.txt. Free
// `shapes` whether or not this succeeds.
bool read_samples(const char *folder, const tunable *of, tuning_data *read, failure *why);
