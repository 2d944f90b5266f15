// The format of A and B: the size of an element, and the instruction that multiplies it.
#pragma once

#include "common/launch.cuh"
#include "common/matmul/plan.h"

#include <ptx/wgmma.cuh>

template <cb_type INPUT>
struct format {
    static constexpr cb_type ROUNDED = rounded_type(INPUT);
    static constexpr bool IS_SCALED = INPUT == CB_E4M3;
    static constexpr int K_TILE = K_TILE_BYTES / bytes_of_type(INPUT);
    static constexpr int STEPS = K_TILE_BYTES / 32; // instructions to a K tile

    template <int WIDTH, bool M_K_MAJOR, bool N_K_MAJOR, int COUNT>
    DEVICE_FUNCTION void multiply(float (&sums)[COUNT], uint64_t m, uint64_t n, bool accumulate) {
        wgmma_of_width<WIDTH, M_K_MAJOR, N_K_MAJOR, INPUT>(sums, m, n, accumulate);
    }
};
