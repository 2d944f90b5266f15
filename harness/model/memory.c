// Device memory, and the check on every access that a kernel makes.
//
// Kernels are compiled with -fsanitize=thread,alignment, which makes the compiler call a hook
// before each load and store. The hooks are defined here; no sanitizer's runtime is linked.
#include "harness/model/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALLOCATION_ALIGNMENT = 256 };
static const size_t DEVICE_BYTES = (size_t)4 << 30;

typedef struct allocation {
    struct allocation *next;
    range whole, reachable;
    write_record **writes; // a list a word, if races.c watches it
} allocation;

static allocation *allocations;
static size_t allocated_bytes;

void *allocate_or_die(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        fputs("the CPU model is out of memory\n", stderr);
        abort();
    }
    return memory;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    if (size > DEVICE_BYTES - allocated_bytes)
        return cudaErrorMemoryAllocation;
    uint8_t *memory = aligned_alloc(ALLOCATION_ALIGNMENT, round_up(size + 1, ALLOCATION_ALIGNMENT));
    if (!memory)
        return cudaErrorMemoryAllocation;
    allocation *added = allocate_or_die(sizeof *added);
    *added = (allocation){allocations, {memory, size}, {memory, size}};
    allocations = added;
    allocated_bytes += size;
    *devPtr = memset(memory, POISON, size);
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream) {
    (void)memPool, (void)stream;
    const cudaError_t error = cudaMalloc(ptr, size);
    if (error == cudaSuccess)
        allocations->writes = allocate_or_die((size / 4 + 1) * sizeof(write_record *));
    return error;
}

static void release(const void *closure) {
    for (allocation **link = &allocations; *link; link = &(*link)->next) {
        allocation *found = *link;
        if (found->whole.begin != *(void *const *)closure)
            continue;
        *link = found->next;
        allocated_bytes -= found->whole.bytes;
        for (size_t word = 0; found->writes && word <= found->whole.bytes / 4; word++)
            forget_writes(&found->writes[word]);
        free((void *)found->writes);
        free(found->whole.begin);
        free(found);
        return;
    }
}

cudaError_t cudaFree(void *devPtr) {
    const cudaError_t error = cudaDeviceSynchronize();
    release((const void *)&devPtr);
    return error;
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
    enqueue_action(hStream, release, (const void *)&devPtr, sizeof devPtr);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    *free = DEVICE_BYTES - allocated_bytes;
    *total = DEVICE_BYTES;
    return cudaSuccess;
}

void model_restrict(const void *begin, size_t bytes) {
    for (allocation *each = allocations; each; each = each->next)
        if (holds(each->whole, begin, bytes))
            each->reachable = (range){(uint8_t *)begin, bytes};
}

static void check_alignment(const void *pointer, size_t alignment) {
    if ((uintptr_t)pointer % alignment)
        model_fault(cudaErrorMisalignedAddress, "an address is not aligned to %zu bytes",
                    alignment);
}

static inline void check_reachable(const void *pointer, size_t bytes, access_kind kind) {
    for (const allocation *each = allocations; each; each = each->next) {
        if (!holds(each->reachable, pointer, bytes))
            continue;
        if (each->writes)
            watch_access(each->writes, (const uint8_t *)pointer - each->whole.begin, bytes, kind);
        return;
    }
    const char *verb = kind == READ_ACCESS ? "reads" : "writes";
    for (const allocation *each = allocations; each; each = each->next)
        if (holds(each->whole, pointer, 0))
            model_fault(cudaErrorIllegalAddress, "%s %zu bytes at offset %td of a buffer of %zu",
                        verb, bytes, (const uint8_t *)pointer - each->reachable.begin,
                        each->reachable.bytes);
    model_fault(cudaErrorIllegalAddress, "%s %zu bytes outside every device buffer", verb, bytes);
}

void check_global(const void *pointer, size_t bytes, size_t alignment, bool is_write) {
    check_alignment(pointer, alignment);
    check_reachable(pointer, bytes, is_write ? WRITE_ACCESS : READ_ACCESS);
}

static inline void check_dynamic_share(const void *pointer, size_t bytes) {
    const range possible = {model.block->dynamic_shared, MAX_SHARED};
    const range granted = {possible.begin, model.block->grid->shared_bytes};
    if (holds(possible, pointer, 1) && !holds(granted, pointer, bytes))
        model_fault(cudaErrorIllegalAddress,
                    "touches byte %td of %zu bytes of dynamic shared memory",
                    (const uint8_t *)pointer - granted.begin + (ptrdiff_t)bytes - 1, granted.bytes);
}

void check_shared(const void *pointer, size_t bytes, size_t alignment) {
    check_alignment(pointer, alignment);
    if (!holds(model.block->all_shared, pointer, bytes))
        model_fault(cudaErrorIllegalAddress, "an address that must be in shared memory is not");
    check_dynamic_share(pointer, bytes);
}

static inline void check_access(const void *pointer, size_t bytes, access_kind kind) {
    extern uint8_t __executable_start[], _end[]; // constants and __device__ variables lie between
    if (!model.thread || holds(model.block->stacks, pointer, bytes))
        return;
    if (holds(model.block->all_shared, pointer, bytes))
        check_dynamic_share(pointer, bytes);
    else if (!holds((range){__executable_start, _end - __executable_start}, pointer, bytes) &&
             !holds(model.block->grid->closure, pointer, bytes))
        check_reachable(pointer, bytes, kind);
}

void model_begin_atomic(const void *address, size_t bytes, unsigned orders) {
    const bool is_global = !holds(model.block->all_shared, address, bytes);
    if (is_global)
        maybe_switch_block();
    check_alignment(address, bytes);
    check_access(address, bytes, ATOMIC_ACCESS);
    if (is_global)
        order_atomic(address, orders);
}

#define HOOK(name, parameters, body)                                                               \
    void name parameters;                                                                          \
    void name parameters {                                                                         \
        body;                                                                                      \
    }
#define ACCESS_HOOKS(bytes)                                                                        \
    HOOK(__tsan_read##bytes, (void *pointer), check_access(pointer, bytes, READ_ACCESS))           \
    HOOK(__tsan_write##bytes, (void *pointer), check_access(pointer, bytes, WRITE_ACCESS))

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
HOOK(__tsan_read_range, (void *pointer, size_t bytes), check_access(pointer, bytes, READ_ACCESS))
HOOK(__tsan_write_range, (void *pointer, size_t bytes), check_access(pointer, bytes, WRITE_ACCESS))
HOOK(__tsan_init, (void), (void)0)

typedef struct source_place {
    const char *file;
    uint32_t line;
} source_place;

void __ubsan_handle_type_mismatch_v1(const source_place *place, uintptr_t address);
void __ubsan_handle_type_mismatch_v1(const source_place *place, uintptr_t address) {
    if (model.thread)
        model_fault(cudaErrorMisalignedAddress,
                    "misaligned access at %s:%u (address ends in 0x%02x)", place->file, place->line,
                    (unsigned)(address & 0xff));
}
