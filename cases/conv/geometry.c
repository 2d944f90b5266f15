#include "conv/geometry.h"

// A position in a padded image then fits in an int, with room for a tile to overhang.
enum { LARGEST = 1 << 28 };

typedef struct given_axis {
    const char *name;
    int64_t size, taps, stride, pad, dilation;
} given_axis;

static cb_status find_axis(given_axis given, window_axis *found) {
    const struct {
        const char *name;
        long long value;
    } parts[] = {{"image", given.size},
                 {"filter", given.taps},
                 {"stride", given.stride},
                 {"padding", given.pad},
                 {"dilation", given.dilation}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].value < 0 || parts[i].value > LARGEST)
            return refuse(CB_INVALID_ARGUMENT, "the %s's %s is %lld; give 0 to 2^28", parts[i].name,
                          given.name, parts[i].value);
    *found = (window_axis){(int)given.size,
                           (int)given.taps,
                           (int)greater(given.stride, 1),
                           (int)given.pad,
                           (int)greater(given.dilation, 1),
                           0};
    if (given.size == 0 || given.taps == 0)
        return CB_SUCCESS;
    const long long window = (given.taps - 1) * found->dilation + 1,
                    padded = given.size + 2 * given.pad;
    if (window > padded)
        return refuse(
            CB_INVALID_ARGUMENT,
            "the dilated filter's %s is %lld, but the padded image's is only %lld; pad it more",
            given.name, window, padded);
    found->outputs = (int)((padded - window) / found->stride + 1);
    return CB_SUCCESS;
}

static bool is_addressable(int64_t count, int rows, int columns, int64_t channels) {
    return (double)greater(count, 1) * (double)greater(rows, 1) * (double)greater(columns, 1) *
               (double)greater(channels, 1) <=
           0x1p56;
}

cb_status find_geometry(const cb_conv2d_args *args, geometry *found) {
    const int64_t groups = greater(args->groups, 1);
    *found = (geometry){.channels = (int)(args->c / groups),
                        .groups = (int)groups,
                        .images = args->n,
                        .filters = args->k / groups};
    if (args->n < 0 || args->k < 0 || args->c < 0 || args->c > LARGEST)
        return refuse(CB_INVALID_ARGUMENT,
                      "n=%lld c=%lld k=%lld; none may be negative, nor c over 2^28",
                      (long long)args->n, (long long)args->c, (long long)args->k);
    if (args->groups < 0 || groups > LARGEST || args->c % groups || args->k % groups)
        return refuse(CB_INVALID_ARGUMENT,
                      "groups=%lld must divide both c=%lld and k=%lld, and be at most 2^28",
                      (long long)args->groups, (long long)args->c, (long long)args->k);
    window_axis *down = &found->down, *across = &found->across;
    TRY(find_axis(
        (given_axis){"height", args->h, args->r, args->stride_h, args->pad_h, args->dilation_h},
        down));
    TRY(find_axis(
        (given_axis){"width", args->w, args->s, args->stride_w, args->pad_w, args->dilation_w},
        across));
    if (!is_addressable(args->n, down->size, across->size, args->c) ||
        !is_addressable(args->k, down->taps, across->taps, args->c) ||
        !is_addressable(args->n, down->outputs, across->outputs, args->k))
        return refuse(CB_INVALID_ARGUMENT, "a tensor is too large: over 2^56 elements");
    found->pixels = args->n * down->outputs * across->outputs;
    found->depth = args->r * args->s * found->channels;
    return CB_SUCCESS;
}

geometry geometry_of(const cb_conv2d_args *args) {
    geometry found;
    find_geometry(args, &found);
    return found;
}

int tap_period(window_axis axis) {
    int divisor = axis.stride; // becomes the greatest that the dilation shares
    for (int other = axis.dilation; other != 0;) {
        const int rest = divisor % other;
        divisor = other;
        other = rest;
    }
    return axis.stride / divisor;
}

static double read_along(window_axis axis) {
    return (double)axis.size * (double)lesser(axis.taps, tap_period(axis)) / axis.stride;
}

double pixels_read(const geometry *of) {
    return (double)of->images * read_along(of->down) * read_along(of->across);
}
