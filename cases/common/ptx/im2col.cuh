// TMA for convolutions. tensor_map.h has the two maps. `ranks` is as in tma_multicast(), or 0 for
// this block alone.
#pragma once

#include <ptx/tma.cuh>

struct pixel_place {
    int image, row, column;
};

// 64 channels of a run of pixels. The run starts at `corner`, which is the top left of a window,
// and walks from window to window as the outputs do: along a row, down the image, on to the next
// image. Of each window it takes the pixel at (`down`, `across`) from the corner. Padding loads as
// zeros, and counts on the barrier like any other byte.
PTX_WRAPPER void tma_load_pixels(void *shared, const CUtensorMap *map, pixel_place corner,
                                 uint16_t down, uint16_t across, int channel, mbarrier *barrier,
                                 uint16_t ranks) {
#define LOAD_PIXELS(multicast, mask)                                                               \
    ON_HOPPER("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::"      \
              "bytes" multicast " [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8}" mask               \
              ";" ::"r"(shared_address(shared)),                                                   \
              "l"(map), "r"(channel), "r"(corner.column), "r"(corner.row), "r"(corner.image),      \
              "r"(shared_address(barrier)), "h"(across), "h"(down), "h"(ranks)                     \
              : "memory")
    if (ranks)
        LOAD_PIXELS(".multicast::cluster", ", %9");
    else
        LOAD_PIXELS("", "");
#undef LOAD_PIXELS
}

// 64 channels of one tap of a run of filters.
PTX_WRAPPER void tma_load_taps(void *shared, const CUtensorMap *map, int filter, int tap,
                               int channel, mbarrier *barrier, uint16_t ranks) {
#define LOAD_TAPS(multicast, mask)                                                                 \
    ON_HOPPER(                                                                                     \
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" multicast    \
        " [%0], [%1, {%2, %3, %4}], [%5]" mask ";" ::"r"(shared_address(shared)),                  \
        "l"(map), "r"(channel), "r"(tap), "r"(filter), "r"(shared_address(barrier)), "h"(ranks)    \
        : "memory")
    if (ranks)
        LOAD_TAPS(".multicast::cluster", ", %6");
    else
        LOAD_TAPS("", "");
#undef LOAD_TAPS
}
