// The path for sm_80 and later, and for Hopper where the geometry is beyond the copy engine: the
// mma.sync engine, with a source that gathers the windows.
#include "common/fast_divisor.cuh"
#include "common/matmul/warp_kernel.cuh"
#include "conv/final/paths.cuh"

struct tap_divisors {
    fast_divisor channels, taps_across;
};

// A thread keeps its windows in registers, so a chunk costs two comparisons and an addition.
template <int THREADS, int HEIGHT>
struct gathered_windows {
    static constexpr int PASSES = HEIGHT * ROW_CHUNKS / THREADS;
    const conv_problem &job;
    const tap_divisors &by;
    const bf16 *corners[PASSES];
    unsigned rows[PASSES], columns[PASSES], heights[PASSES]; // no height, beyond the last image
    int k = (int)(threadIdx.x % ROW_CHUNKS) * CHUNK_VALUES - ROW_VALUES; // of this thread's chunk
    int down = 0, across = 0;
    int64_t offset = 0;

    __device__ gathered_windows(const conv_problem &job, const tap_divisors &by,
                                const window *windows)
        : job(job), by(by) {
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) {
            const window own = windows[(pass * THREADS + threadIdx.x) / ROW_CHUNKS];
            corners[pass] = job.in + values_to(own.image * job.down.size + own.row, own.column);
            rows[pass] = own.row, columns[pass] = own.column;
            heights[pass] = own.image < job.images ? job.down.size : 0;
        }
        move_on();
    }
    __device__ int64_t values_to(int64_t row, int column) const {
        return (row * job.across.size + column) * pixel_pitch(job);
    }
    __device__ bool is_k_major() const {
        return true;
    }
    __device__ chunk_source chunk(int pass) const {
        const bool is_inside = (k < job.depth) & (rows[pass] + down < heights[pass]) &
                               (columns[pass] + across < (unsigned)job.across.size);
        return {corners[pass] + offset, is_inside ? CHUNK_BYTES : 0};
    }
    __device__ void move_on() {
        k += ROW_VALUES;
        const auto [number, channel] = divide(min(k, (int)job.depth - 1), by.channels);
        const auto [r, s] = divide(number, by.taps_across);
        down = r * job.down.dilation, across = s * job.across.dilation;
        offset = values_to(down, across) + channel - channel % CHUNK_VALUES;
    }
};

template <typename Traits>
static __global__ void __launch_bounds__(Traits::THREADS, 1)
    ampere_kernel(conv_problem job, tap_divisors by, int stages) {
    __shared__ window windows[Traits::HEIGHT];
    const corner at = own_corner<Traits>(job.pixels, job.filters);
    if (threadIdx.x < Traits::HEIGHT)
        windows[threadIdx.x] = window_of(job, at.row + threadIdx.x);
    __syncthreads(); // the windows are written
    multiply_by_warps<Traits>(
        job.out, at, gathered_windows<Traits::THREADS, Traits::HEIGHT>(job, by, windows),
        matrix_rows<Traits::THREADS, false>(job.filter, job.depth, true, at.column,
                                            (int)lesser(job.filters - at.column, Traits::WIDTH), 0,
                                            (int)job.depth),
        (int)job.depth, stages);
}

template <typename Traits>
static cb_status start(cb_context *context, const conv_problem &job) {
    const int64_t tiles =
        ceil_div(job.pixels, Traits::HEIGHT) * ceil_div(job.filters, Traits::WIDTH);
    const int stages = warp_stages(context, Traits::HEIGHT, Traits::WIDTH);
    return launch(context, ampere_kernel<Traits>,
                  {dim3(tiles), Traits::THREADS, stages * sizeof(typename Traits::stage)}, job,
                  tap_divisors{divisor_of(job.channels), divisor_of(job.across.taps)}, stages);
}

// It has the engine's two smaller tiles.
cb_status convolve_on_ampere(cb_context *context, const conv_problem &job,
                             const matmul_plan &plan) {
    return with_half_type(job.type, [&]<cb_type TYPE>() {
        using small = warp_traits<TYPE, 0, true>;
        return plan.height == small::HEIGHT ? start<small>(context, job)
                                            : start<warp_traits<TYPE, 1, true>>(context, job);
    });
}
