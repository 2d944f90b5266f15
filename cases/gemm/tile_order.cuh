// What 14_persistent taught: the order of tiles that keeps A and B in the L2.
#pragma once

#include "common/launch.cuh"

struct tile_corner {
    int row, column;
};

// Down the columns of a band of 2048 rows, then on to the next band.
template <int ROWS, int COLUMNS>
DEVICE_FUNCTION tile_corner corner_in_bands(int tile, int m, int n) {
    constexpr int BAND = 2048 / ROWS;
    const int band_tiles = BAND * (n / COLUMNS);
    const int first = tile / band_tiles * BAND, within = tile % band_tiles;
    const int height = min(BAND, m / ROWS - first);
    return {(first + within % height) * ROWS, within / height * COLUMNS};
}
