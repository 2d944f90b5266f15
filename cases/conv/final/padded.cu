// Channels that 16-byte copies cannot fetch. Unfolding would write each pixel once for every tap,
// so where it pays the image and the filter are copied once instead, with zeros up to a whole
// chunk.
#include "common/swizzle.cuh"
#include "conv/final/paths.cuh"

// A thread writes a chunk.
static __global__ void pad_kernel(const uint16_t *from, packed<uint16_t, CHUNK_VALUES> *to,
                                  unsigned chunks, unsigned channels) {
    const unsigned pixel_chunks = (channels + CHUNK_VALUES - 1) / CHUNK_VALUES;
    for (unsigned chunk = first_item(); chunk < chunks; chunk += item_step()) {
        const unsigned first = chunk % pixel_chunks * CHUNK_VALUES;
        const uint16_t *own = from + (size_t)(chunk / pixel_chunks) * channels + first;
        packed<uint16_t, CHUNK_VALUES> values;
#pragma unroll
        for (unsigned i = 0; i < CHUNK_VALUES; i++)
            values.values[i] = first + i < channels ? own[i] : 0;
        store_packed(&to[chunk], values);
    }
}

static int64_t chunks_of(const conv_problem &job, int64_t pixels) {
    return pixels * ceil_div(job.channels, CHUNK_VALUES);
}

static int64_t filter_chunks(const conv_problem &job) {
    return chunks_of(job, job.filters * job.down.taps * job.across.taps);
}

static int64_t image_pixels(const conv_problem &job) {
    return (int64_t)job.down.size * job.across.size;
}

static int64_t images_at_once(const cb_context *context, const conv_problem &job) {
    const int64_t room = context->largest_copy / (int64_t)sizeof(uint4) - filter_chunks(job);
    return lesser(job.images, room / chunks_of(job, image_pixels(job)));
}

bool pays_to_pad(const cb_context *context, const conv_problem &job) {
    return context->arch >= AMPERE && job.groups == 1 && !has_whole_chunks(job) &&
           job.channels >= 2 * CHUNK_VALUES && job.depth > job.channels &&
           images_at_once(context, job) > 0;
}

static cb_status pad(cb_context *context, const conv_problem &job, const bf16 *from, const bf16 *to,
                     int64_t chunks) {
    return launch(context, pad_kernel, grid_stride(context, chunks), from, to, chunks,
                  job.channels);
}

// The filter's copy is at the start of `scratch`, and the images' goes after it.
static cb_status convolve_some(cb_context *context, const conv_problem &job, int64_t first,
                               int64_t images, const bf16 *scratch) {
    const int64_t outputs = job.pixels / job.images;
    conv_problem padded = job;
    padded.channels = (int)round_up(job.channels, CHUNK_VALUES);
    padded.depth = job.depth / job.channels * padded.channels;
    padded.images = images;
    padded.pixels = padded.out.rows = images * outputs;
    padded.filter = scratch;
    padded.in = scratch + filter_chunks(job) * CHUNK_VALUES;
    padded.out.out = static_cast<bf16 *>(job.out.out) + first * outputs * job.out.pitch;
    TRY(pad(context, job, job.in + first * image_pixels(job) * job.channels, padded.in,
            chunks_of(job, images * image_pixels(job))));
    return convolve_by_plan(context, padded, choose_conv_plan(context, padded));
}

cb_status convolve_padded(cb_context *context, const conv_problem &job) {
    const int64_t at_once = images_at_once(context, job),
                  chunks = filter_chunks(job) + chunks_of(job, at_once * image_pixels(job));
    void *scratch = nullptr;
    TRY(scratch_take(context, chunks * sizeof(uint4), &scratch));
    const bf16 *copies = static_cast<bf16 *>(scratch);
    cb_status status = pad(context, job, job.filter, copies, filter_chunks(job));
    for (int64_t first = 0; first < job.images && status == CB_SUCCESS; first += at_once)
        status = convolve_some(context, job, first, lesser(at_once, job.images - first), copies);
    scratch_release(context, scratch);
    return status;
}
