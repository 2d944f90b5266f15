// The path for sm_80 and later, Hopper apart: 09_async_ring, with edges and the whole epilogue.
#include "gemm/final/paths.cuh"
#include "gemm/warp_tile.cuh"

#include <ptx/cp_async.cuh>

constexpr int STAGES = 3; // 96 KiB, which every such card has

union shared_layout {
    tile_pair ring[STAGES];
    slice_buffer slices[THREADS / WARP];
};

// What lies beyond the factor arrives as zeros.
DEVICE_FUNCTION void start_tile(swizzled_tile<TILE> &tile, const factor &from, int64_t first,
                                int64_t first_k, int64_t depth) {
    constexpr int ROWS_AT_ONCE = THREADS / ROW_CHUNKS;
    const int row = threadIdx.x / ROW_CHUNKS, chunk = threadIdx.x % ROW_CHUNKS;
    const int64_t k = first_k + chunk * CHUNK;
    const int bytes = (int)(greater(0, lesser(depth - k, CHUNK)) * sizeof(bf16));
    const int rows = (int)lesser(from.extent - first, TILE);
    const bf16 *source = from.data + (first + row) * from.pitch + k;
#pragma unroll
    for (int above = 0; above < TILE; above += ROWS_AT_ONCE, source += ROWS_AT_ONCE * from.pitch)
        copy_async(chunk_at(tile, above + row, chunk), source, above + row < rows ? bytes : 0);
}

static __global__ void __launch_bounds__(THREADS) ampere_kernel(product job) {
    shared_layout &shared = dynamic_shared<shared_layout>();
    // Bands of eight tiles keep the factors in the L2, as in 14_persistent.
    constexpr int64_t BAND = 8;
    const int64_t band_tiles = BAND * ceil_div(job.b.extent, TILE);
    const int64_t top = blockIdx.x / band_tiles * BAND, within = blockIdx.x % band_tiles;
    const int64_t height = lesser(BAND, ceil_div(job.a.extent, TILE) - top);
    const int64_t first_row = (top + within % height) * TILE, first_column = within / height * TILE;

    const auto start_stage = [&](int stage, int64_t first_k) {
        if (first_k < job.k) {
            start_tile(shared.ring[stage].a, job.a, first_row, first_k, job.k);
            start_tile(shared.ring[stage].b, job.b, first_column, first_k, job.k);
        }
        copy_async_commit();
    };
    for (int stage = 0; stage < STAGES - 1; stage++)
        start_stage(stage, stage * TILE_K);

    warp_sums sums = {};
    int stage = 0;
    for (int64_t first_k = 0; first_k < job.k; first_k += TILE_K, stage = (stage + 1) % STAGES) {
        copy_async_wait<STAGES - 2>(); // this thread's part of this stage has landed
        __syncthreads();               // so has everyone's, and everyone has read the one before
        start_stage((stage + STAGES - 1) % STAGES, first_k + (STAGES - 1) * TILE_K);
        multiply_tiles(sums, shared.ring[stage]);
    }

    __syncthreads(); // the ring has been read, and becomes the slice buffers
#pragma unroll
    for (int i = 0; i < WARP_TILE / SLICE_ROWS; i++)
        finish_slice(job.c, shared.slices[threadIdx.x / WARP], sums[i][0],
                     first_row + warp_row() + i * SLICE_ROWS, first_column + warp_column());
}

cb_status multiply_on_ampere(cb_context *context, const product &job) {
    const int64_t tiles = ceil_div(job.a.extent, TILE) * ceil_div(job.b.extent, TILE);
    return launch(context, ampere_kernel, {dim3(tiles), THREADS, sizeof(shared_layout)}, job);
}

// In the nanoseconds of plan_direct(), as this kernel runs on Hopper.
tiling ampere_tiling(const cb_context *context, const product &job) {
    constexpr double START = 3000, STAGE = 650;
    const int64_t tiles = ceil_div(job.a.extent, TILE) * ceil_div(job.b.extent, TILE);
    const double stages =
        (double)ceil_div(tiles, context->sm_count) * (double)(ceil_div(job.k, TILE_K) + 2);
    return {.tile_rows = TILE, .tile_columns = TILE, .nanoseconds = START + stages * STAGE};
}
