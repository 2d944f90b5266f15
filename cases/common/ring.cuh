// A place in a ring of stages. Each stage has mbarriers that complete one phase a lap.
#pragma once

#include "common/launch.cuh"

struct ring_place {
    int stage;
    int parity; // of the lap
};

DEVICE_FUNCTION void advance(ring_place &place, int stages) {
    if (++place.stage == stages)
        place = {0, place.parity ^ 1};
}
