// The kernel for narrow groups with as many filters as channels, from depthwise layers to
// ResNeXt's. One group's part of a pixel is too short to fetch well, so a block takes a slab of up
// to 64 channels, and loads its filters and the patch under its outputs once.
//
// A warp owns a chunk of eight filters, mma.sync's N, and eight lines of 16 pixels, each an M. Its
// K runs along one row of the filter, two chunks of channels at a time. Where a chunk spans several
// groups, B has zeros between them:
//
//     channels   0 1 2 3 4 5 6 7        Zero times a NaN or an infinity is NaN, which would so
//     filter 0   w w . . . . . .        reach the neighbouring groups. A thread that finds one
//     filter 1   w w . . . . . .        among its sums works them out again, without the zeros.
//     filter 2   . . w w . . . .
#pragma once

#include "common/fast_divisor.cuh"
#include "common/swizzle.cuh"
#include "common/with_constant.cuh"
#include "conv/final/paths.cuh"
#include "conv/final/run_store.cuh"

#include <ptx/cp_async.cuh>
#include <ptx/mma.cuh>

#include <type_traits>

constexpr int WIDEST_SLAB = 64, LINES = RUN, LINE = 16;
constexpr int MOST_THREADS = WIDEST_SLAB / CHUNK_VALUES * WARP, BLOCKS_PER_SM = 3;
constexpr int FEW_ROWS = 3, MANY_ROWS = 7; // of a filter

using tile_sums = float[LINES][4];

// A tile's lines lie one below another, or side by side if the output has only one row.
struct slab_plan {
    int rows, columns; // of a tile
    int patch_rows, patch_columns;
    int row_pitch, line_step; // in the patch
    int filter_pitch;
    int64_t image_row_pitch;
    fast_divisor period; // rows of the filter this far apart read the patch one line apart
    fast_divisor depth, chunks, group_chunks, slabs, tiles_across, tiles_down;
};

// In shared memory, an odd number of chunks puts eight neighbours in different banks.
SHARED_FUNCTION int pitch_of(unsigned chunks) {
    return (int)(chunks | 1) * CHUNK_VALUES;
}

// Of a block's first output.
struct slab_corner {
    int image, row, column, channel;
};

DEVICE_FUNCTION window window_at(const conv_problem &job, int image, int row, int column) {
    return {image, row * job.down.stride - job.down.pad,
            column * job.across.stride - job.across.pad};
}

// A thread takes one chunk of a column of the patch. The filters follow the patch.
DEVICE_FUNCTION void load_slab(bf16 *patch, const conv_problem &job, const slab_plan &plan,
                               const slab_corner &corner) {
    const int channels = pixel_pitch(job),
              filters = min((int)plan.chunks.value * CHUNK_VALUES, channels - corner.channel);
    const auto [first_column, chunk] = divide((int)threadIdx.x, plan.chunks);
    const window top_left = window_at(job, corner.image, corner.row, corner.column);
    const bf16 *first = job.in + corner.channel +
                        (top_left.image * job.down.size + top_left.row) * plan.image_row_pitch;
#pragma unroll 1
    for (int column = first_column; column < plan.patch_columns && chunk * CHUNK_VALUES < filters;
         column += WARP) {
        const int x = top_left.column + column;
        const unsigned height = (unsigned)x < (unsigned)job.across.size ? job.down.size : 0;
        const bf16 *from = first + ((int64_t)x * channels + chunk * CHUNK_VALUES);
        bf16 *to = patch + column * pitch_of(plan.chunks.value) + chunk * CHUNK_VALUES;
#pragma unroll 2
        for (int row = 0; row < plan.patch_rows;
             row++, from += plan.image_row_pitch, to += plan.row_pitch)
            copy_async(to, from, (unsigned)(top_left.row + row) < height ? sizeof(uint4) : 0);
    }
    const bf16 *weights = job.filter + corner.channel * job.depth;
#pragma unroll 1
    for (int i = threadIdx.x * CHUNK_VALUES; i < filters * (int)job.depth;
         i += blockDim.x * CHUNK_VALUES) {
        const auto [filter, within] = divide(i, plan.depth);
        copy_async(patch + plan.patch_rows * plan.row_pitch + filter * plan.filter_pitch + within,
                   weights + i);
    }
    copy_async_commit();
    copy_async_wait<0>();
}

// Where a lane finds its parts of the operands, for the first of some rows of the filter.
struct lane_operands {
    const bf16 *pixel, *weight;
    uint32_t placing; // times a weight, or a pair of them, is this lane's part of B
};

// A fragment of A serves each of the ROWS rows of the filter, for a different line of outputs. If
// a row has an odd number of chunks, the last is read twice, and the second time meets zeros.
template <cb_type TYPE, typename Weights, int ROWS>
DEVICE_FUNCTION void multiply_rows(tile_sums &sums, const conv_problem &job, const slab_plan &plan,
                                   lane_operands own) {
    const int chunks = job.across.taps * (int)plan.group_chunks.value,
              chunk_step = min(job.channels, CHUNK_VALUES),
              row_step = (int)plan.period.value * job.across.taps * job.channels;
    int first = 0;
#pragma unroll 1
    do {
        const auto [s, chunk] =
            divide(min(first + (int)(threadIdx.x % WARP / LINE), chunks - 1), plan.group_chunks);
        const bf16 *pixel = own.pixel + s * job.across.dilation * pitch_of(plan.chunks.value) +
                            chunk * CHUNK_VALUES;
        const uint32_t placings[2] = {own.placing, first + 1 < chunks ? own.placing : 0};
        uint32_t b[ROWS][2];
#pragma unroll
        for (int i = 0; i < 2 * ROWS; i++)
            b[i / 2][i % 2] =
                placings[i % 2] * *reinterpret_cast<const Weights *>(own.weight + i / 2 * row_step +
                                                                     i % 2 * chunk_step);
#pragma unroll
        for (int line = 0; line < LINES + ROWS - 1; line++) {
            uint32_t a[4];
            load_matrices(a, pixel + line * plan.line_step);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (line - r >= 0 && line - r < LINES)
                    mma_16x8x16<TYPE>(sums[line - r], a, b[r][0], b[r][1]);
        }
        own.weight += 2 * chunk_step;
        first += 2;
    } while (first < chunks);
}

// A lane's part of B is two channels of one filter. In a depthwise layer at most one has a weight.
template <cb_type TYPE, bool IS_DEPTHWISE, int MOST_ROWS>
DEVICE_FUNCTION void multiply_patch(tile_sums &sums, const conv_problem &job, const slab_plan &plan,
                                    const bf16 *patch) {
    using weights = std::conditional_t<IS_DEPTHWISE, uint16_t, uint32_t>;
    const int period = (int)plan.period.value, width = min(job.channels, CHUNK_VALUES);
    int phase = 0, r = 0;
#pragma unroll 1
    do {
        const unsigned thread = thread_index_here(), warp = thread / WARP, filter = thread / 4,
                       channel = thread % 4 * 2;
        const lane_operands own = {
            .pixel = patch + r * job.down.dilation * plan.row_pitch +
                     thread % LINE * job.across.stride * pitch_of(plan.chunks.value) +
                     (warp - divide((int)warp, plan.group_chunks).remainder) * CHUNK_VALUES,
            .weight = patch + plan.patch_rows * plan.row_pitch + filter * plan.filter_pitch +
                      r * job.across.taps * job.channels + (channel & (width - 1)),
            .placing = (int)(channel ^ filter % CHUNK_VALUES) < max(width, 2)
                           ? 1U << (IS_DEPTHWISE * filter % 2 * 16)
                           : 0};
        with_constant<1, MOST_ROWS, 1>(
            min(MOST_ROWS, divide(job.down.taps - 1 - r, plan.period).quotient + 1),
            [&]<int ROWS>() { multiply_rows<TYPE, weights, ROWS>(sums, job, plan, own); });
        r += MOST_ROWS * period;
        if (r >= job.down.taps)
            r = ++phase;
    } while (phase < period);
}

// The sums have taken the patch's place. A thread finishes four channels of a pixel in each line.
template <cb_type TYPE>
DEVICE_FUNCTION void store_slab(float *staged, const conv_problem &job, const slab_plan &plan,
                                const slab_corner &corner) {
    const auto [pixel, chunk] = divide((int)(threadIdx.x / 2), plan.chunks);
    const int within = chunk * CHUNK_VALUES + threadIdx.x % 2 * QUAD,
              channel = corner.channel + within, column = corner.column + pixel,
              columns_left = job.across.outputs - column;
    if (channel >= pixel_pitch(job) || columns_left <= 0)
        return;
    const bool is_flat = plan.rows == 1;
    const int count = is_flat ? (columns_left + LINE - 1) / LINE : job.down.outputs - corner.row;
    float *own = staged + pixel * pitch_of(plan.chunks.value) + within;
    quad_sums sums[LINES];
    const auto load_sums = [&] {
#pragma unroll
        for (int line = 0; line < LINES; line++)
            sums[line] = *reinterpret_cast<const quad_sums *>(
                own + line * LINE * pitch_of(plan.chunks.value));
    };
    load_sums();
    quad_sums totals = sums[0]; // one of which is NaN if any sum is
#pragma unroll
    for (int i = QUAD; i < LINES * QUAD; i++)
        totals.values[i % QUAD] += sums[i / QUAD].values[i % QUAD];
    if (isnan(totals.values[0] + totals.values[1] + totals.values[2] + totals.values[3])) {
#pragma unroll 1
        for (int i = 0; i < min(count, LINES) * QUAD; i++) {
            const int line = i / QUAD;
            float &sum = own[line * LINE * pitch_of(plan.chunks.value) + i % QUAD];
            if (isnan(sum))
                sum = sum_of_window(job,
                                    window_at(job, corner.image, corner.row + !is_flat * line,
                                              column + is_flat * line * LINE),
                                    channel + i % QUAD);
        }
        load_sums();
    }
    finish_run<TYPE>(job.out,
                     ((int64_t)corner.image * job.down.outputs + corner.row) * job.across.outputs +
                         column,
                     is_flat ? LINE : job.across.outputs, count, channel, sums);
}

// The fragments of B for MOST_ROWS rows of the filter are in registers at once.
template <cb_type TYPE, bool IS_DEPTHWISE, int MOST_ROWS>
static __global__ void __launch_bounds__(MOST_THREADS, BLOCKS_PER_SM - (MOST_ROWS > FEW_ROWS))
    slab_kernel(conv_problem job, slab_plan plan) {
    const auto [tile, slab] = divide((int)blockIdx.x, plan.slabs);
    const auto [band, across] = divide(tile, plan.tiles_across);
    const auto [image, down] = divide(band, plan.tiles_down);
    const slab_corner corner = {image, down * plan.rows, across * plan.columns,
                                slab * (int)plan.chunks.value * CHUNK_VALUES};
    job.type = TYPE; // so that the compiler knows these
    if constexpr (IS_DEPTHWISE) {
        job.channels = 1;
        plan.group_chunks = {.value = 1, .multiplier = 1U << 31};
    }
    let_next_grid_start();
    wait_for_previous_grid();
    load_slab(&dynamic_shared<bf16>(), job, plan, corner);
    __syncthreads(); // the patch and the filters have landed
    tile_sums sums = {};
    if (corner.channel + (int)(threadIdx.x / WARP) * CHUNK_VALUES < pixel_pitch(job))
        multiply_patch<TYPE, IS_DEPTHWISE, MOST_ROWS>(sums, job, plan, &dynamic_shared<bf16>());
    __syncthreads(); // and been read
    const unsigned warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    float *staged = &dynamic_shared<float>();
#pragma unroll
    for (int i = 0; i < 2 * LINES; i++)
        *reinterpret_cast<float2 *>(&staged[(i * 8 + lane / 4) * pitch_of(plan.chunks.value) +
                                            warp * CHUNK_VALUES + lane % 4 * 2]) = {
            sums[i / 2][i % 2 * 2], sums[i / 2][i % 2 * 2 + 1]};
    __syncthreads(); // the sums are written
    store_slab<TYPE>(staged, job, plan, corner);
}
