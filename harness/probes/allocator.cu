// A stream-ordered pool reserves memory in large pieces and hands out parts of them. One live block
// pins its whole piece, and a freed block serves another stream only once that is known to be safe.
#include "harness/probes/lab.cuh"

static const heading STEPS = {"fragmentation", "after", "MiB"},
                     REUSE = {"reuse", "the second 64 MiB is taken", "MiB"};

// It keeps what is freed, as a framework's pool does.
static cb_status make_pool(lab *on, cudaMemPool_t *pool) {
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location = {cudaMemLocationTypeDevice, on->context->device};
    uint64_t kept = UINT64_MAX;
    TRY_CUDA(cudaMemPoolCreate(pool, &properties));
    TRY_CUDA(cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &kept));
    return CB_SUCCESS;
}

template <typename Step>
static cb_status take_stock(lab *on, cudaMemPool_t pool, const heading &in, const char *name,
                            int64_t held_bytes, Step step) {
    uint64_t live = 0, reserved = 0;
    timing ignored;
    TRY(time_on_host(on, 1, &ignored, step));
    TRY_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &live));
    TRY_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
    if ((int64_t)live != held_bytes || reserved < live)
        return wrong(on, "%s: the pool counts %lld bytes live and %lld reserved, but we hold %lld",
                     name, (long long)live, (long long)reserved, (long long)held_bytes);
    note_at(on, &in, "live", name, (double)live / MIB);
    note_at(on, &in, "reserved", name, (double)reserved / MIB);
    return CB_SUCCESS;
}

static cb_status fragment(lab *on) {
    constexpr int SMALL = 256, LARGE = 16;
    cudaStream_t stream = on->context->stream;
    cudaMemPool_t pool;
    void *blocks[SMALL + LARGE] = {};
    const auto take = [&](int first, int count, int64_t bytes) {
        for (int i = first; i < first + count; i++)
            TRY_CUDA(cudaMallocFromPoolAsync(&blocks[i], bytes, pool, stream));
        return CB_SUCCESS;
    };
    const auto release = [&](int end, int step) {
        for (int i = 0; i < end; blocks[i] = nullptr, i += step)
            TRY_CUDA(blocks[i] ? cudaFreeAsync(blocks[i], stream) : cudaSuccess);
        return CB_SUCCESS;
    };
    const auto trim = [&] { return status_of(cudaMemPoolTrimTo(pool, 0), "trimming"); };
    const auto after = [&](const char *name, int held_mib, auto step) {
        return take_stock(on, pool, STEPS, name, held_mib * MIB, step);
    };
    TRY(make_pool(on, &pool));
    TRY(after("taking 256 × 1 MiB", 256, [&] { return take(0, SMALL, MIB); }));
    TRY(after("freeing every other", 128, [&] { return release(SMALL, 2); }));
    TRY(after("a trim", 128, trim));
    TRY(after("taking 16 × 8 MiB", 256, [&] { return take(SMALL, LARGE, 8 * MIB); }));
    TRY(after("freeing all", 0, [&] { return release(SMALL + LARGE, 1); }));
    TRY(after("another trim", 0, trim));
    return status_of(cudaMemPoolDestroy(pool), "destroying a pool");
}

struct second_taker {
    const char *name;
    bool is_other_stream, waits_for_event, host_waits;
};

// A busy stream has yet to read a block that the host has already freed, when a second block is
// taken and cleared. Whether or not the two are the same memory, the read must see the old words.
static cb_status reuse(lab *on, const second_taker &taker, cudaStream_t other, cudaEvent_t freed) {
    constexpr int64_t BYTES = 64 * MIB;
    cudaStream_t busy = on->context->stream, second = taker.is_other_stream ? other : busy;
    cudaMemPool_t pool;
    void *block = nullptr;
    TRY(make_pool(on, &pool));
    TRY(take_stock(on, pool, REUSE, taker.name, BYTES, [&] {
        TRY_CUDA(cudaMallocFromPoolAsync(&block, BYTES, pool, busy));
        TRY_CUDA(cudaMemcpyAsync(block, on->source, BYTES, cudaMemcpyDefault, busy));
        TRY(hold_stream(busy, 50));
        TRY_CUDA(cudaMemcpyAsync(on->out, block, BYTES, cudaMemcpyDefault, busy));
        TRY_CUDA(cudaFreeAsync(block, busy));
        TRY_CUDA(cudaEventRecord(freed, busy));
        TRY_CUDA(taker.waits_for_event ? cudaStreamWaitEvent(second, freed) : cudaSuccess);
        TRY_CUDA(taker.host_waits ? cudaEventSynchronize(freed) : cudaSuccess);
        TRY_CUDA(cudaMallocFromPoolAsync(&block, BYTES, pool, second));
        return status_of(cudaMemsetAsync(block, 0, BYTES, second), "clearing a block");
    }));
    TRY(check_out(on, taker.name, BYTES / sizeof(uint32_t), word_at));
    TRY_CUDA(cudaFreeAsync(block, second));
    return status_of(cudaMemPoolDestroy(pool), "destroying a pool");
}

static cb_status allocator(lab *on) {
    static const second_taker TAKERS[] = {{"on the same stream"},
                                          {"on another", true},
                                          {"there, after an event", true, true},
                                          {"there, after a sync", true, false, true}};
    cudaStream_t other = nullptr;
    cudaEvent_t freed = nullptr;
    TRY(fragment(on));
    TRY_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    TRY_CUDA(cudaEventCreateWithFlags(&freed, cudaEventDisableTiming));
    for (const second_taker &taker : TAKERS)
        TRY(reuse(on, taker, other, freed));
    TRY_CUDA(cudaEventDestroy(freed));
    return status_of(cudaStreamDestroy(other), "destroying a stream");
}

PROBE(allocator, "How much more does a stream-ordered pool reserve than is live?")
