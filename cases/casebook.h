// Casebook: the final kernel of each case study, as plain C functions on device pointers.
//
// Every call is asynchronous: it checks its arguments, queues work on its context's stream and
// returns. None prints, exits or synchronises.
//
// An argument struct starts with its own size, and zero is the default of every optional field:
//
//     cb_gemm_args args = {.size = sizeof args, .m = 4096, ...};
//
// Later releases only append fields and enumerators, so a compiled caller keeps working.
#ifndef CASEBOOK_H
#define CASEBOOK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cb_status {
    CB_SUCCESS = 0,
    CB_INVALID_ARGUMENT = 1, // refused before any launch
    CB_UNSUPPORTED = 2,      // valid, but not on this card or in this release
    CB_OUT_OF_MEMORY = 3,
    CB_CUDA_ERROR = 4
} cb_status;

// Why the calling thread's latest failed call failed, as one line. Never null.
const char *cb_last_error(void);

// A context is bound to one stream and owns the counters and scratch memory of the calls on it.
// Use it from one thread at a time; different contexts share nothing.
typedef struct cb_context cb_context;
struct CUstream_st; // cudaStream_t and CUstream both point to this

// The stream's device must be current, here and in every call on the context.
cb_status cb_context_create(cb_context **context, struct CUstream_st *stream);

// Work already queued still completes. Destroy the context before its stream. Null is allowed.
void cb_context_destroy(cb_context *context);

#ifdef __cplusplus
}
#endif
#endif
