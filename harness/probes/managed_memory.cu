// Managed memory moves when it is touched, a fault at a time, unless the driver is told more. The
// host writes a buffer; a kernel reads it twice; the host reads it; and the kernel reads it again.
// The buffer is small, and nothing is oversubscribed.
#include "harness/probes/lab.cuh"

constexpr int BLOCKS = 1024, THREADS = 256, GRID = BLOCKS * THREADS;
constexpr int64_t BYTES = 64 * MIB, WORDS = BYTES / sizeof(uint32_t);

static __global__ void read_kernel(const uint32_t *words, uint32_t *out) {
    uint32_t sum = 0;
#pragma unroll 8
    for (int64_t i = first_item(); i < WORDS; i += GRID)
        sum += words[i];
    out[first_item()] = sum;
}

struct treatment {
    const char *name;
    bool prefetches, is_read_mostly, stays_on_host;
};

static cb_status advise(const treatment &how, uint32_t *words, cudaMemLocation card) {
    const cudaMemLocation host = {cudaMemLocationTypeHost};
    if (how.is_read_mostly) // each reader gets a copy, and keeps it until someone writes
        TRY_CUDA(cudaMemAdvise(words, BYTES, cudaMemAdviseSetReadMostly, card));
    if (how.stays_on_host) { // the card reads it over the link, with no fault
        TRY_CUDA(cudaMemAdvise(words, BYTES, cudaMemAdviseSetPreferredLocation, host));
        TRY_CUDA(cudaMemAdvise(words, BYTES, cudaMemAdviseSetAccessedBy, card));
    }
    return CB_SUCCESS;
}

// A first touch cannot be repeated, so each reading is of one call. It includes the prefetch.
static cb_status read_on_card(lab *on, const treatment &how, const char *when, uint32_t *words,
                              cudaMemLocation card) {
    static const heading SPEED = {"a kernel reads 64 MiB", "treatment", "GB/s"};
    timing timed;
    TRY(time_on_host(on, 1, &timed, [&] {
        if (how.prefetches)
            TRY_CUDA(cudaMemPrefetchAsync(words, BYTES, card, 0, on->context->stream));
        return launch(on->context, read_kernel, {BLOCKS, THREADS}, words, on->out);
    }));
    note_at(on, &SPEED, when, how.name, gb_per_second(BYTES, timed));
    return check_out(on, how.name, GRID,
                     [](int64_t thread) { return sum_of_words(thread, GRID, WORDS / GRID); });
}

static cb_status try_treatment(lab *on, const treatment &how) {
    const cudaMemLocation card = {cudaMemLocationTypeDevice, on->context->device};
    uint32_t *words = nullptr;
    TRY_CUDA(cudaMallocManaged(&words, BYTES));
    for (int64_t i = 0; i < WORDS; i++)
        words[i] = word_at(i);
    TRY(advise(how, words, card));
    TRY(read_on_card(on, how, "first touch", words, card));
    TRY(read_on_card(on, how, "second", words, card));
    TRY(check_on_host(on, "what the host reads back", words, WORDS, word_at));
    TRY(read_on_card(on, how, "after the host read it", words, card));
    return status_of(cudaFree(words), "freeing managed memory");
}

static cb_status managed_memory(lab *on) {
    static const treatment TREATMENTS[] = {
        {.name = "none"},
        {.name = "prefetched", .prefetches = true},
        {.name = "read mostly", .is_read_mostly = true},
        {.name = "kept on the host", .stays_on_host = true},
    };
    int takes_faults = 0;
    cudaFuncAttributes loaded; // so that no reading includes loading the kernel
    TRY_CUDA(cudaDeviceGetAttribute(&takes_faults, cudaDevAttrConcurrentManagedAccess,
                                    on->context->device));
    if (!takes_faults)
        return refuse(CB_UNSUPPORTED, "this system does not move managed memory on demand");
    TRY_CUDA(cudaFuncGetAttributes(&loaded, (const void *)read_kernel));
    for (const treatment &how : TREATMENTS)
        TRY(try_treatment(on, how));
    return CB_SUCCESS;
}

PROBE(managed_memory, "What does a first touch of managed memory cost, and what do hints save?")
