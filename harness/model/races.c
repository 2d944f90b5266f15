// Races between the blocks of a launch, found by happens-before and so on every schedule.
//
// A block counts its releases, and knows how many of each other block's it has acquired, directly
// or through others. A write is stamped with its block's count. Touching it from another block is a
// race unless that block knows of a later release, or both accesses are atomic.
//
// Only the context's own memory is watched: that is where blocks talk to each other.
#include "harness/model/machine.h"

#include <stdlib.h>

struct write_record {
    struct write_record *earlier; // of the same word
    uint64_t serial;
    uint32_t block, releases;
    uint8_t bytes; // a mask
    bool is_atomic;
};

// Knowledge is an array with a count for every block of the launch, or null for none.
struct released_word {
    struct released_word *next;
    const void *address;
    uint32_t *knowledge;
};

void model_weaken(unsigned orders) {
    model.ignored_orders = orders;
}

static size_t block_count(void) {
    const dim3 size = model.block->grid->blocks;
    return (size_t)size.x * size.y * size.z;
}

static void learn(uint32_t **learner, const uint32_t *teacher) {
    if (!*learner)
        *learner = allocate_or_die(block_count() * sizeof **learner);
    for (size_t i = 0; teacher && i < block_count(); i++)
        (*learner)[i] = greater((*learner)[i], teacher[i]);
}

static uint32_t known_releases(uint32_t of_block) {
    return model.block->knowledge.now ? model.block->knowledge.now[of_block] : 0;
}

void forget_writes(write_record **word) {
    while (*word) {
        write_record *first = *word;
        *word = first->earlier;
        free(first);
    }
}

// It replaces an earlier one that says the same, or a word that every thread adds to would have a
// list as long as the grid.
static void record_write(write_record **word, write_record made) {
    write_record **twin = word;
    while (*twin && !((*twin)->block == made.block && (*twin)->releases == made.releases &&
                      (*twin)->bytes == made.bytes && (*twin)->is_atomic == made.is_atomic))
        twin = &(*twin)->earlier;
    write_record *added = *twin ? *twin : allocate_or_die(sizeof *added);
    *twin = added->earlier;
    made.earlier = *word;
    *added = made;
    *word = added;
}

static void watch_word(write_record **word, uint8_t bytes, access_kind kind) {
    const uint32_t self = model.block->number;
    if (*word && (*word)->serial != model.block->grid->serial)
        forget_writes(word);
    bool superseded =
        false; // by an atomic of this block's, which a store of its own cannot overtake
    for (const write_record *each = *word; each; each = each->earlier) {
        superseded |= kind == WRITE_ACCESS && each->is_atomic && each->block == self;
        if (each->block != self && (each->bytes & bytes) &&
            !(each->is_atomic && (kind == ATOMIC_ACCESS || superseded)) &&
            known_releases(each->block) <= each->releases)
            model_fault(
                MODEL_RACE,
                "%s what block %u wrote, with no release there and acquire here between the two",
                kind == READ_ACCESS ? "reads" : "overwrites", each->block);
    }
    if (kind != READ_ACCESS)
        record_write(word, (write_record){NULL, model.block->grid->serial, self,
                                          known_releases(self), bytes, kind == ATOMIC_ACCESS});
}

void watch_access(write_record **words, size_t offset, size_t bytes, access_kind kind) {
    for (size_t end = offset + bytes; offset < end; offset = offset / 4 * 4 + 4)
        watch_word(&words[offset / 4], ((1U << lesser(end - offset, 4)) - 1) << offset % 4 & 0xf,
                   kind);
}

static uint32_t **knowledge_at(const void *address) {
    released_word **link = &model.block->grid->released;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    if (!*link) {
        *link = allocate_or_die(sizeof **link);
        (*link)->address = address;
    }
    return &(*link)->knowledge;
}

static void release_into(uint32_t **receiver) {
    learn(&model.block->knowledge.now, NULL);
    model.block->knowledge.now[model.block->number]++;
    learn(receiver, model.block->knowledge.now);
}

// A fence turns the relaxed atomics before it into acquires, and those after it into releases.
void model_fence(void) {
    block_knowledge *own = &model.block->knowledge;
    if (!(model.ignored_orders & MODEL_ACQUIRE))
        learn(&own->now, own->at_next_fence);
    if (!(model.ignored_orders & MODEL_RELEASE))
        release_into(&own->at_last_fence);
}

void order_atomic(const void *address, unsigned orders) {
    block_knowledge *own = &model.block->knowledge;
    orders &= ~model.ignored_orders;
    learn(orders & MODEL_ACQUIRE ? &own->now : &own->at_next_fence, *knowledge_at(address));
    if (orders & MODEL_RELEASE)
        release_into(knowledge_at(address));
    else if (own->at_last_fence)
        learn(knowledge_at(address), own->at_last_fence);
}

void forget_block(block_knowledge *ended) {
    free(ended->now);
    free(ended->at_last_fence);
    free(ended->at_next_fence);
    *ended = (block_knowledge){0};
}

void forget_grid(grid *ended) {
    while (ended->released) {
        released_word *first = ended->released;
        ended->released = first->next;
        free(first->knowledge);
        free(first);
    }
}
