// The main loop of the cards without wgmma: a block's warps multiply a tile with mma.sync.
//
// A stage holds A's rows and then B's. A K tile is four steps, and each step's fragments are loaded
// while the step before multiplies, even across the barrier between two K tiles:
//
//     step            0                   1    2    3
//     ldmatrix for    0                   1    2    3, then wait and barrier
//     mma for         3 of the last tile  0    1    2
//     cp.async        half a stage        the other half
#pragma once

#include "common/matmul/warp_sources.cuh"

#include <ptx/cp_async.cuh>
#include <ptx/mma.cuh>

// KIND is a row of WARP_TILE_KINDS. Without cp.async the card is sm_75, whose mma is half as deep.
template <cb_type INPUT, int KIND, bool WITH_CP_ASYNC>
struct warp_traits {
    static constexpr cb_type TYPE = INPUT;
    static constexpr bool HAS_CP_ASYNC = WITH_CP_ASYNC;
    static constexpr int HEIGHT = WARP_TILE_KINDS[KIND].height, WIDTH = WARP_TILE_KINDS[KIND].width,
                         WARPS_ACROSS = WARP_TILE_KINDS[KIND].warps_across,
                         WARP_HEIGHT = HEIGHT / WARP_TILE_KINDS[KIND].warps_down,
                         WARP_WIDTH = WIDTH / WARPS_ACROSS,
                         THREADS = WARP_TILE_KINDS[KIND].warps_down * WARPS_ACROSS * WARP,
                         ROWS_AT_ONCE = THREADS / ROW_CHUNKS,
                         PASSES = (HEIGHT + WIDTH) / ROWS_AT_ONCE,
                         SLICE_HEIGHT = 32; // of a warp's sums, that are staged at once
    using stage = swizzled_tile<HEIGHT + WIDTH>;
    using sums = float[WARP_HEIGHT / 16][WARP_WIDTH / 8][4];
    static_assert(HAS_CP_ASYNC || TYPE == CB_F16, "sm_75's tensor cores have no bf16");
    static_assert(THREADS / WARP * SLICE_HEIGHT * WARP_WIDTH * sizeof(float) <= 2 * sizeof(stage),
                  "the sums are staged in the ring");

    DEVICE_FUNCTION int warp_row() {
        return (int)threadIdx.x / WARP / WARPS_ACROSS * WARP_HEIGHT;
    }
    DEVICE_FUNCTION int warp_column() {
        return (int)threadIdx.x / WARP % WARPS_ACROSS * WARP_WIDTH;
    }
};

constexpr int K_STEPS = ROW_VALUES / 16;

// A warp's fragments of one operand, from `first_row` of a stage. Panels hold the operand
// transposed, and ldmatrix turns it back. A's four matrices go down first and B's along K first.
template <bool IS_B, int COUNT>
DEVICE_FUNCTION void load_fragments(uint32_t (&fragments)[COUNT][4], const void *stage,
                                    int first_row, int step, bool is_k_major) {
    constexpr int SIXTEEN_ROWS = 16 * ROW_BYTES, TWO_CHUNKS = 2 * CHUNK_BYTES;
    const int lane = threadIdx.x % WARP, lower = IS_B ? lane / 16 : lane / 8 % 2,
              deeper = IS_B ? lane / 8 % 2 : lane / 16;
    const int row = is_k_major ? first_row + 8 * lower
                               : first_row / ROW_VALUES * ROW_VALUES + 8 * deeper,
              chunk = is_k_major ? deeper : first_row % ROW_VALUES / 8 + lower;
    const int own = (row + lane % 8) * ROW_BYTES + (chunk ^ lane % 8) * CHUNK_BYTES;
    const char *bytes = static_cast<const char *>(stage);
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        if (is_k_major)
            load_matrices(fragments[i], bytes + (own ^ step * TWO_CHUNKS) + i * SIXTEEN_ROWS);
        else
            load_matrices_transposed(fragments[i],
                                     bytes + (own ^ i * TWO_CHUNKS) + step * SIXTEEN_ROWS);
    }
}

template <typename Traits>
struct step_fragments {
    uint32_t a[Traits::WARP_HEIGHT / 16][4], b[Traits::WARP_WIDTH / 16][4];

    __device__ void load(const typename Traits::stage &from, int step, bool a_is_k_major,
                         bool b_is_k_major) {
        load_fragments<false>(a, &from, Traits::warp_row(), step, a_is_k_major);
        load_fragments<true>(b, &from, Traits::HEIGHT + Traits::warp_column(), step, b_is_k_major);
    }
    __device__ void multiply(typename Traits::sums &sums) const {
        constexpr int DOWN = Traits::WARP_HEIGHT / 16, COUNT = DOWN * Traits::WARP_WIDTH / 8;
#pragma unroll
        for (int i = 0; i < (Traits::HAS_CP_ASYNC ? 1 : 2) * COUNT; i++) {
            const int row = i % DOWN, column = i % COUNT / DOWN, half = i / COUNT;
            const uint32_t *own = &b[column / 2][column % 2 * 2];
            if constexpr (Traits::HAS_CP_ASYNC)
                mma_16x8x16<Traits::TYPE>(sums[row][column], a[row], own[0], own[1]);
            else
                mma_16x8x8(sums[row][column], a[row][2 * half], a[row][2 * half + 1], own[half]);
        }
    }
};

template <typename Traits, typename A, typename B>
DEVICE_FUNCTION chunk_source chunk_in_pass(const A &a, const B &b, int pass) {
    constexpr int A_PASSES = Traits::HEIGHT / Traits::ROWS_AT_ONCE;
    return pass < A_PASSES ? a.chunk(pass) : b.chunk(pass - A_PASSES);
}

template <typename Traits>
DEVICE_FUNCTION uint4 *place_in_pass(typename Traits::stage &stage, int pass) {
    return chunk_at(stage, threadIdx.x / ROW_CHUNKS, threadIdx.x % ROW_CHUNKS) +
           pass * Traits::THREADS;
}

// The copies run on beyond the last K tile, where they are of no bytes. That saves a branch. The
// barrier ends the loop's body, for ptxas would otherwise move the products that should follow it
// ahead of it, and leave nothing to hide the first ldmatrix.
template <typename Traits, typename A, typename B>
DEVICE_FUNCTION void multiply_through_ring(typename Traits::sums &sums, A &a, B &b, int k_tiles,
                                           int stages) {
    constexpr int PARTS = 2;
    auto *ring = &dynamic_shared<typename Traits::stage>();
    const auto copy_part = [&](int stage, int part) {
#pragma unroll
        for (int pass = part * Traits::PASSES / PARTS; pass < (part + 1) * Traits::PASSES / PARTS;
             pass++) {
            const chunk_source from = chunk_in_pass<Traits>(a, b, pass);
            copy_async(place_in_pass<Traits>(ring[stage], pass), from.at, from.bytes);
        }
        if (part < PARTS - 1)
            return;
        copy_async_commit();
        a.move_on();
        b.move_on();
    };
    const auto wait_for_stage = [&] {
        if (stages == 2)
            copy_async_wait<0>();
        copy_async_wait<1>();
        __syncthreads(); // the next stage has landed, and every warp has read the last
    };
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; stage++) {
        copy_part(stage, 0);
        copy_part(stage, 1);
    }
    wait_for_stage();

    step_fragments<Traits> fragments[2] = {};
#pragma unroll 1
    for (int k = 0, stage = 0, refilled = stages - 1; k < k_tiles; k++) {
#pragma unroll
        for (int step = 0; step < K_STEPS; step++) {
            fragments[step % 2].load(ring[stage], step, a.is_k_major(), b.is_k_major());
            if (step < PARTS)
                copy_part(refilled, step);
            fragments[(step + 1) % 2].multiply(sums);
        }
        refilled = stage;
        stage = stage + 1 == stages ? 0 : stage + 1;
        wait_for_stage();
    }
    fragments[1].multiply(sums);
    copy_async_wait<0>();
}

// The next K tile is on its way to registers while this one is multiplied.
template <typename Traits, typename A, typename B>
DEVICE_FUNCTION void multiply_through_registers(typename Traits::sums &sums, A &a, B &b,
                                                int k_tiles) {
    auto *ring = &dynamic_shared<typename Traits::stage>();
#pragma unroll 1
    for (int k = -1; k < k_tiles; k++, a.move_on(), b.move_on()) {
        uint4 next[Traits::PASSES];
#pragma unroll
        for (int pass = 0; pass < Traits::PASSES; pass++)
            next[pass] = load_chunk(chunk_in_pass<Traits>(a, b, pass));
#pragma unroll
        for (int step = 0; step < K_STEPS && k >= 0; step++) {
            step_fragments<Traits> fragments;
            fragments.load(ring[k % 2], step, a.is_k_major(), b.is_k_major());
            fragments.multiply(sums);
        }
#pragma unroll
        for (int pass = 0; pass < Traits::PASSES; pass++)
            *place_in_pass<Traits>(ring[(k + 1) % 2], pass) = next[pass];
        __syncthreads(); // the next stage is written, and every warp has read this one
    }
}
