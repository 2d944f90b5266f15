#include "harness/model/fiber.h"

#include <stdint.h>

#ifdef FAST_FIBERS

// swapcontext() makes a system call to save the signal mask. Six registers are all that is needed.
__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".popsection\n");

void fiber_create(fiber *created, void *stack, size_t stack_bytes, void (*entry)(void)) {
    enum { SAVED_REGISTERS = 6 };
    uintptr_t *top = (uintptr_t *)(((uintptr_t)stack + stack_bytes) / 16 * 16);
    *--top = 0; // where a caller's return address would be
    *--top = (uintptr_t)entry;
    created->stack_pointer = top - SAVED_REGISTERS;
}

#else

void fiber_create(fiber *created, void *stack, size_t stack_bytes, void (*entry)(void)) {
    getcontext(&created->context);
    created->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_bytes};
    makecontext(&created->context, entry, 0);
}

void fiber_switch(fiber *from, fiber *to) {
    swapcontext(&from->context, &to->context);
}

#endif
