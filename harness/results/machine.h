// machine.txt: what a folder's rows were measured on, as lines of "name: value".
#pragma once

#include "harness/base/files.h"

typedef struct fact {
    char name[32], value[224];
} fact;

// It holds no pointers, so that a worker process can send it.
typedef struct machine {
    fact facts[40];
    size_t count;
} machine;

PRINTF_LIKE(3, 4) void set_fact(machine *of, const char *name, const char *format, ...);
const char *fact_of(const machine *of, const char *name); // "" if it is not known
double size_in_fact(const machine *of, const char *name); // the number that it starts with, or 0

// The next of a's facts, from *index on, that b also has, but with another value. Null at the end.
const fact *next_difference(const machine *a, const machine *b, size_t *index);

bool read_machine(const char *folder, machine *read, failure *why);
bool write_machine(const char *folder, const machine *written, failure *why);

// Whether the rows were taken under --as-arch.
bool is_imitation(const machine *of);

// The name of its folder: h100, rtx-4090.
path short_name_of(const machine *of);
