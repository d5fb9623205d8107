#pragma once

#include "kernel_tiling/kernel_tiling.h"

struct LinearReluTiling {
    // Its share for one core is a single tile, so that the kernel chooses the order of the tiles.
    AscendC::tiling::TCubeTiling product;
};
