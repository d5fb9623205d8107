#pragma once

#include "kernel_tiling/kernel_tiling.h"

// A vector core takes this many rows of the gradient at a time.
constexpr int32_t kRows = 32;

struct LinearReluBackwardTiling {
    int64_t rows, inputs, outputs;
    AscendC::tiling::TCubeTiling for_x, for_weight;
};
