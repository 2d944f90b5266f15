// Parent:  08_store_order, which takes whole tiles of aligned fp32.
// Change:  every element size, batch, pitch and alignment, with a path for each kind of matrix
//          (final/). All of them keep the 16-byte accesses, and start while the kernel before ends.
// Verdict: what the library ships.
#include "common/arguments.h"
#include "common/study/records.h"
#include "transpose/final/paths.cuh"

constexpr size_t OLDEST_SIZE = 72;
static_assert(offsetof(cb_transpose_args, ldout) + sizeof(int64_t) == OLDEST_SIZE,
              "fields only append");

static cb_status check_arguments(const cb_transpose_args &job) {
    const int64_t bytes = job.element_bytes;
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
        return refuse(CB_UNSUPPORTED, "element_bytes is %lld, not 1, 2, 4 or 8", (long long)bytes);
    if (job.batch < 0 || job.rows < 0 || job.cols < 0)
        return refuse(CB_INVALID_ARGUMENT, "batch, rows or cols is negative");
    if (job.batch > INT64_MAX / greater(1, greater(job.rows, job.cols)))
        return refuse(CB_INVALID_ARGUMENT, "the batch is too large");
    const matrix_argument in = {"in", job.in, (int)bytes, job.batch * job.rows, job.cols, job.ldin};
    const matrix_argument out = {"out",    job.out,  (int)bytes, job.batch * job.cols,
                                 job.rows, job.ldout};
    TRY(check_matrix(&in));
    TRY(check_matrix(&out));
    return check_apart(&out, &in);
}

// For what no tile suits. The stores are coalesced, and the L1 gathers the loads, which lie close.
template <typename Element>
static __global__ void direct_kernel(cb_transpose_args job) {
    for (int64_t i = first_item(); i < job.batch * job.cols * job.rows; i += item_step()) {
        const int64_t out_row = i / job.rows, row = i % job.rows;
        static_cast<Element *>(job.out)[out_row * job.ldout + row] = static_cast<const Element *>(
            job.in)[(out_row / job.cols * job.rows + row) * job.ldin + out_row % job.cols];
    }
}

cb_status cb_transpose(cb_context *context, const cb_transpose_args *args) {
    constexpr int64_t TINY_BYTES = 1024; // a block would have a few elements a warp
    cb_transpose_args job;
    TRY(adopt_arguments(context, args, OLDEST_SIZE, &job, sizeof job));
    TRY(check_arguments(job));
    TAKE_TURN(context);
    if (job.batch == 0 || job.rows == 0 || job.cols == 0)
        return CB_SUCCESS;

    const int64_t bytes = job.element_bytes, matrix_bytes = job.rows * job.cols * bytes;
    const bool whole_chunks =
        context->left_out != THE_ALIGNED_PATH &&
        (job.rows | job.cols | job.ldin | job.ldout) * bytes % CHUNK_BYTES == 0 &&
        is_aligned(job.in, CHUNK_BYTES) && is_aligned(job.out, CHUNK_BYTES);
    // A matrix of whole chunks that fills over half of a stretch does as well in a square tile.
    if (context->left_out != THE_SMALL_PATH && job.batch > 1 && job.ldin == job.cols &&
        job.ldout == job.rows && matrix_bytes <= STRETCH_BYTES / (whole_chunks ? 2 : 1))
        return transpose_small(context, job);
    if (matrix_bytes <= TINY_BYTES)
        return with_element(bytes, [&]<typename Element>(Element) {
            return launch(context, direct_kernel<Element>,
                          grid_stride(context, job.batch * job.rows * job.cols), job);
        });
    if (whole_chunks && lesser(job.rows, job.cols) * bytes >= SKINNY_BYTES)
        return transpose_aligned(context, job);
    const bool narrow_in =
        job.cols <= job.rows && job.cols * bytes <= SKINNY_BYTES && job.ldin == job.cols;
    const bool narrow_out =
        job.rows < job.cols && job.rows * bytes <= SKINNY_BYTES && job.ldout == job.rows;
    if (context->left_out != THE_SKINNY_PATH && (narrow_in || narrow_out))
        return has_few_planes(job) ? transpose_few_planes(context, job)
                                   : transpose_skinny(context, job, narrow_in);
    return whole_chunks ? transpose_aligned(context, job) : transpose_ragged(context, job);
}

ATTEMPT(cb_transpose, .title = "every size, pitch and element", .parent = 8)
