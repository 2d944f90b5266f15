// What one instruction costs, by the SM's own clock. For its latency, one warp runs a chain in
// which each instruction needs the result of the one before. For its throughput, a whole block runs
// several such chains a warp, so that the SM always has one ready.
//
// A chain is a struct: step() is the instruction, result() a word that the host checks against
// expected(). Operands arrive as kernel parameters, so the compiler cannot fold the steps together.
#include "common/swizzle.cuh"
#include "harness/probes/lab.cuh"

#include <ptx/convert.cuh>
#include <ptx/mma.cuh>
#include <ptx/timer.cuh>
#include <ptx/tma.cuh>
#include <ptx/wgmma.cuh>

constexpr int MOST_THREADS = 1024, CHAINS = 4, WARPGROUP = 4 * WARP;
constexpr int LAP = 256, WGMMA_LAP = 16; // instructions between two branches
constexpr int LAPS = 256;
constexpr int PASSES = 2; // the first fills the instruction cache, and the last one counts
constexpr uint32_t BF16_ONES = 0x3f803f80;

struct operands {
    float one = 1;
    uint32_t multiplier = WORD_STEP, ones = BF16_ONES;
    uint32_t selector = 0x3021; // turns the three low bytes round
};

struct report {
    uint32_t results[MOST_THREADS]; // each thread's, summed over its chains
    uint32_t ended[PASSES][MOST_THREADS];
};

// ---- Arithmetic. `seed` differs between lanes and between chains, so none can stand for another.

template <typename Real>
struct counting_chain {
    Real value, one;
    __device__ void start(int seed, const operands &given) {
        value = seed, one = given.one;
    }
    __device__ uint32_t result() const {
        return (uint32_t)value;
    }
    static uint32_t expected(int seed, int steps) {
        return seed + steps;
    }
};

struct ffma_chain : counting_chain<float> {
    __device__ void step() {
        value = fmaf(value, one, 1);
    }
};

struct dadd_chain : counting_chain<double> {
    __device__ void step() {
        value += one;
    }
};

struct word_chain {
    uint32_t value, operand;
    __device__ uint32_t result() const {
        return value;
    }
};

struct imad_chain : word_chain {
    __device__ void start(int seed, const operands &given) {
        value = seed, operand = given.multiplier;
    }
    __device__ void step() {
        value = value * operand + operand;
    }
    static uint32_t expected(uint32_t seed, int steps) {
        for (int i = 0; i < steps; i++)
            seed = seed * WORD_STEP + WORD_STEP;
        return seed;
    }
};

struct prmt_chain : word_chain {
    __device__ void start(int seed, const operands &given) {
        value = seed, operand = given.selector;
    }
    __device__ void step() {
        value = __byte_perm(value, value, operand);
    }
    static uint32_t expected(uint32_t seed, int steps) {
        for (int i = 0; i < steps % 3; i++)
            seed = seed >> 8 | (seed & 0xff) << 16;
        return seed;
    }
};

// The pair is read back as one float, which rounds to its own upper half.
struct f2fp_chain : word_chain {
    __device__ void start(int seed, const operands &given) {
        value = upper_half(seed), operand = __float_as_uint(given.one);
    }
    __device__ void step() {
        value = round_pair_with_relu(__uint_as_float(operand), __uint_as_float(value));
    }
    SHARED_FUNCTION uint32_t upper_half(int seed) {
        return (0x4000 + seed) << 16;
    }
    static uint32_t expected(int seed, int) {
        return upper_half(seed) | (BF16_ONES & 0xffff);
    }
};

// x = 2^-x settles at 0.6412 from any start, however the approximation rounds.
struct mufu_chain : word_chain {
    __device__ void start(int seed, const operands &) {
        value = __float_as_uint((float)seed);
    }
    __device__ void step() {
        asm volatile("{ .reg .f32 x; neg.f32 x, %0; ex2.approx.ftz.f32 %0, x; }" : "+r"(value));
    }
    __device__ uint32_t result() const {
        return (uint32_t)(1024 * __uint_as_float(value));
    }
    static uint32_t expected(int, int) {
        return (uint32_t)(1024 * 0.6412);
    }
};

// ---- Movement. The rings have odd lengths, so that a chain does not end where it began.

struct shfl_chain : word_chain {
    static constexpr int RING = WARP - 1; // lanes
    __device__ void start(int seed, const operands &) {
        value = seed, operand = (seed % WARP + 1) % RING;
    }
    __device__ void step() {
        value = __shfl_sync(ALL_LANES, value, operand);
    }
    static uint32_t expected(int seed, int steps) {
        return seed / WARP * WARP + (seed % WARP + steps) % RING;
    }
};

// A lane's value is an address in a row of shared memory. The first word that it loads from there
// is its address in the next row. Lanes lie BYTES apart, so no bank has more than its share, and
// they find their words WORD_BYTES apart.
template <int BYTES, int WORD_BYTES = BYTES>
struct chasing_chain {
    static constexpr int ROWS = 7, ROW = WARP * sizeof(uint4);
    uint32_t address, base;
    __device__ void start(int seed, const operands &) {
        __shared__ uint4 rows[ROWS][WARP];
        const int lane = seed % WARP;
        base = shared_address(rows);
        address = base + expected(seed, 0);
        if (seed < WARP) // the first chain of the first warp
            for (int row = 0; row < ROWS; row++)
                reinterpret_cast<uint32_t *>(rows[row])[lane * WORD_BYTES / sizeof(uint32_t)] =
                    base + expected(lane, row + 1);
    }
    __device__ uint32_t result() const {
        return address - base;
    }
    SHARED_FUNCTION uint32_t expected(int seed, int steps) {
        return (seed / WARP + steps) % ROWS * ROW + seed % WARP * BYTES;
    }
};

struct lds_chain : chasing_chain<sizeof(uint32_t)> {
    __device__ void step() {
        asm volatile("ld.volatile.shared.b32 %0, [%0];" : "+r"(address)::"memory");
    }
};

struct lds_128_chain : chasing_chain<sizeof(uint4)> {
    __device__ void step() {
        asm volatile("{ .reg .b32 y, z, w; ld.volatile.shared.v4.b32 {%0, y, z, w}, [%0]; }"
                     : "+r"(address)::"memory");
    }
};

// Lane l names 16 bytes, but its first register gets word l of the first matrix.
struct ldsm_chain : chasing_chain<sizeof(uint4), sizeof(uint32_t)> {
    __device__ void step() {
        asm volatile("{ .reg .b32 y, z, w;\n"
                     "  ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, y, z, w}, [%0]; }"
                     : "+r"(address)::"memory");
    }
};

// ---- Tensor cores. Both factors are all ones, so a product adds its K to every accumulator.

constexpr int PRODUCT_K = 16;

struct hmma_chain {
    float sums[4];
    uint32_t ones;
    __device__ void start(int seed, const operands &given) {
        ones = given.ones;
        for (float &sum : sums)
            sum = seed;
    }
    __device__ void step() {
        mma_16x8x16(sums, {ones, ones, ones, ones}, ones, ones);
    }
    __device__ uint32_t result() const {
        return (uint32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
    }
    static uint32_t expected(int seed, int steps) {
        return 4 * (seed + PRODUCT_K * steps);
    }
};

// ---- The kernels

// A warp may read the clock behind a barrier before it has waited there (BAR.SYNC.DEFER_BLOCKING).
// So a pass is timed from the end of the one before.
template <typename Lap, typename Drain>
DEVICE_FUNCTION void time_laps(report *out, Lap lap, Drain drain) {
#pragma unroll 1
    for (int pass = 0; pass < PASSES; pass++) {
        __syncthreads(); // shared memory is written, and the warps start together
#pragma unroll 1
        for (int i = 0; i < LAPS; i++)
            lap();
        drain();
        out->ended[pass][threadIdx.x] = sm_cycles();
    }
}

template <typename Chain, int COUNT>
static __global__ void __launch_bounds__(MOST_THREADS) chain_kernel(operands given, report *out) {
    Chain chains[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        chains[i].start(i * MOST_THREADS + threadIdx.x, given);
    const auto lap = [&] {
#pragma unroll
        for (int i = 0; i < LAP; i++)
            chains[i % COUNT].step();
    };
    time_laps(out, lap, [] {});
    uint32_t sum = 0;
    for (const Chain &chain : chains)
        sum += chain.result();
    out->results[threadIdx.x] = sum;
}

// Fills the tile. The shuffle keeps ptxas from working the descriptor out again on every lap.
template <int ROWS>
DEVICE_FUNCTION uint64_t describe_ones(swizzled_tile<ROWS> &tile) {
#pragma unroll 1
    for (int i = threadIdx.x; i < ROWS * ROW_CHUNKS; i += blockDim.x)
        tile.chunks[i / ROW_CHUNKS][i % ROW_CHUNKS] = {BF16_ONES, BF16_ONES, BF16_ONES, BF16_ONES};
    return __shfl_sync(ALL_LANES, tile_descriptor(tile, 0), 0);
}

// A wgmma does not wait for the one before it, so for its latency the warpgroup waits after each.
template <int WIDTH, bool WAITS>
static __global__ void __launch_bounds__(2 * WARPGROUP) wgmma_kernel(report *out) {
    __shared__ swizzled_tile<64> a;
    __shared__ swizzled_tile<WIDTH> b;
    const uint64_t of_a = describe_ones(a), of_b = describe_ones(b);
    fence_async_proxy(); // these writes come before wgmma's reads
    float sums[WIDTH / 2] = {};
    const auto lap = [&] {
#pragma unroll
        for (int i = 0; i < WGMMA_LAP; i++) {
            if (WAITS || i == 0)
                wgmma_fence();
            wgmma(sums, of_a, of_b, true);
            if (WAITS || i == WGMMA_LAP - 1)
                wgmma_commit();
            if (WAITS)
                wgmma_wait<0>();
        }
        if (!WAITS)
            wgmma_wait<1>();
    };
    time_laps(out, lap, [&] { wgmma_finish(sums); });
    uint32_t sum = 0;
    for (const float each : sums)
        sum += (uint32_t)each;
    out->results[threadIdx.x] = sum;
}

// ---- The host

static const heading LATENCY = {"latency", "instruction", "cycles"};
static const heading THROUGHPUT = {"throughput", "instruction", "instructions a cycle on an SM"};

// From the last warp's end in one pass to that in the next. The clock's 32 bits may wrap in
// between.
static int64_t cycles_in(const report &of, int threads) {
    int64_t latest[PASSES] = {};
    for (int pass = 0; pass < PASSES; pass++)
        for (int thread = 0; thread < threads; thread++)
            latest[pass] =
                greater(latest[pass], (int32_t)(of.ended[pass][thread] - of.ended[0][0]));
    return latest[PASSES - 1] - latest[PASSES - 2];
}

struct experiment {
    const char *name;
    bool is_latency;
    int threads;
    int instructions; // of all its warps in one pass
};

template <typename Expected, typename Kernel, typename... Arguments>
static cb_status measure(lab *on, experiment tried, Expected expected, Kernel kernel,
                         Arguments... arguments) {
    timing timed;
    const uint32_t *words = nullptr;
    TRY(time_on_host(on, 1, &timed, [&] {
        return launch(on->context, kernel, {1, dim3(tried.threads)}, arguments...,
                      reinterpret_cast<report *>(on->out));
    }));
    TRY(fetch(on, on->out, sizeof(report) / sizeof *words, &words));
    const report &got = *reinterpret_cast<const report *>(words);
    TRY(check_on_host(on, tried.name, got.results, tried.threads, expected));
    const double each = (double)cycles_in(got, tried.threads) / tried.instructions;
    note_at(on, tried.is_latency ? &LATENCY : &THROUGHPUT, "measured", tried.name,
            tried.is_latency ? each : 1 / each);
    return CB_SUCCESS;
}

template <typename Chain, int COUNT>
static uint32_t expected_of_chains(int64_t thread) {
    uint32_t sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += Chain::expected(i * MOST_THREADS + thread, PASSES * LAPS * LAP / COUNT);
    return sum;
}

template <typename Chain>
static cb_status try_chain(lab *on, const char *name) {
    TRY(measure(on, {name, true, WARP, LAPS * LAP}, expected_of_chains<Chain, 1>,
                chain_kernel<Chain, 1>, operands{}));
    return measure(on, {name, false, MOST_THREADS, MOST_THREADS / WARP * LAPS * LAP},
                   expected_of_chains<Chain, CHAINS>, chain_kernel<Chain, CHAINS>, operands{});
}

// The four warps' HGMMA counts as one instruction.
template <int WIDTH>
static cb_status try_wgmma(lab *on, const char *name) {
    constexpr int STEPS = LAPS * WGMMA_LAP;
    const auto expected = [](int64_t) -> uint32_t {
        return WIDTH / 2 * PASSES * STEPS * PRODUCT_K;
    };
    TRY(measure(on, {name, true, WARPGROUP, STEPS}, expected, wgmma_kernel<WIDTH, true>));
    return measure(on, {name, false, 2 * WARPGROUP, 2 * STEPS}, expected,
                   wgmma_kernel<WIDTH, false>);
}

static cb_status instructions(lab *on) {
    TRY(try_chain<ffma_chain>(on, "FFMA"));
    TRY(try_chain<imad_chain>(on, "IMAD"));
    TRY(try_chain<prmt_chain>(on, "PRMT"));
    TRY(try_chain<dadd_chain>(on, "DADD"));
    TRY(try_chain<mufu_chain>(on, "MUFU.EX2"));
    TRY(try_chain<shfl_chain>(on, "SHFL.IDX"));
    TRY(try_chain<lds_chain>(on, "LDS"));
    TRY(try_chain<lds_128_chain>(on, "LDS.128"));
    TRY(try_chain<ldsm_chain>(on, "LDSM.16.M88.4"));
    if (on->context->arch < AMPERE) {
        remark(on, "F2FP and HMMA on bf16 need sm_80, and HGMMA needs sm_90a");
        return CB_SUCCESS;
    }
    TRY(try_chain<f2fp_chain>(on, "F2FP.RELU.BF16"));
    TRY(try_chain<hmma_chain>(on, "HMMA.16816"));
    if (on->context->arch != HOPPER) {
        remark(on, "HGMMA needs sm_90a");
        return CB_SUCCESS;
    }
    TRY(try_wgmma<64>(on, "HGMMA.64x64x16"));
    return try_wgmma<256>(on, "HGMMA.64x256x16");
}

PROBE(instructions, "What are the latency and the throughput of the common instructions?")
