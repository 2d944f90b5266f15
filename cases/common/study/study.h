// What a case tells the harness: its keys, buffers, inputs, reference and suites.
// Each case.c fills in one `study`; the harness knows nothing else about the problem.
#pragma once

#include "common/context.h"

BEGIN_C

enum { MAX_KEYS = 28, MAX_OPERANDS = 16, MAX_ARGS_BYTES = 256, SHAPE_TEXT = 256 };

typedef struct shape_key {
    const char *name;
    const char *preset;  // null if the key must be given
    const char *choices; // such as "mk|km"; the value is then an index
    bool is_real;
} shape_key;

// The value of a number whose preset is a word, such as a pitch that is "tight", until the user
// gives another. The case knows what it stands for.
enum { TIGHT = -1 };

// Every case also takes `offset`, which the harness applies to its buffers.
enum { KEY_OFFSET = MAX_KEYS - 1 };

typedef struct shape {
    const struct study *study;
    int64_t value[MAX_KEYS];
    float real[MAX_KEYS];
} shape;

typedef enum operand_role { ROLE_READ, ROLE_WRITTEN, ROLE_UPDATED } operand_role;

typedef struct operand {
    const char *name;
    operand_role role;
    int element_bytes;
    bool is_float;                // IEEE 754 leaves a NaN's payload open, so the check does too
    int64_t rows, columns, pitch; // in elements
    void *data;                   // set by the harness
    int rank;                     // on whose device it lies (team.h)
} operand;

// Data on which every order of evaluation gives the same bits. A correct output must never be all
// ones: that is the poison which shows an element unwritten.
typedef struct exact_input {
    const char *name;
    const char *promise; // if set, only attempts that make this promise must get it right
} exact_input;

enum { TIMING_INPUT = -1 }; // random data, as real as possible

// A shape of a suite, and what the final should reach there on Hopper.
typedef struct target {
    const char *shape, *group;
    const char *measure; // a results column
    double bound;
} target;

// The least that a call must do: touch each element of each operand once, and the arithmetic.
typedef struct cost {
    double flops, bytes_read, bytes_written;
} cost;

typedef cb_status entry_point(cb_context *context, const void *args);

// Every list ends with a null entry.
typedef struct study {
    const char *name, *summary;
    const shape_key *keys;
    // Refuses keys that contradict each other, and spells equal shapes the same way.
    cb_status (*settle)(shape *parsed);
    // Describes the buffers, those that are only read first, and returns their number.
    int (*operands)(const shape *of, operand *operands);
    // Writes the argument struct that attempts, baseline and references all take.
    void (*bind)(const shape *of, const operand *operands, void *args);
    double (*flops)(const shape *of); // on the tensor cores; null if the case only moves data

    const exact_input *inputs; // the first two are the quick check before a timing
    cb_status (*fill)(cb_context *context, const shape *of, const operand *operands, int input,
                      uint64_t seed);
    void (*cpu_reference)(const void *args);
    entry_point *gpu_reference;

    const char *const *checks;      // for every attempt that accepts them
    const char *const *edge_checks; // for the final
    const char *const *quick_suite;
    const target *full_suite;
    // A shape for the sweep, or with `small` one for the tests, which then varies every key.
    void (*random_shape)(uint64_t *state, bool small, char text[SHAPE_TEXT]);

    const char *ladder_shape; // of the quick suite, on which the attempts are compared
    const char *size_label;
    int64_t (*size)(const shape *of); // on the plot of speed against size; 0 to stay off it

    // The rest may be null or false.
    const target *models_suite; // shapes of real models, whose targets are for isolated calls
    const target *mean_targets; // the groups whose geometric mean counts; their `shape` is "mean"
    bool is_judged_isolated;    // in its full suite too
    int (*ranks)(const shape *of); // whose streams the calls are queued on (team.h)
    cost (*cost)(const shape *of); // where the operands' roles would miscount it
    bool (*sweep_shape)(size_t index,
                        char text[SHAPE_TEXT]); // instead of random ones; false after the last
    void (*describe_setting)(const shape *of, int devices, double microseconds,
                             char text[SHAPE_TEXT]); // for the tables
    const target *formats_suite;                     // other types, activations, batches and groups
    int (*tensor_speed)(const shape *of);            // of its type, as a multiple of bf16's
} study;

cost cost_of(const shape *of);
cost cost_of_operands(const shape *of); // whole, whatever the study knows better

// For settle(): refuses a pitch shorter than a row, and spells one that equals it as TIGHT.
cb_status settle_pitch(shape *parsed, int key, int64_t row_length);

static inline int64_t pitch_of(const shape *of, int key, int64_t row_length) {
    return of->value[key] == TIGHT ? row_length : of->value[key];
}

// For random_shape(): a size in [1, largest] whose logarithm is uniform.
int64_t draw_size(uint64_t *state, int64_t largest);

END_C
