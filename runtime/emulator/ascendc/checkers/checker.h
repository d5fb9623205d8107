// A checker watches the accesses of one launch. It takes no part in computing its values or in the turns of its blocks,
// so a run repeats exactly under other checkers.
#pragma once

#include <cstring>
#include <memory>

#include "../machine/launch.h"
#include "../machine/memory.h"

namespace opgen::host {

struct Block;
struct Grid;
struct Runtime;
class Reports;

// A core's cache holds global memory in lines of this size.
constexpr uint32_t kLineBytes = 64;

// Bytes that the call under way is about to use.
struct Span {
    uintptr_t start, end;
    Access access;
    // Null for local memory. The other fields are for global memory too.
    const Memory* buffer = nullptr;
    // What a write will put there, if that is known.
    const uint8_t* values = nullptr;
    // Whether the launch may write this buffer, under any name.
    bool may_change = true;
    bool is_cached = false, holds_integers = false, is_through_reference = false;
    // The end of a read that was rounded up to whole blocks.
    bool may_be_spare = false;
    // A cube core reads whole fractals, of which only so many first bytes are sure to be wanted.
    uint64_t wanted_bytes = ~0ull;
    Addend addend = {};
    // As in its GlobalView.
    uintptr_t origin = 0;
    bool is_atomic = false;

    uint8_t* data() const { return reinterpret_cast<uint8_t*>(start); }
    // Whether it writes just what is there.
    bool rewrites() const { return values && !std::memcmp(data(), values, end - start); }
};

// A flag for each core, each in a line of its own, is the most that a kernel sets at once.
constexpr uint64_t kMostFlagBytes = 72 * kLineBytes;

inline bool may_set_flags(const Span& span)
{
    return span.end - span.start <= (span.holds_integers ? kMostFlagBytes : kLineBytes);
}

// An access, as a checker remembers it.
struct Touch {
    Call call = {};
    uint32_t core = 0;
    // The call's number in its launch; 0 if there was no access.
    uint64_t number = 0;
    Access access = Access::kRead;
    // Unlike its number, no other call has this.
    uint64_t step = 0;
};

class Checker {
public:
    virtual ~Checker() = default;
    virtual void accessed(Block&, const Span&) {}
    // For what a store that no call sees may have left looking like poison, as -1 does.
    virtual void may_be_written(const uint8_t* /*element*/, uint32_t /*bytes*/) {}
    virtual void cache_filled(Block&, uintptr_t /*address*/) {}
    virtual void cache_cleaned(Block&, uintptr_t /*address*/, bool /*is_entire*/) {}
    virtual void block_ended(const Block&) {}
    virtual void launch_ended(Grid&) {}
};

std::unique_ptr<Checker> check_races(Reports& reports);
std::unique_ptr<Checker> check_scalar_caches(Reports& reports);
std::unique_ptr<Checker> check_unordered_sums(Reports& reports);
std::unique_ptr<Checker> check_unwritten_reads(Reports& reports);
std::unique_ptr<Checker> check_stray_writes(const Launch& launch, const Runtime& runtime);
std::unique_ptr<Checker> find_bare_flags();

inline bool changes(Access access) { return access == Access::kWrite || access == Access::kCombine; }
inline const char* verb(Access access)
{
    return access == Access::kCombine ? "atomically updates" : changes(access) ? "writes" : "reads";
}

inline uintptr_t start_of(const Memory& buffer) { return reinterpret_cast<uintptr_t>(buffer.data); }
inline uintptr_t end_of(const Memory& buffer) { return start_of(buffer) + buffer.bytes; }

inline bool may_change(const Launch& launch, const Memory& buffer)
{
    for (const Memory& other : launch.buffers) {
        if (other.is_written && start_of(other) < end_of(buffer) && start_of(buffer) < end_of(other)) return true;
    }
    return false;
}

// What torch_npu's allocator leaves after each tensor.
constexpr uint32_t padding_bytes(const Chip& chip) { return chip.arch == 3510 ? 0 : 32; }

}  // namespace opgen::host
