// Cooperative threads. A switch happens at every barrier of every CUDA thread, so its cost matters.
#pragma once

#include <stddef.h>

#if defined(__x86_64__) && !defined(PORTABLE_FIBERS)
#define FAST_FIBERS
typedef struct fiber {
    void *stack_pointer;
} fiber;
#else
#include <ucontext.h>
typedef struct fiber {
    ucontext_t context;
} fiber;
#endif

// `entry` must never return.
void fiber_create(fiber *created, void *stack, size_t stack_bytes, void (*entry)(void));
void fiber_switch(fiber *from, fiber *to);
