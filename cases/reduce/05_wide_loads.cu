// Parent:  04_shuffles, which makes an atomic for every 256 values, and loads 4 bytes a thread.
// Change:  a thread loops, with four 16-byte loads in flight, and the block sums once at the end.
// Verdict: limited by DRAM, as it should be. It still needs a memset first, and its atomics still
//          land in any order.
#include "reduce/block_sum.cuh"

constexpr int LOADS = 4, BLOCK_VALUES = THREADS * LOADS * 4; // in one turn of the loop
constexpr int BLOCKS_PER_SM = 32; // several waves, so that the SMs that are served faster take more

static __global__ void wide_loads_kernel(cb_sum_args job) {
    const float4 *quads = reinterpret_cast<const float4 *>(job.in);
    float sum = first_item() < job.n % 4 ? job.in[job.n - 1 - first_item()] : 0;
    for (int64_t first = (int64_t)blockIdx.x * THREADS * LOADS + threadIdx.x; first < job.n / 4;
         first += item_step() * LOADS) {
        float4 loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = first + i * THREADS < job.n / 4 ? quads[first + i * THREADS] : float4{};
#pragma unroll
        for (const float4 &quad : loaded)
            sum += (quad.x + quad.y) + (quad.z + quad.w);
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        atomicAdd(job.out, sum);
}

static cb_status wide_loads(cb_context *context, const cb_sum_args *args) {
    const dim3 grid = lesser(ceil_div(args->n, BLOCK_VALUES), context->sm_count * BLOCKS_PER_SM);
    TRY(clear_sum(context, args));
    return launch(context, wide_loads_kernel, {grid, THREADS}, *args);
}

ATTEMPT(wide_loads, .title = "wide loads in a loop", .parent = 4, .accepts = reduce_accepts_aligned)
