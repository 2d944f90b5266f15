// Which cards can reach each other's memory, and how a kernel's reads of a peer's compare with
// having a copy made first. This card counts as its own nearest peer.
#include "harness/probes/lab.cuh"

constexpr int64_t BYTES = 128 * MIB, WORDS = BYTES / sizeof(uint32_t);

static __global__ void copy_kernel(const uint4 *from, uint4 *to) {
#pragma unroll 4
    for (int64_t i = first_item(); i < BYTES / (int64_t)sizeof(uint4); i += item_step())
        to[i] = from[i];
}

static cb_status note_access(lab *on, int devices) {
    static const heading ACCESS = {"access", "to the memory of", "1 if it can"};
    for (int reader = 0; reader < devices; reader++)
        for (int owner = 0; owner < devices; owner++) {
            int can = 1;
            TRY_CUDA(reader == owner ? cudaSuccess : cudaDeviceCanAccessPeer(&can, reader, owner));
            note_at(on, &ACCESS, path_of("from GPU %d", reader).text, path_of("GPU %d", owner).text,
                    can);
        }
    return CB_SUCCESS;
}

template <typename Call>
static cb_status try_way(lab *on, const char *way, int owner, Call call) {
    static const heading SPEED = {"bringing 128 MiB here", "from the memory of", "GB/s"};
    const path place = path_of("GPU %d%s", owner, owner == on->context->device ? " (local)" : "");
    timing timed;
    TRY(time_on_device(on, &timed, call));
    note_at(on, &SPEED, way, place.text, gb_per_second(BYTES, timed));
    return check_out(on, way, WORDS, word_at); // which finds access that is only reported
}

static cb_status try_owner(lab *on, int owner) {
    const int own = on->context->device;
    cudaStream_t stream = on->context->stream;
    uint4 *theirs = nullptr;
    TRY_CUDA(cudaSetDevice(owner));
    TRY_CUDA(cudaMalloc(&theirs, BYTES));
    TRY_CUDA(cudaSetDevice(own));
    const bool reaches = allow_access(own, owner) == CB_SUCCESS;
    TRY_CUDA(cudaMemcpyAsync(theirs, on->source, BYTES, cudaMemcpyDefault, stream));
    TRY(try_way(on, "cudaMemcpyAsync", owner, [&] { // through the host, if there is no access
        return status_of(cudaMemcpyAsync(on->out, theirs, BYTES, cudaMemcpyDefault, stream),
                         "copying");
    }));
    if (reaches)
        TRY(try_way(on, "a kernel's loads", owner, [&] {
            return launch(on->context, copy_kernel, grid_stride(on->context, WORDS), theirs,
                          reinterpret_cast<uint4 *>(on->out));
        }));
    return status_of(cudaFree(theirs), "freeing a peer's memory");
}

static cb_status peers(lab *on) {
    int devices = 0;
    TRY_CUDA(cudaGetDeviceCount(&devices));
    if (devices == 1)
        remark(on, "there is only one GPU, so nothing remote was measured");
    if (devices > CB_MAX_RANKS)
        remark(on, "the access matrix shows the first %d GPUs", CB_MAX_RANKS);
    TRY(note_access(on, lesser(devices, CB_MAX_RANKS)));
    for (int owner = 0; owner < devices; owner++)
        TRY(try_owner(on, owner));
    return CB_SUCCESS;
}

PROBE(peers, "Which GPUs reach each other, and what does a remote read cost?")
