// What a launch costs, and what is saved by not making it. Fusing mostly saves the trip through
// memory, and it loses once the fused kernel computes the same thing too many times.
#include "harness/probes/lab.cuh"

// ---- Launches: a chain of kernels that do next to nothing.

constexpr int LAUNCHES = 200;

static __global__ void count_kernel(uint32_t *count, bool is_first) {
    let_next_grid_start();
    wait_for_previous_grid();
    *count = is_first ? 1 : *count + 1;
}

template <typename Chain>
static cb_status time_chain(lab *on, const char *name, Chain chain) {
    static const heading COST = {"launches", "a chain of 200", "µs a kernel"};
    timing timed;
    TRY(time_on_host(on, 9, &timed, chain));
    note_at(on, &COST, "to queue", name, timed.returned_us / LAUNCHES);
    note_at(on, &COST, "to complete", name, timed.us / LAUNCHES);
    return check_out(on, name, 1, [](int64_t) { return (uint32_t)LAUNCHES; });
}

static cb_status launches(lab *on, bool starts_early) {
    cudaStream_t stream = on->context->stream;
    const auto chain = [&] {
        for (int i = 0; i < LAUNCHES; i++)
            TRY(launch(on->context, count_kernel,
                       {.grid = 1, .block = 1, .starts_early = starts_early}, on->out, i == 0));
        return CB_SUCCESS;
    };
    TRY(time_chain(on, starts_early ? "stream, starting early" : "stream", chain));

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    TRY_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    const cb_status captured = chain();
    TRY_CUDA(cudaStreamEndCapture(stream, &graph));
    TRY(captured);
    TRY_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    TRY(time_chain(on, starts_early ? "graph, starting early" : "graph", [&] {
        return status_of(cudaGraphLaunch(runnable, stream), "launching a graph");
    }));
    TRY_CUDA(cudaGraphExecDestroy(runnable));
    return status_of(cudaGraphDestroy(graph), "destroying a graph");
}

// ---- Fusion: an elementwise step, many times over, and then the sum of TAPS neighbours.

constexpr int64_t WORDS = 32 * MIB;
constexpr int THREADS = 256, WORDS_PER_THREAD = 4, STENCIL = 9;

struct step {
    uint32_t times, plus;
};
constexpr step ONE_STEP = {0x2c9277b5, 12345};

template <int TAPS>
static __global__ void map_kernel(const uint32_t *in, step by, int steps, uint32_t *out) {
    const int first = blockIdx.x * THREADS * WORDS_PER_THREAD + threadIdx.x;
    uint32_t values[WORDS_PER_THREAD * TAPS], sums[WORDS_PER_THREAD] = {};
#pragma unroll
    for (int i = 0; i < WORDS_PER_THREAD * TAPS; i++)
        values[i] = in[first + i / TAPS * THREADS + i % TAPS];
#pragma unroll 1
    for (int done = 0; done < steps; done++)
#pragma unroll
        for (uint32_t &value : values)
            value = value * by.times + by.plus;
#pragma unroll
    for (int i = 0; i < WORDS_PER_THREAD * TAPS; i++)
        sums[i / TAPS] += values[i];
#pragma unroll
    for (int i = 0; i < WORDS_PER_THREAD; i++)
        out[first + i * THREADS] = sums[i];
}

template <int TAPS>
static cb_status map(lab *on, const uint32_t *in, int steps, uint32_t *out) {
    return launch(on->context, map_kernel<TAPS>, {WORDS / THREADS / WORDS_PER_THREAD, THREADS}, in,
                  ONE_STEP, steps, out);
}

template <int TAPS, typename Separate>
static cb_status compare(lab *on, const heading &in, int steps, Separate separate) {
    step all = {1, 0};
    for (int done = 0; done < steps; done++)
        all = {all.times * ONE_STEP.times, all.plus * ONE_STEP.times + ONE_STEP.plus};
    for (int fused = 0; fused < 2; fused++) {
        timing timed;
        TRY(time_on_device(on, &timed, [&] {
            return fused ? map<TAPS>(on, on->source, steps, on->out) : separate();
        }));
        TRY(check_out(on, in.title, WORDS - (TAPS - 1), [=](int64_t i) {
            return sum_of_words(i, 1, TAPS) * all.times + TAPS * all.plus;
        }));
        note(on, &in, fused ? "fused" : "separate", steps, timed.us);
    }
    return CB_SUCCESS;
}

static cb_status launch_and_fusion(lab *on) {
    static const heading CHAIN = {"an elementwise chain", "steps", "µs for 128 MiB"},
                         RECOMPUTED = {"a stencil after the chain", "steps", "µs for 128 MiB"};
    TRY(launches(on, false));
    if (on->context->arch >= HOPPER)
        TRY(launches(on, true));
    for (int steps = 1; steps <= 8; steps *= 2) // a kernel a step
        TRY(compare<1>(on, CHAIN, steps, [&] {
            for (int done = 0; done < steps; done++)
                TRY(map<1>(on, done ? on->out : on->source, 1, on->out));
            return CB_SUCCESS;
        }));
    uint32_t *between = on->out + WORDS;
    for (int steps = 1; steps <= 32; steps *= 2) // fused, every step is done once for each tap
        TRY(compare<STENCIL>(on, RECOMPUTED, steps, [&] {
            TRY(map<1>(on, on->source, steps, between));
            return map<STENCIL>(on, between, 0, on->out);
        }));
    return CB_SUCCESS;
}

PROBE(launch_and_fusion, "What does a launch cost, and when does fusing kernels pay?")
