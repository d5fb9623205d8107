// What the sources of a cube core's calls share.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "../machine/faults.h"
#include "../machine/order.h"
#include "instructions.h"

namespace opgen::host {

// A fractal of operands has this many rows of one block. One of sums is a square of that side.
constexpr uint32_t kSide = 16, kFractalBytes = kSide * kBlockBytes;
constexpr uint32_t kSumRowBytes = kSide * 4, kSumFractalBytes = kSide * kSumRowBytes;

// With a unitFlag, Mmad and Fixpipe hand each fractal of L0C to one another.
struct UnitFlag {
    bool is_full = false;
    Clock handed_over;
};

struct CubeUnit {
    CubeRegisters registers;
    std::vector<UnitFlag> unit_flags;
    // For each byte of a sparse right matrix in L0B, two bits that say where in its group of four it belongs.
    std::vector<uint8_t> sparse_places;
    // The Matmul that last had the unit's buffers, the call that took them, and whether they still need its End.
    std::weak_ptr<const void> holder;
    Call held_since;
    bool needs_end = false;
};

CubeUnit& cube_unit();

// Starts a call, and returns whether this core carries it out.
bool enter_cube(const char* call, Site site, pipe_t pipe);

void check_memory(const LocalView& view, const char* role, Hardware wanted, Hardware other = Hardware::MAX);

// Checks that a tensor is in L0C. One that was never given memory is at its start, which real kernels count on.
LocalView sums_in(const LocalView& view, const char* role);

// Checks and touches a source. Its first block has to have been written, if it `is_first` of its operand's pieces.
const uint8_t* read_padded(
    const LocalView& view, const char* role, uint64_t bytes, uint32_t alignment, bool is_first = true);
// Checks, touches and fills some bytes of the destination.
void write_local(const LocalView& view, const uint8_t* values, uint64_t bytes, uint32_t alignment);

// For the call under way, which is about to use these bytes of L0C. It waits for their flags and, if the mode is 3,
// turns them over.
void pass_unit_flags(uint8_t mode, const uint8_t* sums, uint64_t bytes);

constexpr uint64_t units(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

inline int32_t saturated_sum(int32_t a, int32_t b) { return std::clamp<int64_t>(int64_t(a) + b, INT32_MIN, INT32_MAX); }

// Room that lasts until the next call with the same `Purpose`, so not past a wait for another core.
template <typename T, typename Purpose>
T* scratch(uint64_t count)
{
    static thread_local std::vector<T> room;
    if (room.size() < count) room.resize(count);
    return room.data();
}

}  // namespace opgen::host
