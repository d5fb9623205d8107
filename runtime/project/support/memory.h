// How device memory and numbers pass from an adapter, which g++ compiles, to a launcher, which bisheng does.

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
    // Made for one launch, so nothing in it has a meaning yet.
    bool is_workspace = false;
    // CANN puts it on the device, as with a list or a contiguous copy, so the caller has not allocated it there.
    bool is_canns_own = false;
};

// The first items of an array in a tiling struct.
template <class Number>
struct Numbers {
    const Number* items;
    uint64_t count;
};

// To bisheng's host code, bfloat16_t is only a type to declare things with. So this rounds the bits itself.
template <class BFloat16>
BFloat16 to_bfloat16(float value)
{
    uint32_t wide;
    __builtin_memcpy(&wide, &value, sizeof wide);
    const bool is_nan = (wide & 0x7FFFFFFF) > 0x7F800000;
    const uint16_t bits = is_nan ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
    BFloat16 result;
    static_assert(sizeof result == sizeof bits);
    __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof bits);
    return result;
}

}  // namespace opgen
