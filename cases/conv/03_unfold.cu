// Parent:  02_halo, which cannot use the tensor cores.
// Change:  every window is written out as a row of a matrix (im2col), and cb_gemm() does the rest.
// Verdict: the tensor cores work, but on a matrix that holds each pixel once for every tap. Writing
//          it and reading it back takes longer than the product needs.
#include "conv/ladder.cuh"

constexpr int CHUNK = sizeof(uint4) / sizeof(bf16);

static __global__ void unfold_kernel(convolution job, uint4 *windows) {
    const unsigned row_chunks = job.depth / CHUNK;
    for (int64_t pixel = first_item() / WARP; pixel < job.pixels; pixel += item_step() / WARP) {
        const window corner = window_of<unsigned>(job, pixel);
#pragma unroll 4
        for (unsigned chunk = threadIdx.x % WARP; chunk < row_chunks; chunk += WARP) {
            const bf16 *source = value_at(job, corner, tap_at(job, chunk * CHUNK));
            windows[pixel * row_chunks + chunk] =
                source ? __ldg(reinterpret_cast<const uint4 *>(source)) : uint4{};
        }
    }
}

static cb_status unfold(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    void *windows = nullptr;
    TRY(scratch_take(context, job.pixels * job.depth * sizeof(bf16), &windows));
    const cb_gemm_args gemm = {.size = sizeof gemm,
                               .m = job.pixels,
                               .n = job.filters,
                               .k = job.depth,
                               .a = windows,
                               .lda = job.depth,
                               .b = job.filter,
                               .ldb = job.depth,
                               .c = args->out,
                               .ldc = job.filters,
                               .alpha = 1};
    cb_status status =
        launch(context, unfold_kernel, grid_stride(context, job.pixels * WARP), job, windows);
    if (status == CB_SUCCESS)
        status = cb_gemm(context, &gemm);
    scratch_release(context, windows);
    return status;
}

ATTEMPT(unfold, .title = "explicit im2col, then our GEMM", .parent = 2,
        .accepts = multiples_of<CHUNK, 1>)
