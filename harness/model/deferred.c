// When asynchronous operations take effect: at once, or at the last moment that a wait allows.
#include "harness/model/machine.h"

#include <stdlib.h>
#include <string.h>

void defer(operation_queue *queue, const void *barrier, model_action *action, const void *closure,
           size_t bytes) {
    if (!model.late) {
        action(closure);
        return;
    }
    deferred *added = allocate_or_die(sizeof *added + bytes);
    *added = (deferred){.action = action, .barrier = barrier, .group = queue->commits};
    memcpy(added->closure, closure, bytes);
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

static deferred *take_after(operation_queue *queue, deferred *previous) {
    deferred **link = previous ? &previous->next : &queue->first;
    deferred *taken = *link;
    *link = taken->next;
    if (queue->last == taken)
        queue->last = previous;
    return taken;
}

static void complete(deferred *operation) {
    operation->action(operation->closure);
    free(operation);
}

void discard(operation_queue *queue) {
    while (queue->first)
        free(take_after(queue, NULL));
}

void model_commit(model_queue queue) {
    model.thread->queues[queue].commits++;
}

void model_wait(model_queue queue, int pending_groups) {
    operation_queue *own = &model.thread->queues[queue];
    while (own->first && own->first->group + pending_groups < own->commits)
        complete(take_after(own, NULL));
}

static bool is_awaited(const block *resident, const void *barrier) {
    for (int rank = 0; rank < resident->thread_count; rank++)
        if (resident->threads[rank].watched == barrier)
            return true;
    return false;
}

// Lands one TMA load whose barrier a thread sleeps on, if there is one.
bool complete_awaited_load(block *resident) {
    deferred *previous = NULL;
    for (deferred *load = resident->incoming.first; load; previous = load, load = load->next) {
        if (is_awaited(resident, load->barrier)) {
            complete(take_after(&resident->incoming, previous));
            return true;
        }
    }
    return false;
}

typedef struct small_copy {
    void *shared;
    uint8_t bytes[16];
} small_copy;

static void land_small_copy(const void *closure) {
    const small_copy *copy = closure;
    memcpy(copy->shared, copy->bytes, sizeof copy->bytes);
}

void model_copy_async(void *shared, const void *global, int valid_bytes) {
    small_copy copy = {.shared = shared};
    check_shared(shared, sizeof copy.bytes, sizeof copy.bytes);
    if (valid_bytes > 0) {
        check_global(global, valid_bytes, sizeof copy.bytes, false);
        memcpy(copy.bytes, global, valid_bytes);
    }
    memset(shared, POISON, sizeof copy.bytes);
    defer(&model.thread->queues[COPY_QUEUE], NULL, land_small_copy, &copy, sizeof copy);
}
