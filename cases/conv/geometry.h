// A convolution's sizes, once they are known to be possible.
//
// As a product: each output pixel is a row of A, each filter a row of B, and K runs over the
// filter's rows, columns and channels, in that order.
#pragma once

#include "common/tensor_map.h"

BEGIN_C

typedef struct geometry {
    window_axis down, across;
    int channels, groups; // a pixel has `groups` runs of this many channels
    int64_t images;
    int64_t filters; // of one group
    int64_t pixels;  // of the output
    int64_t depth;   // of a filter: taps times channels
} geometry;

// Fills in the defaults, or says why there is no such convolution. It ignores the pointers.
cb_status find_geometry(const cb_conv2d_args *args, geometry *found);

// For arguments that find_geometry() has accepted before.
geometry geometry_of(const cb_conv2d_args *args);

// Taps that lie this many apart read the same pixels, for different outputs.
int tap_period(window_axis axis);

// Of all the images. At a stride that is longer than the taps fill, some are never read.
double pixels_read(const geometry *of);

END_C
