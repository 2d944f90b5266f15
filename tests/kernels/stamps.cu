#include "tests/kernels/stamps.h"

#include "common/launch.cuh"

#include <ptx/system.cuh>

DEVICE_FUNCTION uint8_t stamp(uint64_t call, int rank, int byte) {
    return (uint32_t)(call * 0x9e3779b1U + rank * 0x85ebca6bU + byte * 0xc2b2ae35U) >> 24;
}

static __global__ void stamp_kernel(stamp_job job) {
    const uint64_t call = job.ledger->calls;
    if (threadIdx.x == 0)
        dawdle(job.delay_ns);
    __syncthreads(); // the pause is over, and everyone has read the count
    for (int rank = 0; rank < job.ranks; rank++) {
        uint8_t *segment = job.out + rank * job.gathered;
#pragma unroll 4
        for (int byte = threadIdx.x; byte < job.gathered; byte += blockDim.x) {
            if (segment[byte] != stamp(call, rank, byte))
                atomicAdd((unsigned long long *)&job.ledger->wrong_bytes, 1ULL);
            segment[byte] = 0;
        }
    }
    for (int byte = threadIdx.x; byte < job.next; byte += blockDim.x)
        job.in[byte] = stamp(call + 1, job.rank, byte);
    if (threadIdx.x == 0)
        job.ledger->calls = call + 1;
}

cb_status check_and_stamp(cb_context *context, stamp_job job) {
    return launch(context, stamp_kernel,
                  {1, dim3(greater(job.gathered, job.next) > 4096 ? 512 : 64)}, job);
}
