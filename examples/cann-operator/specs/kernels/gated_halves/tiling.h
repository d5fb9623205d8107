#pragma once

#include <cstdint>

struct GatedHalvesTiling {
    uint64_t rows;
    uint64_t width;
    float scale;
};

constexpr uint64_t kWithBias = 1;
