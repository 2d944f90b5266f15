// Parent:  04_register_tiles, which still spends some instructions on reading shared memory.
// Change:  a patch twice as wide and twice as tall, for half the reads per multiply.
// Verdict: slower. The sums alone want 256 registers and a thread can have 255, so ptxas keeps some
//          in local memory, and loads and stores them inside the loop.
#include "gemm/ladder.cuh"

constexpr int PATCH = 16; // a thread's outputs, each way
constexpr int SIDE = 16;  // a block's threads, each way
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

static __global__ void __launch_bounds__(THREADS, 1) spilled_tile_kernel(plain_gemm gemm) {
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

static cb_status spilled_tile(cb_context *context, const cb_gemm_args *args) {
    return launch(context, spilled_tile_kernel, {tile_grid(args, TILE, TILE), dim3(SIDE, SIDE)},
                  plain(args));
}

ATTEMPT(spilled_tile, .title = "16 x 16 outputs a thread", .parent = 4,
        .accepts = multiples_of<TILE, TILE, TILE_K>, .exercise = "m=256 n=512 k=48",
        .is_slower = true, .compiler_says = "[1-9][0-9]* bytes spill stores")
