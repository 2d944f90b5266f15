// The threads of one block. A warp runs for as long as it can before the next one gets a turn, and
// so does a lane within its warp: whatever only a barrier would order is as far apart as possible.
#include "harness/model/machine.h"

#include <stdarg.h>
#include <stdio.h>

model_state model = {.late = true};

// Kernels see these as constants, which they are for any one fiber.
uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

void model_set_schedule(uint64_t seed, bool late) {
    model.random = seed;
    model.late = late;
}

static void return_to_block(void) {
    fiber_switch(&model.thread->fiber, &model.block->home);
}

void model_fault(cudaError_t error, const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(model.fault_text, sizeof model.fault_text, "block (%u, %u, %u) thread %d: %s",
             blockIdx.x, blockIdx.y, blockIdx.z, model.thread->rank, cause);
    model.fault = error;
    for (;;)
        return_to_block();
}

static void thread_main(void) {
    const grid *launched = model.block->grid;
    launched->body(launched->closure.begin);

    thread *self = model.thread;
    if (self->queues[STORE_QUEUE].first)
        model_fault(cudaErrorIllegalAddress, "exits while its TMA store still reads shared memory");
    if (model.block->live_threads == 1 && model.block->incoming.first)
        model_fault(cudaErrorIllegalAddress, "the block exits with a TMA load still in flight");
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        discard(&self->queues[queue]);
    self->exited = true;
    leave_barriers();
    return_to_block();
}

void prepare_threads(block *resident) {
    const dim3 size = resident->grid->threads;
    for (int rank = 0; rank < resident->thread_count; rank++) {
        thread *created = &resident->threads[rank];
        *created = (thread){
            .rank = rank, .index = {rank % size.x, rank / size.x % size.y, rank / size.x / size.y}};
        fiber_create(&created->fiber, resident->stacks.begin + (size_t)rank * STACK_BYTES,
                     STACK_BYTES, thread_main);
        warp *owner = &resident->warps[rank / LANES];
        if (rank % LANES == 0) {
            owner->meeting = (rendezvous){0};
            owner->live_lanes = 0;
        }
        owner->live_lanes |= 1U << rank % LANES;
    }
}

bool can_run(const thread *candidate) {
    return !candidate->exited && (!candidate->watched || candidate->timed_out ||
                                  *candidate->watched != candidate->unchanged);
}

// Sleeps until *word changes. Returns false if the deadline passes, which on the model is the
// moment when nothing else can happen.
bool sleep_while(const uint32_t *word, const char *waits_for, bool has_deadline) {
    thread *self = model.thread;
    self->watched = word;
    self->unchanged = *word;
    self->waits_for = waits_for;
    self->has_deadline = has_deadline;
    self->timed_out = false;
    return_to_block();
    self->watched = NULL;
    return !self->timed_out;
}

// Called at atomics, where the order of blocks matters. Passing the baton is slow, hence the
// ration.
void maybe_switch_block(void) {
    if (model.block->switches_left == 0 || draw_below(&model.random, 2))
        return;
    model.block->switches_left--;
    model.block->yielded = true;
    return_to_block();
}

static bool run_warp(block *resident, int warp_index) {
    const int lane_order = draw_below(&model.random, 2) ? LANES - 1 : 0;
    bool progressed = false;
    for (bool again = true; again;) {
        again = false;
        for (int turn = 0; turn < LANES && !model.fault && !resident->yielded; turn++) {
            const int rank = warp_index * LANES + (turn ^ lane_order);
            if (rank >= resident->thread_count || !can_run(&resident->threads[rank]))
                continue;
            model.thread = &resident->threads[rank];
            threadIdx = model.thread->index;
            fiber_switch(&resident->home, &model.thread->fiber);
            progressed = again = true;
        }
    }
    return progressed;
}

// Runs the block until it ends, yields or needs another block. Returns whether anything happened.
bool run_threads(block *resident) {
    blockIdx = resident->index;
    blockDim = resident->grid->threads;
    gridDim = resident->grid->blocks;
    resident->yielded = false;
    const int warps = (int)ceil_div(resident->thread_count, LANES);
    bool progressed = false;
    for (bool again = true; again && !model.fault && !resident->yielded;) {
        again = false;
        const int first = (int)draw_below(&model.random, warps);
        const int step = draw_below(&model.random, 2) ? 1 : warps - 1;
        for (int turn = 0; turn < warps; turn++)
            again |= run_warp(resident, (first + turn * step) % warps);
        again = again || complete_awaited_load(resident);
        progressed |= again;
    }
    model.thread = NULL;
    return progressed;
}
