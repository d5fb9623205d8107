#pragma once

#include <cstdint>

struct BoundedTiling {
    int64_t count;
    float limit;
};
