// Races between streams, and so between devices, by vector clocks. races.c does the same within a
// launch.
//
// Each block counts its own time, and knows some time of the others': from its stream, from the
// events that the stream waited for, from the host, and from the words that it has acquired. Every
// byte remembers its last write and its last read. Touching it from another stream without knowing
// their times is a race. Only work that was queued beside another stream's is watched.
#include "harness/model/machine.h"

#include <stdlib.h>

typedef struct moment {
    uint32_t time, actor;
} moment;

struct byte_history {
    moment written, read;
};

typedef struct published {
    struct published *next;
    const uint64_t *word;
    vector_clock clock;
} published;

enum { BUCKETS = 1021 };
static published *buckets[BUCKETS];

void merge_clocks(vector_clock *learner, const vector_clock *teacher) {
    for (size_t i = 0; i < COUNT_OF(learner->times); i++)
        learner->times[i] = greater(learner->times[i], teacher->times[i]);
}

static uint32_t actor_of(const block *running) {
    return running->grid->stream->number % CLOCKED_STREAMS * CLOCKED_BLOCKS +
           running->number % CLOCKED_BLOCKS;
}

void advance_clock(block *running) {
    static uint32_t now;
    running->clock.times[actor_of(running)] = ++now;
}

static void require_known(moment earlier, const char *verb, const char *their_verb) {
    const bool is_foreign =
        earlier.actor / CLOCKED_BLOCKS != actor_of(model.block) / CLOCKED_BLOCKS;
    if (is_foreign && model.block->clock.times[earlier.actor] < earlier.time)
        model_fault(
            MODEL_RACE,
            "%s what another stream %s, with no release there and acquire here between the two",
            verb, their_verb);
}

void watch_across_streams(byte_history *history, size_t bytes, access_kind kind) {
    const uint32_t actor = actor_of(model.block);
    const moment now = {model.block->clock.times[actor], actor};
    for (byte_history *each = history; each < history + bytes; each++) {
        require_known(each->written, kind == READ_ACCESS ? "reads" : "overwrites", "wrote");
        if (kind == WRITE_ACCESS)
            require_known(each->read, "overwrites", "read");
        if (kind != ATOMIC_ACCESS)
            *(kind == READ_ACCESS ? &each->read : &each->written) = now;
    }
}

byte_history *history_at(byte_history **history, size_t size, size_t offset) {
    if (!*history)
        *history = allocate_or_die((size + 1) * sizeof **history);
    return *history + offset;
}

static published *published_at(const uint64_t *word, bool create) {
    published **link = &buckets[(uintptr_t)word / sizeof *word % BUCKETS];
    while (*link && (*link)->word != word)
        link = &(*link)->next;
    if (!*link && create) {
        *link = allocate_or_die(sizeof **link);
        (*link)->word = word;
    }
    return *link;
}

void model_system_store(uint64_t *word, uint64_t value, unsigned orders) {
    maybe_switch_block();
    if (!check_system_word(word) && model.loses_peer_writes)
        return;
    const bool releases = orders & ~model.ignored_orders & MODEL_RELEASE;
    published *place = published_at(word, releases);
    if (place)
        place->clock = releases ? model.block->clock : (vector_clock){0};
    if (releases)
        advance_clock(model.block);
    *word = value;
}

uint64_t model_system_load(const uint64_t *word, unsigned orders) {
    check_system_word(word);
    const published *place = published_at(word, false);
    if (place && orders & ~model.ignored_orders & MODEL_ACQUIRE)
        merge_clocks(&model.block->clock, &place->clock);
    return *word;
}

bool model_await_change(const uint64_t *word, uint64_t seen) {
    return (uint32_t)*word != (uint32_t)seen || sleep_while((const uint32_t *)word, "a flag", true);
}

void model_dawdle(void) {
    static const uint32_t never;
    model.thread->dawdles = true;
    sleep_while(&never, "time to pass", true);
    model.thread->dawdles = false;
}
