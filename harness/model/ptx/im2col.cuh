#pragma once

#include <ptx/tma.cuh>

struct pixel_place {
    int image, row, column;
};

static inline void tma_load_pixels(void *shared, const CUtensorMap *map, pixel_place corner,
                                   uint16_t down, uint16_t across, int channel, mbarrier *barrier,
                                   uint16_t ranks) {
    model_tma_load(shared, map,
                   {4, {channel, corner.column, corner.row, corner.image}, {across, down}}, barrier,
                   ranks);
}

static inline void tma_load_taps(void *shared, const CUtensorMap *map, int filter, int tap,
                                 int channel, mbarrier *barrier, uint16_t ranks) {
    model_tma_load(shared, map, {3, {channel, tap, filter}}, barrier, ranks);
}
