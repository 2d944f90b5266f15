// The path for sm_80 and later, and for Hopper where the geometry is beyond the copy engine: the
// mma.sync engine, with a source that gathers the windows.
#include "common/matmul/warp_kernel.cuh"
#include "conv/final/paths.cuh"

template <int THREADS>
struct gathered_windows {
    const conv_problem &job;
    const window *windows; // of the tile's rows
    int k;                 // of this thread's chunk
    tap offset = tap_at<unsigned>(job, k);

    __device__ bool is_k_major() const {
        return true;
    }
    __device__ chunk_source chunk(int pass) const {
        const window &corner = windows[(pass * THREADS + threadIdx.x) / ROW_CHUNKS];
        const bf16 *source = k < job.depth ? value_among_groups(job, corner, offset) : nullptr;
        return {source ? source : job.in, source ? CHUNK_BYTES : 0};
    }
    __device__ void move_on() {
        offset = tap_at<unsigned>(job, k += ROW_VALUES);
    }
};

template <typename Traits>
static __global__ void __launch_bounds__(Traits::THREADS, 1)
    ampere_kernel(conv_problem job, int stages) {
    __shared__ window windows[Traits::HEIGHT];
    const corner at = own_corner<Traits>(job.pixels, job.filters);
    if (threadIdx.x < Traits::HEIGHT)
        windows[threadIdx.x] = window_of(job, at.row + threadIdx.x);
    __syncthreads(); // the windows are written
    multiply_by_warps<Traits>(
        job.out, at,
        gathered_windows<Traits::THREADS>{job, windows,
                                          (int)(threadIdx.x % ROW_CHUNKS) * CHUNK_VALUES},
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
                  stages);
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
