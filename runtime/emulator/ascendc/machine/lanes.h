// How a vector instruction walks its operands. It runs in repeats of 256 bytes, a mask picks the lanes of
// each repeat, and strides place each 32-byte block. A count is the same thing with dense strides.
#pragma once

#include <initializer_list>

#include "memory.h"

namespace opgen::host {

// The elements that an instruction works on.
struct Lanes {
    uint32_t width;
    uint64_t count;
    uint64_t mask[2] = {~0ull, ~0ull};

    uint64_t repeats() const { return (count + width - 1) / width; }
    bool has(uint64_t repeat, uint32_t lane) const
    {
        return repeat * width + lane < count && (mask[lane / 64 % 2] >> lane % 64 & 1);
    }

    template <typename Visit>
    void each(uint64_t repeat, Visit visit) const
    {
        for (uint32_t lane = 0; lane < width; ++lane) {
            if (has(repeat, lane)) visit(lane);
        }
    }

    template <typename Visit>
    void each(Visit visit) const
    {
        for (uint64_t repeat = 0, end = repeats(); repeat < end; ++repeat)
            each(repeat, [&](uint32_t lane) { visit(repeat, lane); });
    }
};

// In blocks.
struct Strides {
    uint64_t block, repeat;

    // Where the element starts that would be `bit` bits into a dense repeat.
    uint64_t place(uint64_t in_repeat, uint64_t bit) const
    {
        constexpr int kBlockBits = kBlockBytes * 8;
        return (in_repeat * repeat + bit / kBlockBits * block) * kBlockBits + bit % kBlockBits;
    }
};

// A loop gets 16-bit floats as `float`, each 4-bit number in a byte, and the others as they are.
enum class Format : uint8_t { kPlain, kHalf, kBFloat16, kNibble };

enum class Purpose : uint8_t {
    kPlain,
    // One element, which every lane gets.
    kScalar,
    // The old value of the destination.
    kDestination,
    // A source that may be what the last repeat wrote, if it or the destination has a repeat stride of 0.
    kAccumulator
};

// An operand without its type.
struct Placed {
    uint8_t* data;
    Strides strides;
    uint32_t bits;
    Format format;
    Purpose purpose = Purpose::kPlain;
};

// How many bytes of an operand the lanes span.
uint64_t extent(const Lanes& lanes, Strides strides, uint32_t bits);

// Checks an operand for all of its lanes at once, and touches exactly those.
uint8_t* reach_lanes(
    const LocalView& view, const char* role, Access access, const Lanes& lanes, Strides strides, uint32_t bits);

// Within a repeat a source has to be the destination exactly, or apart from it. Nor may it be what an earlier repeat
// wrote. One of another width may be converted in place, as long as no element is written over before its turn.
void check_overlap(const Lanes& lanes, const Placed& dst, const Placed& source);
// The second of those rules, for a call whose results are not lanes. `written` has those of the earlier repeats.
void check_unread(const Lanes& lanes, uint64_t repeat, const Placed& source, const Picks& written);

constexpr int kMostSources = 3;

// Makes `count` results from as many values of each source. It is the only part that is compiled with a kernel.
using Loop = void (*)(const void* function, void* results, const void* const* values, uint32_t count);

// Runs an elementwise instruction. A repeat reads all that it needs before it writes.
void run_lanes(
    const Lanes& lanes, const Placed& dst, std::initializer_list<Placed> sources, Loop loop, const void* function);

// The loop of Exp, which is hard for a compiler to vectorize at a kernel's level of optimization.
void exponentials(const void*, void* results, const void* const* values, uint32_t count);

}  // namespace opgen::host
