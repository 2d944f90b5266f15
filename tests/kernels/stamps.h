// Payloads that say which call and which rank they are from, so that a stale byte cannot pass.
#pragma once

#include "common/context.h"

BEGIN_C

typedef struct stamp_ledger { // in device memory
    uint64_t calls, wrong_bytes;
} stamp_ledger;

typedef struct stamp_job {
    int rank, ranks;
    stamp_ledger *ledger;
    uint8_t *in, *out;
    int64_t gathered,
        next; // bytes a rank: of the call before, to check; and of the one after, to write
    uint64_t delay_ns;
} stamp_job;

// What a rank does between two calls. It also overwrites the output, as a consumer might.
cb_status check_and_stamp(cb_context *context, stamp_job job);

END_C
