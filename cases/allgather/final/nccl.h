// NCCL, loaded at run time, for ranks that cannot reach each other's memory.
#pragma once

#include "allgather/final/comm.h"

BEGIN_C

// The few functions that we need, as NCCL 2 has them. Each returns 0 on success.
typedef struct nccl_id {
    char bytes[128];
} nccl_id;
typedef struct ncclComm *nccl_comm;
enum { NCCL_BYTES = 1 }; // ncclUint8

extern struct nccl_functions {
    int (*GetUniqueId)(nccl_id *id);
    int (*CommInitRank)(nccl_comm *comm, int ranks, nccl_id id, int rank);
    int (*CommAbort)(nccl_comm comm);
    int (*CommGetAsyncError)(nccl_comm comm, int *result);
    int (*AllGather)(const void *in, void *out, size_t count, int type, nccl_comm comm,
                     cudaStream_t stream);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
    int (*GetVersion)(int *version);
    const char *(*GetErrorString)(int result);
} nccl;

// From $CASEBOOK_NCCL if that is set, and otherwise libnccl.so.2 from the library path.
cb_status load_nccl(void);
cb_status status_of_nccl(int result);

// nccl_route.c. All ranks take the first three steps in turn.
cb_status join_nccl(cb_comm *comm, nccl_id id);
cb_status warm_up_nccl(cb_comm *comm);
cb_status start_nccl_watch(cb_comm *comm);
cb_status gather_through_nccl(cb_comm *comm, const cb_allgather_args *gather);
void leave_nccl(cb_comm *comm);

// nccl_marks.cu: what the stream tells the watch.
typedef enum call_mark { CALL_BEGINS, SIZES_ARE_IN, CALL_ENDS } call_mark;
cb_status mark_call(cb_comm *comm, call_mark mark, int64_t bytes);

END_C
