#pragma once

#include <cstdint>

constexpr uint32_t kMostTerms = 16;

struct AccumulateTiling {
    uint64_t length;
    uint32_t terms;
    float weights[kMostTerms];
};
