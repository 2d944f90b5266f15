// Parent:  11_fused, which has one tile shape and needs whole tiles of channels and filters.
// Change:  any geometry on every card. On Hopper it is the GEMM final's pipeline, with that final's
//          choice of tile, cluster and split. Narrow layers, long filters, groups and older
//          cards each have a path (final/), and the same cost model chooses among the dense ones.
// Verdict: what the library ships.
#include "conv/case.h"
#include "conv/final/arguments.h"
#include "conv/final/paths.cuh"

static cb_status convolve_group(cb_context *context, const conv_problem &job) {
    const matmul_plan plan = choose_conv_plan(context, job);
    return plan.path == UNFOLDED_PATH && pays_to_pad(context, job)
               ? convolve_padded(context, job)
               : convolve_by_plan(context, job, plan);
}

static conv_problem group_of(conv_problem job, int group) {
    const int64_t first_filter = group * job.filters;
    job.in += group * job.channels;
    job.filter += first_filter * job.depth;
    job.out.out = static_cast<bf16 *>(job.out.out) + first_filter;
    job.out.bias = job.out.bias ? static_cast<const bf16 *>(job.out.bias) + first_filter : nullptr;
    job.out.columns = job.filters;
    return job;
}

// Too little for a launch of its own.
static bool has_slight_groups(const conv_problem &job) {
    constexpr int NARROW = 16 * 16, FEW_TAPS = 9;
    return job.groups > 1 && job.channels * job.filters < NARROW &&
           job.depth * job.filters < NARROW * FEW_TAPS;
}

cb_status cb_conv2d(cb_context *context, const cb_conv2d_args *args) {
    cb_conv2d_args checked;
    TRY(check_conv_arguments(context, args, &checked));
    TAKE_TURN(context);
    const conv_problem job = problem_of(checked);
    if (job.pixels == 0 || job.filters == 0)
        return CB_SUCCESS;
    if (suits_depthwise(job) && !slabs_beat_depthwise(context, job))
        return convolve_depthwise(context, job);
    if (suits_slabs(context, job))
        return convolve_slabs(context, job);
    if (job.depth == 0 || has_slight_groups(job))
        return convolve_directly(context, job);
    for (int group = 0; group < job.groups; group++)
        TRY(convolve_group(context, group_of(job, group)));
    return CB_SUCCESS;
}

ATTEMPT(cb_conv2d, .title = "any geometry, on every card", .parent = 11,
        .accepts = conv_has_no_stages)
