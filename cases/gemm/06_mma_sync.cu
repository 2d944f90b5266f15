// Parent:  04_register_tiles, which is limited by the fp32 units.
// Change:  tensor cores. A warp multiplies 16x16 by 16x8 in one mma.sync, and ldmatrix loads the
//          operands in the layout that it wants. The tiles stay in bf16.
// Verdict: several times faster, and limited by shared memory. ldmatrix reads eight rows at once,
//          and rows of 128 bytes put all eight in the same four banks.
#include "gemm/ladder.cuh"

#include <ptx/mma.cuh>

constexpr int TILE = 128, TILE_K = 64;
constexpr int WARP_TILE = 64; // the block's four warps each own a quarter of the tile
constexpr int THREADS = 4 * WARP;
constexpr int CHUNK = 8; // bf16 values in 16 bytes: one load, and one row of an 8x8 matrix

struct shared_tile {
    uint4 chunks[TILE][TILE_K / CHUNK];
};

DEVICE_FUNCTION uint4 *chunk_at(shared_tile &tile, int row, int chunk) {
    return &tile.chunks[row][chunk];
}

DEVICE_FUNCTION void load_tile(shared_tile &tile, const bf16 *corner, int pitch) {
    constexpr int ROWS_AT_ONCE = THREADS / (TILE_K / CHUNK);
    const int first_row = threadIdx.x / (TILE_K / CHUNK), chunk = threadIdx.x % (TILE_K / CHUNK);
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS_AT_ONCE; pass++) {
        const int row = pass * ROWS_AT_ONCE + first_row;
        *chunk_at(tile, row, chunk) =
            *reinterpret_cast<const uint4 *>(&corner[row * pitch + chunk * CHUNK]);
    }
}

static __global__ void __launch_bounds__(THREADS) mma_sync_kernel(plain_gemm gemm) {
    __shared__ shared_tile a_tile, b_tile;
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int warp_row = warp / 2 * WARP_TILE, warp_column = warp % 2 * WARP_TILE;
    const int first_row = blockIdx.y * TILE, first_column = blockIdx.x * TILE;

    float sums[WARP_TILE / 16][WARP_TILE / 8][4] = {};
    for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
        load_tile(a_tile, &gemm.a[first_row * gemm.k + first_k], gemm.k);
        load_tile(b_tile, &gemm.b[first_column * gemm.k + first_k], gemm.k);
        __syncthreads(); // the tiles are written before anyone reads them
#pragma unroll
        for (int step = 0; step < TILE_K / 16; step++) {
            // One ldmatrix brings 16 rows by 16 k: one operand of A, or two of B. The lanes'
            // addresses put each operand in neighbouring registers; any other order costs a MOV for
            // every one.
            uint32_t a[WARP_TILE / 16][4], b[WARP_TILE / 16][4];
#pragma unroll
            for (int i = 0; i < WARP_TILE / 16; i++) {
                load_matrices(
                    a[i], chunk_at(a_tile, warp_row + i * 16 + lane % 16, step * 2 + lane / 16));
                load_matrices(b[i],
                              chunk_at(b_tile, warp_column + i * 16 + lane / 16 * 8 + lane % 8,
                                       step * 2 + lane / 8 % 2));
            }
#pragma unroll
            for (int i = 0; i < WARP_TILE / 16; i++)
#pragma unroll
                for (int j = 0; j < WARP_TILE / 8; j++)
                    mma_16x8x16(sums[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
        }
        __syncthreads(); // and read before anyone overwrites them
    }

#pragma unroll
    for (int i = 0; i < WARP_TILE / 16; i++)
#pragma unroll
        for (int j = 0; j < WARP_TILE / 8; j++)
            store_fragment(gemm, first_row + warp_row + i * 16, first_column + warp_column + j * 8,
                           sums[i][j]);
}

static cb_status mma_sync(cb_context *context, const cb_gemm_args *args) {
    return launch(context, mma_sync_kernel, {tile_grid(args, TILE, TILE), THREADS}, plain(args));
}

ATTEMPT(mma_sync, .title = "tensor cores: mma.sync and ldmatrix", .parent = 4, .needs = AMPERE,
        .accepts = multiples_of<TILE, TILE, TILE_K>)
