// The inside of a cb_context, and how library code reports an error.
#pragma once

#include "casebook.h"
#include "common/basics.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

BEGIN_C

enum { TURING = 75, AMPERE = 80, HOPPER = 90, CONSUMER_BLACKWELL = 120 };

// In place of a card, for what needs only TMA and mbarriers: Hopper or any later one.
enum { ANY_TMA = -1 };

// What a watched wait leaves behind when its deadline passes (watchdog.cuh).
enum { NO_PARITY = -1 }; // of a flag, as against an mbarrier

typedef struct stuck_wait {
    char barrier[16];
    int block, warp, stage, parity;
} stuck_wait;

typedef struct hang_log {
    unsigned count;
    stuck_wait waits[16];
} hang_log;

enum { RESIDENT_COUNTERS = 1024, RESIDENT_TOTALS = 32, RESIDENT_PARTIALS = 8192 };

// Device memory that lives as long as the context. Calls on one stream take turns with it.
typedef struct resident_state {
    hang_log hangs;
    // These two start as zeros, and a kernel that uses them leaves them so.
    unsigned counters[RESIDENT_COUNTERS];
    unsigned long long totals[RESIDENT_TOTALS];
    float partials[RESIDENT_PARTIALS]; // aligned for doubles too
} resident_state;

enum { WORKSPACE_PER_SM = 256 << 10, LARGEST_COPY = 256 << 20, LARGEST_KEPT = 384 << 20 };

// The parts that a final can do without, so that `casebook bench` can tell what each is worth
// (harness/timing/without.c). The library's callers have them all.
typedef enum final_part {
    NO_PART,
    THE_EARLY_START,
    THE_BANDS,
    THE_DEEP_RING,
    THE_TURNS,
    THE_HALOS,
    THE_PATCHES,
    THE_ALIGNED_PATH,
    THE_SKINNY_PATH,
    THE_SMALL_PATH,
    THE_SHORT_SUM,
    THE_PACKETS,
    THE_REGISTERED_PATH,
    THE_EXTRA_BLOCKS,
} final_part;

struct cb_context {
    cudaStream_t stream;
    int device;
    struct CUctx_st *driver_context;
    pthread_mutex_t turn;
    struct memory_pool *pool;
    resident_state *resident;
    char *workspace; // scratch memory that is had without asking the driver
    size_t workspace_used;
    int64_t largest_copy; // of its inputs that a call may keep in scratch memory, in bytes
    int arch;             // of the code that runs: a Hopper card given only sm_80 code counts as 80
    int sm_count;
    size_t shared_limit; // for one block
    size_t l2_bytes;
    const void *early_node; // of the latest captured kernel that lets the next one start early
    final_part left_out;
    const void *allowed[61]; // by their addresses, some kernels that may use all the shared memory
};

// Every public call takes a turn before it uses CUDA. Until the end of the scope:
// - no other thread gets a turn on this context;
// - the context's device is current, even on a thread that has never called CUDA;
// - the thread's capture mode is relaxed, so that allocating breaks no other thread's capture.
#define TAKE_TURN(context)                                                                         \
    __attribute__((cleanup(end_turn), unused)) held_turn taken = take_turn(context)

typedef struct held_turn {
    cb_context *context;
    enum cudaStreamCaptureMode former_mode;
    bool has_pushed; // the driver's context, which was not current
} held_turn;

held_turn take_turn(cb_context *context);
void end_turn(held_turn *turn);

// Makes the context choose kernels as another card would, with that card's shared memory.
cb_status context_imitate(cb_context *context, int arch);

// Stream-ordered scratch: usable by work queued after the take and before the release. Release in
// the reverse order of taking. What does not fit in the workspace comes from the pool.
cb_status scratch_take(cb_context *context, size_t bytes, void **scratch);
void scratch_release(cb_context *context, void *scratch);

// The pool, the resident state and the workspace, at the two ends of a context's life.
cb_status open_memory(cb_context *context);
void close_memory(cb_context *context);
cudaMemPool_t pool_of(const cb_context *context);

// Sets the text of cb_last_error() and returns `status`.
PRINTF_LIKE(2, 3) cb_status refuse(cb_status status, const char *format, ...);
cb_status status_of(cudaError_t error, const char *doing);

// All of it, not just what one launch needs: the allowance is the kernel's, and another thread may
// be about to launch it with more.
cb_status allow_all_shared_memory(cb_context *context, const void *kernel);

// launch() calls these around a kernel that can start early.
bool pays_to_start_early(const cb_context *context);
void note_early_kernel(cb_context *context);

// Lets the current device, which is `own`, reach the memory of `peer`, or says why it cannot.
cb_status allow_access(int own, int peer);

// The virtual architecture of the kernels that the current device will load.
cudaError_t loaded_arch(int *arch);

// Returns from the calling function unless the step succeeded.
#define TRY(step)                                                                                  \
    do {                                                                                           \
        const cb_status step_status = (step);                                                      \
        if (step_status != CB_SUCCESS)                                                             \
            return step_status;                                                                    \
    } while (0)
#define TRY_CUDA(call) TRY(status_of((call), #call))

END_C
