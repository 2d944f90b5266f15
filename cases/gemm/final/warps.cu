// The path of the cards without wgmma: two matrices feed the mma.sync engine, each in either
// layout.
#include "common/matmul/partial_sums.cuh"
#include "common/matmul/warp_kernel.cuh"
#include "gemm/final/paths.cuh"

// The grid is tiles by splits by layers.
template <typename Traits, bool HAS_PANELS>
static __global__ void __launch_bounds__(Traits::THREADS, 1)
    warps_kernel(product whole, int k_per_split, int stages) {
    const corner at = own_corner<Traits>(whole.a.extent, whole.b.extent);
    const product job = layer_of(whole, blockIdx.z);
    if (job.a.extent == 0)
        return; // a spare tile of a grouped product
    const int64_t first_k = (int64_t)blockIdx.y * k_per_split;
    const int depth = (int)lesser(job.k - first_k, k_per_split);
    const auto rows_of = [&](const factor &of, int64_t first, int tile) {
        return matrix_rows<Traits::THREADS, HAS_PANELS>(of.data, of.pitch, of.is_k_major, first,
                                                        (int)lesser(of.extent - first, tile),
                                                        first_k, depth);
    };
    let_next_grid_start();
    wait_for_previous_grid();
    multiply_by_warps<Traits>(part_of(job.c, blockIdx.y), at,
                              rows_of(job.a, at.row, Traits::HEIGHT),
                              rows_of(job.b, at.column, Traits::WIDTH), depth, stages);
}

template <typename Traits>
static cb_status start(cb_context *context, const product &job, int splits) {
    auto kernel = warps_kernel<Traits, true>;
    if constexpr (Traits::HAS_CP_ASYNC && Traits::HEIGHT > STRIP) // where the instructions count
        kernel = job.a.is_k_major && job.b.is_k_major ? warps_kernel<Traits, false> : kernel;
    const int64_t tiles =
        ceil_div(job.a.extent, Traits::HEIGHT) * ceil_div(job.b.extent, Traits::WIDTH);
    const int stages = warp_stages(context, Traits::HEIGHT, Traits::WIDTH);
    return with_splits(context, job.c, splits, [&](const epilogue &to) {
        product part = job;
        part.c = to;
        return launch_layers(context, kernel,
                             {.grid = dim3(tiles, splits),
                              .block = Traits::THREADS,
                              .shared_bytes = stages * sizeof(typename Traits::stage),
                              .starts_early = true},
                             part, round_up(ceil_div(job.k, splits), ROW_VALUES), stages);
    });
}

template <int KIND = 0>
static cb_status start_kind(cb_context *context, const product &job, const matmul_plan &plan) {
    if constexpr (KIND < COUNT_OF(WARP_TILE_KINDS)) {
        using turing =
            warp_traits<CB_F16, lesser(KIND, 1), false>; // the larger tiles do not fit there
        if (plan.height != WARP_TILE_KINDS[KIND].height ||
            plan.width != WARP_TILE_KINDS[KIND].width)
            return start_kind<KIND + 1>(context, job, plan);
        if (context->arch >= AMPERE)
            return job.type == CB_F16
                       ? start<warp_traits<CB_F16, KIND, true>>(context, job, plan.splits)
                       : start<warp_traits<CB_BF16, KIND, true>>(context, job, plan.splits);
        if (job.type == CB_F16 && turing::HEIGHT == plan.height)
            return start<turing>(context, job, plan.splits);
    }
    return refuse(CB_UNSUPPORTED, "no kernel has a tile of %d by %d on this card", plan.height,
                  plan.width);
}

cb_status multiply_by_warps(cb_context *context, const product &job, const matmul_plan &plan) {
    return start_kind(context, job, plan);
}
