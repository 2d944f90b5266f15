// Parent:  none.
// Change:  the definition. A thread sums one output over its window, and a warp's lanes take
//          neighbouring filters.
// Verdict: exact. Every multiply needs two loads, and the lanes' filters lie a whole filter apart.
#include "conv/ladder.cuh"

constexpr int THREADS = 256;

static __global__ void direct_kernel(convolution job) {
    if (first_item() >= job.pixels * job.filters)
        return;
    const int pixel = (int)first_item() / (int)job.filters,
              filter = (int)first_item() % (int)job.filters;
    const window corner = window_of<unsigned>(job, pixel);
    const bf16 *weights = job.filter + filter * job.depth;
    float sum = 0;
    for (int r = 0; r < job.down.taps; r++) {
        for (int s = 0; s < job.across.taps; s++, weights += job.channels) {
            const bf16 *values =
                value_at(job, corner, {r * job.down.dilation, s * job.across.dilation, 0});
            for (int channel = 0; channel < job.channels; channel++)
                sum += (values ? (float)values[channel] : 0) * (float)weights[channel];
        }
    }
    output_at(job, pixel, filter) = sum;
}

static cb_status direct(cb_context *context, const cb_conv2d_args *args) {
    const convolution job = convolution_of(*args);
    return launch(context, direct_kernel,
                  {dim3(ceil_div(job.pixels * job.filters, THREADS)), THREADS}, job);
}

ATTEMPT(direct, .title = "a thread an output", .accepts = multiples_of<1, 1>)
