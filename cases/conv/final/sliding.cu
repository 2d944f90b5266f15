// The path for long filters over few channels, such as an audio signal's one. With so few filters
// the tensor cores would multiply mostly zeros, so the work falls to the fp32 units of any card.
//
// A block takes one filter and a stretch of one row. A thread owns 12 neighbouring outputs, and
// slides a window of 24 samples under 12 taps at a time: six loads for 144 multiply-adds.
#include "conv/final/paths.cuh"

#include <ptx/shared.cuh>

// Threads whose runs lie 48 bytes apart load 16 bytes each with no bank conflict.
constexpr int RUN = 12, THREADS = 128, TILE = RUN * THREADS, STAGED_TAPS = 32 * RUN;

DEVICE_FUNCTION void load_run(float *to, const float *from) {
#pragma unroll
    for (int i = 0; i < RUN; i += 4) {
        const packed<float, 4> quad = *reinterpret_cast<const packed<float, 4> *>(from + i);
#pragma unroll
        for (int j = 0; j < 4; j++)
            to[i + j] = quad.values[j];
    }
}

// The last taps go one by one. Zeros in place of those that are missing would let in a NaN.
DEVICE_FUNCTION void slide(float (&sums)[RUN], const float *samples, const float *weights,
                           int count) {
    float window[2 * RUN], taps[RUN];
    load_run(window, samples);
    int tap = 0;
#pragma unroll 2
    for (; tap + RUN <= count; tap += RUN) {
        load_run(window + RUN, samples + tap + RUN);
        load_run(taps, weights + tap);
#pragma unroll
        for (int i = 0; i < RUN * RUN; i++)
            sums[i % RUN] += window[i % RUN + i / RUN] * taps[i / RUN];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            window[i] = window[RUN + i];
    }
#pragma unroll 1
    for (; tap < count; tap++)
#pragma unroll
        for (int i = 0; i < RUN; i++)
            sums[i] += samples[tap + i] * weights[tap];
}

// All of a thread's loads are in flight before it converts the first.
DEVICE_FUNCTION void stage_samples(float *samples, const conv_problem &job, const window &corner,
                                   const tap &first, int count) {
    constexpr int LOADS = (TILE + STAGED_TAPS) / THREADS;
    static_assert(LOADS * THREADS == TILE + STAGED_TAPS);
    const int left = corner.column + first.across + (int)threadIdx.x,
              end = min(job.across.size - left, count - (int)threadIdx.x);
    const uint16_t *row = reinterpret_cast<const uint16_t *>(
        value_at(job, {corner.image, corner.row, 0}, {first.down, 0, first.channel}));
    uint16_t bits[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const bool is_inside = (i * THREADS >= -left) & (i * THREADS < end);
        bits[i] = row && is_inside ? row[(int64_t)(left + i * THREADS) * job.channels] : 0;
    }
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        samples[threadIdx.x + i * THREADS] = widened(job.type, bits[i]);
}

static __global__ void __launch_bounds__(THREADS, 6)
    sliding_kernel(conv_problem job, int stretches) {
    __shared__ __align__(16) float samples[TILE + STAGED_TAPS], weights[STAGED_TAPS];
    const int filter = (int)blockIdx.y, left = (int)blockIdx.x % stretches * TILE;
    const int64_t first_pixel = (int64_t)(blockIdx.x / stretches) * job.across.outputs + left;
    const window corner = window_of(job, (unsigned)first_pixel);
    float sums[RUN] = {};
    let_next_grid_start();
    wait_for_previous_grid();
    for (int line = 0; line < job.down.taps * job.channels; line++) {
        const int r = line / job.channels, channel = line % job.channels;
        const bf16 *taps =
            &job.filter[filter * job.depth + r * job.across.taps * job.channels + channel];
        for (int first = 0; first < job.across.taps; first += STAGED_TAPS) {
            const int count = min(STAGED_TAPS, job.across.taps - first);
            stage_samples(samples, job, corner, {r * job.down.dilation, first, channel},
                          TILE + count);
            for (int i = threadIdx.x; i < count; i += THREADS)
                weights[i] = value_of(job, taps + (first + i) * job.channels);
            __syncthreads(); // the samples and the weights are written
            slide(sums, &samples[threadIdx.x * RUN], weights, count);
            __syncthreads(); // and have been read
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++)
        samples[threadIdx.x * RUN + i] = sums[i];
    __syncthreads(); // the sums are written, and leave with neighbours side by side
    for (int i = threadIdx.x; i < min(TILE, job.across.outputs - left); i += THREADS)
        finish_element(job.out, first_pixel + i, filter, samples[i]);
}

static dim3 grid_for(const conv_problem &job) {
    return dim3(job.images * job.down.outputs * ceil_div(job.across.outputs, TILE), job.filters);
}

// An SM makes 128 multiply-adds a cycle.
void list_sliding(const cb_context *context, const conv_problem &job, plan_visitor *visit,
                  void *state) {
    constexpr int64_t MOST = 1 << 29, MOST_CHANNELS = 16;
    if (job.groups > 1 || job.channels > MOST_CHANNELS || job.across.taps < RUN ||
        job.across.stride > 1 || job.across.dilation > 1 || job.filters > UINT16_MAX ||
        greater(job.pixels, job.depth) > MOST)
        return;
    const dim3 grid = grid_for(job);
    const int64_t staged = ceil_div(job.across.taps, STAGED_TAPS) * TILE + 2 * job.across.taps;
    const double lines = (double)job.down.taps * job.channels;
    const matmul_plan plan = {
        .path = SLIDING_PATH,
        .splits = 1,
        .work = {.tiles = (double)ceil_div((int64_t)grid.x * grid.y, context->sm_count),
                 .cycles = (double)job.depth * TILE / 128,
                 .bytes = (double)staged * lines * sizeof(bf16),
                 .rounds = lines,
                 .steps = lines * (job.across.taps % RUN)}};
    visit(state, &plan);
}

cb_status convolve_sliding(cb_context *context, const conv_problem &job) {
    return launch(context, sliding_kernel,
                  {.grid = grid_for(job), .block = THREADS, .starts_early = true}, job,
                  (int)ceil_div(job.across.outputs, TILE));
}
