// The problem as the numbered attempts see it: one fp32 matrix.
#pragma once

#include "common/launch.cuh"
#include "transpose/case.h"

struct plain_transpose {
    const float *in;
    float *out;
    int rows, cols, ldin, ldout;
};

static inline plain_transpose plain(const cb_transpose_args *args) {
    return {static_cast<const float *>(args->in),
            static_cast<float *>(args->out),
            (int)args->rows,
            (int)args->cols,
            (int)args->ldin,
            (int)args->ldout};
}

// For a record's .accepts.
template <int TILE, int PITCH_MULTIPLE = 1>
static cb_status whole_tiles(const shape *of) {
    return transpose_accepts_plain(of, TILE, PITCH_MULTIPLE);
}

// One block a tile of the input, with x along its rows.
static inline dim3 tile_grid(const cb_transpose_args *args, int tile) {
    return dim3(ceil_div(args->cols, tile), ceil_div(args->rows, tile));
}
