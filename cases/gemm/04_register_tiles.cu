// Parent:  03_shared_tiles, which reads shared memory for every multiply.
// Change:  a thread keeps a patch of C in registers. For each k it reads a short column of A and a
//          short row of B, and multiplies every pair.
// Verdict: most instructions are now FFMA. This is about as far as the fp32 units go.
#include "gemm/ladder.cuh"

constexpr int PATCH = 8; // a thread's outputs, each way
constexpr int SIDE = 16; // a block's threads, each way
constexpr int THREADS = SIDE * SIDE, TILE = SIDE * PATCH, TILE_K = 16;
constexpr int RUN = 4;    // floats in a 16-byte read of shared memory
constexpr int VECTOR = 8; // bf16 values in a 16-byte load

// Where a thread's i-th row or column lies in the tile. Runs of four alternate between the
// threads, so that a warp's reads are contiguous:   0 0 0 0 1 1 1 1 ... 15 15 15 15 0 0 0 0 ...
DEVICE_FUNCTION int place(int thread, int i) {
    return (i / RUN * SIDE + thread) * RUN + i % RUN;
}

// Transposes on the way, so that one k of the tile is contiguous.
DEVICE_FUNCTION void load_tile(float (&tile)[TILE_K][TILE], const bf16 *corner, int pitch) {
    for (int i = threadIdx.y * SIDE + threadIdx.x; i < TILE * TILE_K / VECTOR; i += THREADS) {
        const int row = i / (TILE_K / VECTOR), k = i % (TILE_K / VECTOR) * VECTOR;
        const uint4 bits = *reinterpret_cast<const uint4 *>(&corner[row * pitch + k]);
        const bf16 *values = reinterpret_cast<const bf16 *>(&bits);
#pragma unroll
        for (int j = 0; j < VECTOR; j++)
            tile[k + j][row] = values[j];
    }
}

static __global__ void __launch_bounds__(THREADS, 1) register_tiles_kernel(plain_gemm gemm) {
    __shared__ __align__(16) float a_tile[TILE_K][TILE], b_tile[TILE_K][TILE];
    const int first_row = blockIdx.y * TILE, first_column = blockIdx.x * TILE;

    float sums[PATCH][PATCH] = {};
    for (int first_k = 0; first_k < gemm.k; first_k += TILE_K) {
        load_tile(a_tile, &gemm.a[first_row * gemm.k + first_k], gemm.k);
        load_tile(b_tile, &gemm.b[first_column * gemm.k + first_k], gemm.k);
        __syncthreads(); // the tiles are written before anyone reads them
#pragma unroll 4
        for (int k = 0; k < TILE_K; k++)
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] +=
                        a_tile[k][place(threadIdx.y, i)] * b_tile[k][place(threadIdx.x, j)];
        __syncthreads(); // and read before anyone overwrites them
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++)
#pragma unroll
        for (int j = 0; j < PATCH; j += 2)
            store_pair(gemm, first_row + place(threadIdx.y, i),
                       first_column + place(threadIdx.x, j), sums[i][j], sums[i][j + 1]);
}

static cb_status register_tiles(cb_context *context, const cb_gemm_args *args) {
    return launch(context, register_tiles_kernel, {tile_grid(args, TILE, TILE), dim3(SIDE, SIDE)},
                  plain(args));
}

ATTEMPT(register_tiles, .title = "8 x 8 outputs a thread", .parent = 3,
        .accepts = multiples_of<TILE, TILE, TILE_K>)
