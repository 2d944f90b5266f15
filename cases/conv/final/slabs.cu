// Which layers take the kernel of slab_kernel.cuh, and how they are cut into slabs and tiles.
#include "conv/final/slab_kernel.cuh"

static int tile_rows(const conv_problem &job) {
    return job.down.outputs == 1 ? 1 : LINES;
}

// Filters that are not whole chunks lie as they do in memory.
static int64_t filter_pitch(const conv_problem &job) {
    return job.depth % CHUNK_VALUES == 0 ? job.depth | CHUNK_VALUES : job.depth;
}

// The last filter is read a chunk beyond its end.
static double shared_bytes_for(const conv_problem &job, int chunks) {
    const int rows = tile_rows(job);
    const double pitch = pitch_of(chunks),
                 pixels = (double)patch_extent(job.down, rows) *
                          (double)patch_extent(job.across, LINES * LINE / rows);
    return fmax((pixels * pitch + ((double)filter_pitch(job) * chunks + 1) * CHUNK_VALUES) *
                    sizeof(bf16),
                LINES * LINE * pitch * sizeof(float));
}

// Slabs are of equal width, in whole groups, and where they can be in whole sectors. They are
// narrow enough for an SM to hold several, so that one's loads overlap another's products.
static int slab_chunks(const cb_context *context, const conv_problem &job) {
    constexpr int USUAL_SLAB = WIDEST_SLAB / 2;
    const int all = pixel_pitch(job);
    for (int widest = job.channels > USUAL_SLAB ? WIDEST_SLAB : USUAL_SLAB;; widest /= 2) {
        const int unit = (int)greater(job.channels, lesser(widest, 2 * CHUNK_VALUES));
        const int64_t slabs = ceil_div(all, widest / unit * unit);
        const int chunks = (int)lesser(all, round_up(ceil_div(all, slabs), unit)) / CHUNK_VALUES;
        if (widest / 2 < greater(job.channels, CHUNK_VALUES) ||
            BLOCKS_PER_SM * shared_bytes_for(job, chunks) <= (double)context->shared_limit)
            return chunks;
    }
}

bool suits_slabs(const cb_context *context, const conv_problem &job) {
    if (context->arch < AMPERE || job.groups == 1 || job.filters != job.channels ||
        job.depth == 0 || job.channels > WIDEST_SLAB || pixel_pitch(job) % CHUNK_VALUES != 0 ||
        (CHUNK_VALUES % job.channels != 0 && job.channels % CHUNK_VALUES != 0))
        return false;
    if (job.channels == WIDEST_SLAB && job.pixels >= 2 * LINES * LINE * context->sm_count)
        return false; // one such group fills the card, and a dense path is better
    const int chunks = slab_chunks(context, job);
    return is_aligned(job.in, sizeof(uint4)) && is_aligned(job.filter, sizeof(uint4)) &&
           takes_quads(job.out) && shared_bytes_for(job, chunks) <= (double)context->shared_limit &&
           (double)(tile_rows(job) == 1 ? LINE : job.across.outputs) * pixel_pitch(job) <=
               LONGEST_STEP &&
           job.pixels * ceil_div(pixel_pitch(job), chunks * CHUNK_VALUES) <= INT32_MAX;
}

// Most of the products are then with zeros, which only fast tensor cores can afford. The tiles must
// also be at least half full, and use each pixel of their patch two and a half times.
bool slabs_beat_depthwise(const cb_context *context, const conv_problem &job) {
    const int rows = tile_rows(job), columns = LINES * LINE / rows;
    return suits_slabs(context, job) && product_rate_of(context->arch) >= product_rate_of(AMPERE) &&
           round_up(job.down.outputs, rows) * round_up(job.across.outputs, columns) <=
               2 * (int64_t)job.down.outputs * job.across.outputs &&
           5 * patch_extent(job.down, rows) * patch_extent(job.across, columns) <=
               2 * LINES * LINE * job.depth;
}

template <cb_type TYPE>
static auto kernel_for(const conv_problem &job) {
    return job.channels > 1           ? slab_kernel<TYPE, false, FEW_ROWS>
           : job.down.taps > FEW_ROWS ? slab_kernel<TYPE, true, MANY_ROWS>
                                      : slab_kernel<TYPE, true, FEW_ROWS>;
}

cb_status convolve_slabs(cb_context *context, const conv_problem &job) {
    const int chunks = slab_chunks(context, job), pitch = pitch_of(chunks), rows = tile_rows(job),
              columns = LINES * LINE / rows, patch_columns = (int)patch_extent(job.across, columns);
    const bool shares_lines = rows > 1 && job.down.stride % job.down.dilation == 0;
    const slab_plan plan = {
        .rows = rows,
        .columns = columns,
        .patch_rows = (int)patch_extent(job.down, rows),
        .patch_columns = patch_columns,
        .row_pitch = patch_columns * pitch,
        .line_step =
            (rows > 1 ? job.down.stride * patch_columns : LINE * job.across.stride) * pitch,
        .filter_pitch = (int)filter_pitch(job),
        .image_row_pitch = (int64_t)job.across.size * pixel_pitch(job),
        .period =
            divisor_of(shares_lines ? lesser(job.down.stride / job.down.dilation, job.down.taps)
                                    : job.down.taps),
        .depth = divisor_of(job.depth),
        .chunks = divisor_of(chunks),
        .group_chunks = divisor_of(ceil_div(job.channels, CHUNK_VALUES)),
        .slabs = divisor_of(ceil_div(pixel_pitch(job), chunks * CHUNK_VALUES)),
        .tiles_across = divisor_of(ceil_div(job.across.outputs, columns)),
        .tiles_down = divisor_of(ceil_div(job.down.outputs, rows))};
    const dim3 grid =
        job.images * plan.tiles_down.value * plan.tiles_across.value * plan.slabs.value;
    return launch(context, job.type == CB_F16 ? kernel_for<CB_F16>(job) : kernel_for<CB_BF16>(job),
                  {.grid = grid,
                   .block = dim3(chunks * WARP),
                   .shared_bytes = (size_t)shared_bytes_for(job, chunks),
                   .starts_early = true},
                  job, plan);
}
