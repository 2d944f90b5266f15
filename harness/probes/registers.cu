// A thread that keeps a patch of SIDE x SIDE sums does SIDE^2 multiplications for 2 SIDE loads. A
// larger patch needs fewer loads but more registers: first the SM holds fewer warps, and then the
// patch no longer fits in the 255 that a thread may have.
#include "harness/probes/lab.cuh"

constexpr int THREADS = 128, ACROSS = 16, DOWN = THREADS / ACROSS, DEPTH = 16;
constexpr int BLOCKS_PER_SM = 48; // whole waves at almost any occupancy
constexpr int PRODUCTS = 32768;   // of a thread, roughly

// Small integers, so that every sum is exact. A thread's factors are DOWN or ACROSS apart.
SHARED_FUNCTION int factor_at(int k, int place) {
    return (int)(word_at(k * 1000 + place) >> 30) - 1;
}

template <int SIDE>
static __global__ void __launch_bounds__(THREADS) patch_kernel(int steps, uint32_t *out) {
    constexpr int PLACES = SIDE * (DOWN + ACROSS);
    __shared__ float factors[DEPTH][PLACES];
    for (int i = threadIdx.x; i < DEPTH * PLACES; i += THREADS)
        factors[i / PLACES][i % PLACES] = factor_at(i / PLACES, i % PLACES);
    __syncthreads(); // the factors are written

    float sums[SIDE][SIDE] = {};
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        const float *a = &factors[step % DEPTH][threadIdx.x / ACROSS],
                    *b = &factors[step % DEPTH][SIDE * DOWN + threadIdx.x % ACROSS];
#pragma unroll
        for (int i = 0; i < SIDE; i++)
#pragma unroll
            for (int j = 0; j < SIDE; j++)
                sums[i][j] = fmaf(a[i * DOWN], b[j * ACROSS], sums[i][j]);
    }
    float total = 0;
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++)
        total += sums[i / SIDE][i % SIDE];
    out[first_item()] = (int)total;
}

static uint32_t total_of(int thread, int side, int steps) {
    int total = 0;
    for (int k = 0; k < DEPTH; k++)
        for (int i = 0; i < side * side; i++)
            total += factor_at(k, i / side * DOWN + thread / ACROSS) *
                     factor_at(k, side * DOWN + i % side * ACROSS + thread % ACROSS);
    return total * (steps / DEPTH);
}

static const char AXIS[] = "side of a thread's patch";
static const heading SPEED = {"speed", AXIS, "TFLOP/s"},
                     OCCUPANCY = {"occupancy", AXIS, "warps an SM"},
                     STORAGE = {"storage", AXIS, "words a thread"};

template <int SIDE>
static cb_status try_patch(lab *on) {
    const int blocks = on->context->sm_count * BLOCKS_PER_SM;
    const int steps = round_up(PRODUCTS / (SIDE * SIDE), DEPTH);
    timing timed;
    TRY(time_kernel(on, &timed, patch_kernel<SIDE>, {dim3(blocks), THREADS}, steps, on->out));
    uint32_t totals[THREADS];
    for (int thread = 0; thread < THREADS; thread++)
        totals[thread] = total_of(thread, SIDE, steps);
    TRY(check_out(on, "a patch's total", blocks * THREADS,
                  [&](int64_t thread) { return totals[thread % THREADS]; }));

    const auto *kernel = (const void *)patch_kernel<SIDE>;
    cudaFuncAttributes compiled;
    int resident = 0;
    TRY_CUDA(cudaFuncGetAttributes(&compiled, kernel));
    TRY_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, THREADS, 0));
    note(on, &SPEED, "fp32", SIDE, 2e-6 * blocks * THREADS * steps * SIDE * SIDE / timed.us);
    note(on, &OCCUPANCY, "resident", SIDE, (double)resident * THREADS / WARP);
    note(on, &STORAGE, "in registers", SIDE, compiled.numRegs);
    note(on, &STORAGE, "spilled", SIDE, (double)compiled.localSizeBytes / sizeof(float));
    return CB_SUCCESS;
}

static cb_status registers(lab *on) {
    cb_status (*const patches[])(lab *) = {try_patch<2>,  try_patch<4>,  try_patch<6>,
                                           try_patch<8>,  try_patch<10>, try_patch<12>,
                                           try_patch<14>, try_patch<16>, try_patch<18>};
    for (const auto patch : patches)
        TRY(patch(on));
    return CB_SUCCESS;
}

PROBE(registers, "How much work should a thread have, as its registers crowd out other warps?")
