// Resident blocks. Each has an OS thread, only so that it gets its own copy of every __shared__
// variable; one baton makes them take turns, in an order that the seed decides.
#include "harness/model/machine.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESIDENT = 256, SWITCHES_PER_BLOCK = 4 };

static block *pool[MAX_RESIDENT];
static int pool_size;
static sem_t host_baton;
static bool turn_progressed;

// Larger than any block's share, so that an overrun lands here and can be told from a neighbour.
static _Thread_local _Alignas(1024) uint8_t dynamic_shared[256 * 1024];

static void take(sem_t *baton) {
    while (sem_wait(baton) != 0) {
    }
}

// The program comes first in the list, and its thread-local segment is all its shared memory.
static int find_shared_memory(struct dl_phdr_info *program, size_t size, void *found) {
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_TLS)
            *(range *)found = (range){program->dlpi_tls_data, program->dlpi_phdr[i].p_memsz};
    return 1;
}

static void *block_main(void *argument) {
    block *self = argument;
    self->dynamic_shared = dynamic_shared;
    dl_iterate_phdr(find_shared_memory, &self->all_shared);
    for (;;) {
        sem_post(&host_baton);
        take(&self->baton);
        turn_progressed = run_threads(self);
    }
    return NULL;
}

static block *idle_block(void) {
    for (int i = 0; i < pool_size; i++)
        if (!pool[i]->grid)
            return pool[i];
    if (pool_size == 0)
        sem_init(&host_baton, 0, 0);
    block *created = allocate_or_die(sizeof *created);
    created->stacks.bytes = (size_t)MAX_THREADS * STACK_BYTES;
    created->stacks.begin = allocate_or_die(created->stacks.bytes);
    sem_init(&created->baton, 0, 0);
    pthread_t os_thread;
    if (pool_size == MAX_RESIDENT || pthread_create(&os_thread, NULL, block_main, created) != 0) {
        fputs("the CPU model cannot start another block\n", stderr);
        abort();
    }
    take(&host_baton);
    return pool[pool_size++] = created;
}

static void start_block(grid *launched, cluster *group, int64_t linear_index, int rank) {
    block *started = idle_block();
    const dim3 size = launched->blocks;
    started->grid = launched;
    started->cluster = group;
    started->cluster_rank = rank;
    started->number = linear_index;
    started->index = (uint3){linear_index % size.x, linear_index / size.x % size.y,
                             linear_index / size.x / size.y};
    started->thread_count = (int)(launched->threads.x * launched->threads.y * launched->threads.z);
    started->live_threads = started->thread_count;
    started->switches_left = SWITCHES_PER_BLOCK;
    started->clock = launched->before;
    advance_clock(started);
    memset(started->barriers, 0, sizeof started->barriers);
    if (started->last_serial != launched->serial)
        memset(started->all_shared.begin, POISON, started->all_shared.bytes);
    else
        memset(started->dynamic_shared, POISON, launched->shared_bytes);
    started->last_serial = launched->serial;
    prepare_threads(started);

    group->blocks[rank] = started;
    group->live_blocks++;
    group->live_threads += started->thread_count;
    launched->resident++;
}

bool start_blocks(grid *launched) {
    const dim3 size = launched->blocks;
    const int64_t clusters = (int64_t)size.x * size.y * size.z / launched->cluster_size;
    const int room = (int)greater(MODEL_SMS, launched->cluster_size);
    while (launched->started < clusters && launched->resident + launched->cluster_size <= room) {
        cluster *group = allocate_or_die(sizeof *group);
        for (int rank = 0; rank < launched->cluster_size; rank++)
            start_block(launched, group, launched->started * launched->cluster_size + rank, rank);
        launched->started++;
    }
    return launched->resident > 0;
}

static void retire(block *ended) {
    ended->cluster->blocks[ended->cluster_rank] = NULL;
    if (--ended->cluster->live_blocks == 0)
        free(ended->cluster);
    forget_block(&ended->knowledge);
    merge_clocks(&ended->grid->after, &ended->clock);
    ended->grid->resident--;
    ended->grid = NULL;
}

static bool may_progress(const block *resident) {
    for (int rank = 0; rank < resident->thread_count; rank++)
        if (can_run(&resident->threads[rank]))
            return true;
    return resident->incoming.first != NULL;
}

bool run_some_block(void) {
    const int first = pool_size ? (int)draw_below(&model.random, pool_size) : 0;
    for (int turn = 0; turn < pool_size; turn++) {
        block *chosen = pool[(first + turn) % pool_size];
        if (!chosen->grid || !may_progress(chosen))
            continue;
        model.block = chosen;
        sem_post(&chosen->baton);
        take(&host_baton);
        if (chosen->live_threads == 0)
            retire(chosen);
        if (turn_progressed)
            return true;
    }
    return false;
}

// Appends a clause for each run of threads that wait on the same thing.
static void describe_waits(const block *stuck) {
    for (int first = 0, end = 1; first < stuck->thread_count; first = end++) {
        const thread *waiter = &stuck->threads[first];
        if (waiter->exited)
            continue;
        while (end < stuck->thread_count && stuck->threads[end].watched == waiter->watched)
            end++;
        char place[32] = "";
        if (holds((range){stuck->dynamic_shared, MAX_SHARED}, waiter->watched, 1))
            snprintf(place, sizeof place, " at shared+%td",
                     (const uint8_t *)waiter->watched - stuck->dynamic_shared);
        const size_t used = strlen(model.fault_text);
        snprintf(model.fault_text + used, sizeof model.fault_text - used,
                 " block %u threads %d-%d wait for %s%s;", stuck->index.x, first, end - 1,
                 waiter->waits_for, place);
    }
}

static bool time_out(bool only_dawdlers) {
    bool woke_any = false;
    for (int i = 0; i < pool_size; i++) {
        for (int rank = 0; pool[i]->grid && rank < pool[i]->thread_count; rank++) {
            thread *waiter = &pool[i]->threads[rank];
            waiter->timed_out =
                !waiter->exited && waiter->has_deadline && (waiter->dawdles || !only_dawdlers);
            woke_any |= waiter->timed_out;
        }
    }
    return woke_any;
}

// Nothing can run. Pauses end now, and failing those, waits reach their deadlines. If there are
// none of those either, the launch has hung.
void resolve_deadlock(void) {
    if (time_out(true) || time_out(false))
        return;
    snprintf(model.fault_text, sizeof model.fault_text, "deadlock:");
    for (int i = 0; i < pool_size; i++)
        if (pool[i]->grid)
            describe_waits(pool[i]);
    model.fault = cudaErrorLaunchTimeout;
}

void *model_dynamic_shared(void) {
    return model.block->dynamic_shared;
}

uint32_t model_shared_address(const void *pointer) {
    return (uint32_t)((const uint8_t *)pointer - model.block->dynamic_shared);
}

int model_cluster_rank(void) {
    return model.block->cluster_rank;
}

block *cluster_peer(int rank) {
    if (rank < 0 || rank >= model.block->grid->cluster_size || !model.block->cluster->blocks[rank])
        model_fault(cudaErrorIllegalAddress, "block %d of the cluster has exited, or never was",
                    rank);
    return model.block->cluster->blocks[rank];
}

void *peer_address(const block *peer, const void *shared) {
    return peer->all_shared.begin + ((const uint8_t *)shared - model.block->all_shared.begin);
}
