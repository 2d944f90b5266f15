// Parent:  02_coalesced, which loads both factors of every product from global memory.
// Change:  a block loads square tiles of A and B into shared memory, where each value serves a
//          whole row or column of outputs.
// Verdict: global traffic falls by the tile's side. The loads have moved, not gone: each multiply
//          now reads shared memory.
#include "gemm/ladder.cuh"

constexpr int TILE = 32;

static __global__ void __launch_bounds__(TILE *TILE) shared_tiles_kernel(plain_gemm gemm) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE + 1]; // lanes read down a column: padding spreads the banks
    const int tile_row = threadIdx.y, tile_column = threadIdx.x;
    const int first_row = blockIdx.y * TILE, first_column = blockIdx.x * TILE;

    float sum = 0;
    for (int first_k = 0; first_k < gemm.k; first_k += TILE) {
        a_tile[tile_row][tile_column] =
            gemm.a[(first_row + tile_row) * gemm.k + first_k + tile_column];
        b_tile[tile_row][tile_column] =
            gemm.b[(first_column + tile_row) * gemm.k + first_k + tile_column];
        __syncthreads(); // the tiles are written before anyone reads them
        for (int k = 0; k < TILE; k++)
            sum += a_tile[tile_row][k] * b_tile[tile_column][k];
        __syncthreads(); // and read before anyone overwrites them
    }
    gemm.c[(first_row + tile_row) * gemm.n + first_column + tile_column] = sum;
}

static cb_status shared_tiles(cb_context *context, const cb_gemm_args *args) {
    return launch(context, shared_tiles_kernel, {tile_grid(args, TILE, TILE), dim3(TILE, TILE)},
                  plain(args));
}

ATTEMPT(shared_tiles, .title = "tiles in shared memory", .parent = 2,
        .accepts = multiples_of<TILE, TILE, TILE>)
