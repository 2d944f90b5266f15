#include "harness/probes/lab.cuh"

#include <ptx/system.cuh>

static __global__ void source_kernel(uint32_t *source, int64_t count) {
    for (int64_t i = first_item(); i < count; i += item_step())
        source[i] = word_at(i);
}

static __global__ void hold_kernel(uint64_t nanoseconds) {
    dawdle(nanoseconds);
}

cb_status hold_stream(cudaStream_t stream, int milliseconds) {
    const cudaLaunchConfig_t one_thread = {1, 1, 0, stream};
    return status_of(start_kernel(one_thread, hold_kernel, milliseconds * uint64_t{1'000'000}),
                     "launching a kernel");
}

cb_status stock_lab(lab *on) {
    constexpr int64_t SOURCE_WORDS = BUFFER_WORDS + KIB; // with room to start at an offset
    if (!on->out) {
        uint32_t *source = nullptr;
        TRY_CUDA(cudaMalloc(&source, SOURCE_WORDS * sizeof *source));
        TRY(launch(on->context, source_kernel, grid_stride(on->context, SOURCE_WORDS), source,
                   SOURCE_WORDS));
        TRY(hold_stream(on->context->stream, 0)); // loads it
        on->source = source;
        TRY_CUDA(cudaMalloc(&on->out, BUFFER_BYTES));
    }
    TRY_CUDA(cudaMemsetAsync(on->out, (uint8_t)POISON, BUFFER_BYTES, on->context->stream));
    return status_of(cudaStreamSynchronize(on->context->stream), "stocking the lab");
}

cb_status fetch(lab *on, uint32_t *words, int64_t count, const uint32_t **fetched) {
    static uint32_t *pinned;
    static int64_t room;
    if (count > room) {
        TRY_CUDA(cudaFreeHost(pinned));
        pinned = nullptr;
        room = 0;
        TRY_CUDA(cudaMallocHost(&pinned, count * sizeof *words));
        room = count;
    }
    cudaStream_t stream = on->context->stream;
    TRY_CUDA(cudaMemcpyAsync(pinned, words, count * sizeof *words, cudaMemcpyDefault, stream));
    TRY_CUDA(cudaMemsetAsync(words, (uint8_t)POISON, count * sizeof *words, stream));
    *fetched = pinned;
    return status_of(cudaStreamSynchronize(stream), "running a probe's kernels");
}
