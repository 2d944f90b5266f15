// A block of an mma.sync kernel: which tile it takes, and how the sums leave.
#pragma once

#include "common/matmul/epilogue.cuh"
#include "common/matmul/warp_loop.cuh"
#include "common/with_constant.cuh"

struct corner {
    int64_t row, column;
};

// Bands of tiles keep the factors in the L2, as in gemm/14.
template <typename Traits>
DEVICE_FUNCTION corner own_corner(int64_t rows, int64_t columns) {
    constexpr unsigned BAND = 1024 / Traits::HEIGHT;
    const unsigned band_tiles = BAND * ceil_div(columns, Traits::WIDTH),
                   top = blockIdx.x / band_tiles * BAND, within = blockIdx.x % band_tiles,
                   height = lesser(BAND, ceil_div(rows, Traits::HEIGHT) - top);
    return {(int64_t)(top + within % height) * Traits::HEIGHT,
            (int64_t)(within / height) * Traits::WIDTH};
}

// A warp's sums pass through shared memory, so that its accesses to the output run along the rows.
// They are swizzled there, because the tensor cores' layout writes four rows at once.
template <int WIDTH>
DEVICE_FUNCTION float *staged_sum(float *staged, int row, int column) {
    return staged + row * WIDTH + (column ^ (row % 4 * 8));
}

// A lane keeps to VALUES neighbouring columns, and has several rows' loads in flight at once.
template <int HEIGHT, int WIDTH, typename Element, int VALUES>
DEVICE_FUNCTION void finish_rows(const epilogue &to, float *staged, corner at) {
    constexpr int LANES = (int)lesser(WIDTH / VALUES, WARP), STEP = WARP / LANES, AT_ONCE = 4;
    using elements = packed<Element, VALUES>;
    const int lane = threadIdx.x % WARP, rows = (int)lesser(to.rows - at.row, HEIGHT);
#pragma unroll 1
    for (int column = lane % LANES * VALUES; column < WIDTH && at.column + column < to.columns;
         column += LANES * VALUES) {
        const elements biases = biases_at<Element, VALUES>(to, at.column + column);
#pragma unroll 1
        for (int row = lane / LANES; row < rows; row += AT_ONCE * STEP) {
            Element *first =
                static_cast<Element *>(to.out) + (at.row + row) * to.pitch + at.column + column;
            const auto out = [&](int i) {
                return reinterpret_cast<elements *>(first + i * STEP * to.pitch);
            };
            packed<float, VALUES> sums[AT_ONCE];
            elements old[AT_ONCE] = {};
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                sums[i] = *reinterpret_cast<packed<float, VALUES> *>(
                    staged_sum<WIDTH>(staged, row + i * STEP, column));
                if (to.beta != 0 && row + i * STEP < rows)
                    old[i] = *addend_for(to, out(i));
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const elements finished = finish_values(to, sums[i], old[i], biases);
                if (row + i * STEP < rows)
                    store_packed(out(i), finished);
            }
        }
    }
}

template <cb_type TYPE, int HEIGHT, int WIDTH>
DEVICE_FUNCTION void finish_slice(const epilogue &to, float *staged, corner at) {
    if (to.type == TYPE && to.beta == 0 && !is_smooth(to.activation) && takes_vectors(to, 8) &&
        is_aligned(to.bias, sizeof(uint4))) { // the usual output has code without branches
        epilogue known = to;
        known.type = TYPE;
        known.beta = 0;
        known.activation = to.activation == CB_RELU ? CB_RELU : CB_NO_ACTIVATION;
        finish_rows<HEIGHT, WIDTH, uint16_t, 8>(known, staged, at);
    } else if (to.type == CB_F32) {
        takes_quads(to) ? finish_rows<HEIGHT, WIDTH, float, 4>(to, staged, at)
                        : finish_rows<HEIGHT, WIDTH, float, 1>(to, staged, at);
    } else {
        takes_quads(to) ? finish_rows<HEIGHT, WIDTH, uint16_t, 4>(to, staged, at)
                        : finish_rows<HEIGHT, WIDTH, uint16_t, 1>(to, staged, at);
    }
}

// The whole of a block's work, given the sources of its tile at `at`.
template <typename Traits, typename A, typename B>
DEVICE_FUNCTION void multiply_by_warps(const epilogue &to, corner at, A a, B b, int depth,
                                       int stages) {
    constexpr int HEIGHT = Traits::SLICE_HEIGHT, WIDTH = Traits::WARP_WIDTH;
    const int k_tiles = (depth + ROW_VALUES - 1) / ROW_VALUES;
    typename Traits::sums sums = {};
    if constexpr (Traits::HAS_CP_ASYNC)
        multiply_through_ring<Traits>(sums, a, b, k_tiles, stages);
    else
        multiply_through_registers<Traits>(sums, a, b, k_tiles);
    __syncthreads(); // nothing reads or writes the ring any more

    const int lane = threadIdx.x % WARP;
    float *staged = &dynamic_shared<float>() + threadIdx.x / WARP * HEIGHT * WIDTH;
#pragma unroll 1
    for (int top = 0; top < Traits::WARP_HEIGHT; top += HEIGHT) {
        with_constant<0, Traits::WARP_HEIGHT - HEIGHT, HEIGHT>(top, [&]<int TOP>() {
#pragma unroll
            for (int i = 0; i < HEIGHT / 8; i++)
#pragma unroll
                for (int j = 0; j < WIDTH / 8; j++) {
                    const float *pair = &sums[TOP / 16 + i / 2][j][i % 2 * 2];
                    *reinterpret_cast<float2 *>(staged_sum<WIDTH>(
                        staged, i * 8 + lane / 4, j * 8 + lane % 4 * 2)) = {pair[0], pair[1]};
                }
        });
        __syncwarp(); // the slice's sums are written
        finish_slice<Traits::TYPE, HEIGHT, WIDTH>(
            to, staged, {at.row + Traits::warp_row() + top, at.column + Traits::warp_column()});
        __syncwarp(); // and read
    }
}
