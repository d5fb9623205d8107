#pragma once

#include <cstdint>

struct SpanPlan {
    int64_t spans;
    float weight;
};
