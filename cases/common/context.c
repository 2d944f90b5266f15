// A context's life, and its scratch memory.
#include "common/context.h"

#include <stdlib.h>

static size_t workspace_bytes(const cb_context *context) {
    return (size_t)context->sm_count * WORKSPACE_PER_SM;
}

static cb_status take_from_pool(cb_context *context, size_t bytes, void **taken) {
    return status_of(cudaMallocFromPoolAsync(taken, bytes, context->pool, context->stream),
                     "allocating scratch memory");
}

static void give_to_pool(cb_context *context, void *given) {
    if (given)
        cudaFreeAsync(given, context->stream);
}

static cb_status describe_device(cb_context *context, int device) {
    int shared_limit = 0;
    int l2_bytes = 0;
    TRY_CUDA(cudaDeviceGetAttribute(&context->sm_count, cudaDevAttrMultiProcessorCount, device));
    TRY_CUDA(
        cudaDeviceGetAttribute(&shared_limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    TRY_CUDA(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device));
    context->shared_limit = (size_t)shared_limit;
    context->l2_bytes = (size_t)l2_bytes;
    return status_of(loaded_arch(&context->arch), "loading the kernels");
}

static cb_status set_up(cb_context *context) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    TRY_CUDA(cudaGetDevice(&context->device));
    TRY_CUDA(cudaStreamIsCapturing(context->stream, &capture));
    if (capture != cudaStreamCaptureStatusNone)
        return refuse(CB_INVALID_ARGUMENT,
                      "the stream is being captured; create the context before the capture");
    TRY(describe_device(context, context->device));

    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = context->device}};
    TRY_CUDA(cudaMemPoolCreate(&context->pool, &properties));
    // By default a pool returns its memory at every synchronisation, and the next call pays.
    uint64_t keep_all = UINT64_MAX;
    TRY_CUDA(cudaMemPoolSetAttribute(context->pool, cudaMemPoolAttrReleaseThreshold, &keep_all));

    TRY(take_from_pool(context, sizeof(resident_state), (void **)&context->resident));
    TRY(take_from_pool(context, workspace_bytes(context), (void **)&context->workspace));
    TRY_CUDA(cudaMemsetAsync(context->resident, 0, sizeof(resident_state), context->stream));
    return CB_SUCCESS;
}

cb_status cb_context_create(cb_context **context, struct CUstream_st *stream) {
    if (!context)
        return refuse(CB_INVALID_ARGUMENT, "cb_context_create: context is null");
    *context = calloc(1, sizeof **context);
    if (!*context)
        return refuse(CB_OUT_OF_MEMORY, "cb_context_create: out of host memory");
    **context =
        (cb_context){.stream = stream,
                     .largest_copy = LARGEST_COPY,
                     .turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}; // one final may call another
    const cb_status status = set_up(*context);
    if (status != CB_SUCCESS) {
        cb_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

void cb_context_destroy(cb_context *context) {
    if (!context)
        return;
    give_to_pool(context, context->resident);
    give_to_pool(context, context->workspace);
    if (context->pool)
        cudaMemPoolDestroy(context->pool); // takes effect once the queued releases have run
    free(context);
}

cb_context *take_turn(cb_context *context) {
    pthread_mutex_lock(&context->turn);
    return context;
}

void end_turn(cb_context *const *context) {
    pthread_mutex_unlock(&(*context)->turn);
}

cb_status allow_all_shared_memory(const cb_context *context, const void *kernel) {
    struct cudaFuncAttributes attributes;
    TRY_CUDA(cudaFuncGetAttributes(&attributes, kernel));
    const int allowance = (int)(context->shared_limit - attributes.sharedSizeBytes);
    if (attributes.maxDynamicSharedSizeBytes < allowance)
        TRY_CUDA(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, allowance));
    return CB_SUCCESS;
}

cb_status allow_access(int own, int peer) {
    int is_possible = 0;
    if (own == peer)
        return CB_SUCCESS;
    TRY_CUDA(cudaDeviceCanAccessPeer(&is_possible, own, peer));
    if (!is_possible)
        return refuse(CB_UNSUPPORTED, "device %d has no peer access to device %d", own, peer);
    const cudaError_t error = cudaDeviceEnablePeerAccess(peer, 0);
    return status_of(error, "enabling peer access") && error != cudaErrorPeerAccessAlreadyEnabled
               ? CB_UNSUPPORTED
               : CB_SUCCESS;
}

cb_status context_imitate(cb_context *context, int arch) {
    static const struct {
        int arch;
        int64_t shared_kib;
    } cards[] = {{75, 64}, {80, 163}, {86, 99}, {89, 99}, {90, 227}};
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        const bool lacks_wgmma = arch == HOPPER && context->arch != HOPPER;
        if (cards[i].arch != arch || arch > context->arch || lacks_wgmma)
            continue;
        context->arch = arch;
        context->shared_limit = lesser(context->shared_limit, cards[i].shared_kib * 1024);
        return CB_SUCCESS;
    }
    return refuse(CB_UNSUPPORTED,
                  "sm_%d cannot imitate sm_%d; choose an older one of 75, 80, 86, 89",
                  context->arch, arch);
}

cb_status scratch_take(cb_context *context, size_t bytes, void **scratch) {
    enum { ALIGNMENT = 256 };
    if (bytes >= workspace_bytes(context) - context->workspace_used)
        return take_from_pool(context, bytes, scratch);
    *scratch = context->workspace + context->workspace_used;
    context->workspace_used += round_up(bytes, ALIGNMENT);
    return CB_SUCCESS;
}

void scratch_release(cb_context *context, void *scratch) {
    const size_t offset = (uintptr_t)scratch - (uintptr_t)context->workspace;
    if (offset < workspace_bytes(context))
        context->workspace_used = offset;
    else
        give_to_pool(context, scratch);
}
