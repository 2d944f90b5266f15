// Parent:  01_direct, whose thread loads a value and a weight for every multiply-add.
// Change:  for a layer with one filter a channel. A thread takes two channels of a run of eight
//          outputs, loads each pixel under them once, and slides the taps over it in registers.
// Verdict: 48 loads for 144 multiply-adds, instead of 288. Issue slots then limit it.
#include "conv/ladder.cuh"

constexpr int SIDE = 3, RUN = 8, THREADS = 256;

// Neighbouring threads take neighbouring channels, and then the rows below.
static __global__ void __launch_bounds__(THREADS) depthwise_kernel(convolution job, int runs) {
    const int pairs = job.groups / 2, height = job.down.size, width = job.across.size;
    const int item = (int)first_item(), pair = item % pairs, row = item / pairs % height,
              left = item / pairs / height % runs * RUN, image = item / pairs / height / runs;
    if (image >= job.images)
        return;
    const auto index_of = [&](int y, int x) {
        return ((image * height + y) * width + x) * pairs + pair;
    };

    float2 sums[RUN] = {};
#pragma unroll
    for (int r = 0; r < SIDE; r++) {
        uint32_t pixels[RUN + SIDE - 1];
#pragma unroll
        for (int i = 0; i < RUN + SIDE - 1; i++) {
            const int y = row + r - 1, x = left + i - 1;
            pixels[i] = y >= 0 && y < height && x >= 0 && x < width
                            ? reinterpret_cast<const uint32_t *>(job.in)[index_of(y, x)]
                            : 0;
        }
#pragma unroll
        for (int s = 0; s < SIDE; s++) {
            const bf16 *weight = &job.filter[(2 * pair * SIDE + r) * SIDE + s];
            const float2 weights = {weight[0], weight[SIDE * SIDE]};
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                sums[i].x += left_of(pixels[i + s]) * weights.x;
                sums[i].y += right_of(pixels[i + s]) * weights.y;
            }
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (left + i < width)
            reinterpret_cast<uint32_t *>(job.out)[index_of(row, left + i)] =
                round_pair(sums[i].x, sums[i].y);
}

static cb_status depthwise(cb_context *context, const cb_conv2d_args *args) {
    const int64_t runs = ceil_div(args->w, RUN), items = args->n * runs * args->h * args->c / 2;
    return launch(context, depthwise_kernel, {dim3(ceil_div(items, THREADS)), THREADS},
                  convolution_of(*args), runs);
}

static cb_status is_depthwise(const shape *of) {
    shape dense = *of;
    dense.value[CONV_GROUPS] = 1;
    TRY((multiples_of<2, 2>(&dense)));
    const cb_conv2d_args layer = conv_sizes(of);
    return layer.groups == layer.c && layer.k == layer.c && conv_keeps_size(&layer, SIDE)
               ? CB_SUCCESS
               : refuse(CB_UNSUPPORTED, "needs r=3 s=3 pad=1, and groups equal to both c and k");
}

ATTEMPT(depthwise, .title = "depthwise: a window that slides in registers", .parent = 1,
        .accepts = is_depthwise, .exercise = "n=2 h=5 w=19 c=6 k=6 r=3 s=3 pad=1 groups=6",
        .showcase = "n=64 h=56 w=56 c=144 k=144 r=3 s=3 pad=1 groups=144")
