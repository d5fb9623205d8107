// How device memory passes from an adapter, which g++ compiles, to a launcher, which bisheng does.

#pragma once

#include <cstdint>
#include <new>

namespace opgen {

// A kernel gets only `data`, which is null for an absent tensor. The host runtime checks each access against the rest.
struct Memory {
    const char* name;
    void* data;
    uint64_t bytes;
    bool is_written;
};

// The first items of an array in a tiling struct.
template <class Number>
struct Numbers {
    const Number* items;
    uint64_t count;
};

}  // namespace opgen
