#pragma once

#include <cstdint>

namespace planning {

constexpr int kRank = 2;

enum class Sign : uint8_t { kPlus, kMinus };

struct Plan {
    Sign sign = Sign::kPlus;
    int64_t sizes[kRank];
    int32_t strides[kRank];
    float weights[MOST_ROWS] = {};
};

}  // namespace planning
