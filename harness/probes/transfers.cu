// Copies between the host and the card. The copy engines can reach only pinned memory, so the
// calling thread moves anything else through a pinned buffer of the driver's, while it waits.
#include "harness/probes/lab.cuh"

#include <string.h>

constexpr int64_t BYTES = 64 * MIB, WORDS = BYTES / sizeof(uint32_t);
constexpr int CALLS = 5, MOST_PIECES = 8;

struct host_buffer {
    const char *kind, *up, *down;
    uint32_t *words;
};

static cb_status copy(void *to, const void *from, int64_t bytes, cudaStream_t stream) {
    return status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying");
}

// Down and up again, which leaves the source's words in the buffer.
static cb_status round_trip(lab *on, host_buffer host, int64_t bytes) {
    static const heading SPEED = {"bandwidth", "size (KiB)", "GB/s"},
                         RETURN = {"when a call returns", "64 MiB", "µs"};
    cudaStream_t stream = on->context->stream;
    timing down, up;
    memset(host.words, 0, bytes);
    TRY(time_on_host(on, CALLS, &down,
                     [&] { return copy(host.words, on->source, bytes, stream); }));
    TRY(time_on_host(on, CALLS, &up, [&] { return copy(on->out, host.words, bytes, stream); }));
    TRY(check_out(on, host.kind, bytes / sizeof(uint32_t), word_at));
    note(on, &SPEED, host.up, bytes / KIB, gb_per_second(bytes, up));
    note(on, &SPEED, host.down, bytes / KIB, gb_per_second(bytes, down));
    if (bytes == BYTES) {
        note_at(on, &RETURN, "returned", host.up, up.returned_us);
        note_at(on, &RETURN, "completed", host.up, up.us);
    }
    return CB_SUCCESS;
}

// Each piece goes up and comes back on a stream of its own, so one can rise while another falls.
static cb_status overlap(lab *on, const uint32_t *from, uint32_t *to) {
    static const heading OVERLAP = {"overlap", "pieces that make 64 MiB", "µs up and back"};
    cudaStream_t streams[MOST_PIECES];
    for (cudaStream_t &stream : streams)
        TRY_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int pieces = 1; pieces <= MOST_PIECES; pieces *= 2) {
        timing timed;
        memset(to, 0, BYTES);
        TRY(time_on_host(on, CALLS, &timed, [&] {
            for (int64_t i = 0, first = 0; i < pieces; i++, first += WORDS / pieces) {
                TRY(copy(on->out + first, from + first, BYTES / pieces, streams[i]));
                TRY(copy(to + first, on->out + first, BYTES / pieces, streams[i]));
            }
            return CB_SUCCESS;
        }));
        TRY(check_on_host(on, "the pieces that came back", to, WORDS, word_at));
        TRY(check_out(on, "the pieces that went up", WORDS, word_at));
        note(on, &OVERLAP, "pinned", pieces, timed.us);
    }
    for (cudaStream_t stream : streams)
        TRY_CUDA(cudaStreamDestroy(stream));
    return CB_SUCCESS;
}

// The host clears its buffer as soon as the call returns, or once the stream is done. The stream is
// busy, as it usually is, so the race is certain.
static cb_status reuse(lab *on, host_buffer host, bool waits) {
    static const heading LOST = {"a buffer reused", "buffer", "% of the words lost"};
    constexpr int64_t COUNT = MIB / sizeof(uint32_t);
    const uint32_t *arrived = nullptr;
    for (int64_t i = 0; i < COUNT; i++)
        host.words[i] = word_at(i);
    TRY(hold_stream(on->context->stream, 50));
    TRY(copy(on->out, host.words, MIB, on->context->stream));
    TRY_CUDA(waits ? cudaStreamSynchronize(on->context->stream) : cudaSuccess);
    memset(host.words, 0, MIB);
    TRY(fetch(on, on->out, COUNT, &arrived));
    int64_t lost = 0;
    for (int64_t i = 0; i < COUNT; i++)
        lost += arrived[i] != word_at(i);
    note_at(on, &LOST, waits ? "after a wait" : "at once", host.kind, 100.0 * lost / COUNT);
    return waits ? check_on_host(on, "a copy that was waited for", arrived, COUNT, word_at)
                 : CB_SUCCESS;
}

static cb_status transfers(lab *on) {
    static uint32_t ordinary[WORDS];
    host_buffer buffers[] = {{"pageable", "pageable, to the card", "pageable, from it", ordinary},
                             {"pinned", "pinned, to the card", "pinned, from it"}};
    uint32_t *&pinned = buffers[1].words;
    TRY_CUDA(cudaMallocHost(&pinned, 2 * BYTES));
    for (const host_buffer &host : buffers) {
        TRY(reuse(on, host, false));
        TRY(reuse(on, host, true));
        for (int64_t bytes = 4 * KIB; bytes <= BYTES; bytes *= 4)
            TRY(round_trip(on, host, bytes));
    }
    TRY(overlap(on, pinned, pinned + WORDS));
    return status_of(cudaFreeHost(pinned), "freeing pinned memory");
}

PROBE(transfers, "How fast is a copy from the host, and when may its buffer be used again?")
