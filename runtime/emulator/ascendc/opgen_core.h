// The core on which one block of a kernel runs: its memory, its registers, and how it stops at a fault.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "../chips.h"
#include "opgen/memory.h"

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#include "opgen_arch.h"
#ifndef __CCE_AICORE__
#error "on the host, __NPU_ARCH__ is 2201 (A2, A3), 2002 (310P) or 3510 (950)"
#endif

namespace AscendC {
class TPipe;
}

namespace opgen::host {

constexpr bool kIs310P = __NPU_ARCH__ == 2002, kIs950 = __NPU_ARCH__ == 3510;
constexpr Chip kChip = chip_of_arch(__NPU_ARCH__);

constexpr uint32_t kLocalBytes = kChip.ub_bytes;
// How many blocks run at once. The others wait for one to end.
constexpr uint32_t kMostCores = kChip.vector_cores + (kChip.is_coupled ? kChip.cube_cores : 0);

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRepeatBytes = 256;
// NaN in every floating-point type and -1 in the signed integers: zeros would pass for a result.
constexpr uint8_t kPoison = 0xFF;

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

// For what every call goes through. Compiling a copy into each would slow a kernel's build.
#define OPGEN_SHARED __attribute__((noinline)) inline

// A place in the kernel's source. As a default argument it is the caller's.
struct Site {
    explicit Site(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
    const char* file;
    int line;
};

#define OPGEN_SITE ::opgen::host::Site site = ::opgen::host::Site()

// One of a queue's buffers, or a TBuf.
struct Slot {
    enum State { kFree, kHeld, kQueued, kPermanent, kDropped };
    uint32_t start, bytes;
    State state;
    uint8_t position;
    // The TPipe or TBufPool that it came from.
    const void* arena;
    // Counts the times it was freed, which tells a stale tensor from its successor.
    uint32_t lease = 0;
    int32_t tag = 0;
    Site last_use = Site(nullptr, 0);
};

// What goes in the place of a {} in a message.
struct Piece {
    Piece(const char* text) : text(text) {}
    template <typename Number, typename = decltype(Number() % 1)>
    Piece(Number number) : number(number)
    {
    }

    const char* text = nullptr;
    long long number = 0;
};

struct Fault {
    OPGEN_SHARED Fault& say(const char* what, std::initializer_list<Piece> pieces = {})
    {
        for (const Piece& piece : pieces) {
            const int before = std::strstr(what, "{}") - what;
            const size_t length = std::strlen(message), room = sizeof message - length;
            piece.text ? std::snprintf(message + length, room, "%.*s%s", before, what, piece.text)
                       : std::snprintf(message + length, room, "%.*s%lld", before, what, piece.number);
            what += before + 2;
        }
        std::strncat(message, what, sizeof message - std::strlen(message) - 1);
        return *this;
    }

    char message[2048] = "";
};

enum class Access { kRead, kWrite };

constexpr int kEventIds = 8, kPipes = 8, kBarriers = 17, kBarrierDepth = 16;

// What the blocks of a launch share. They take turns on one thread, so it needs no lock.
struct Grid {
    const std::vector<Memory>& buffers;
    const uint32_t blocks;
    // Lets the other blocks run.
    void (*yield)();
    // Goes up at anything that another block could be waiting for.
    uint64_t progress = 0;
    uint64_t arrivals[kBarriers][kBarrierDepth] = {};
    uint64_t blocks_notified = 0;
    // For each block, a bit for each event that IBSet has raised.
    uint64_t signals[kMostCores] = {};
};

// A CastDeq's parameters for one lane.
struct Quantizer {
    float scale = __builtin_nanf("");
    int16_t offset = 0;
};

enum class Fold { kSum, kMax, kMin };

// Ascend C's LoopModeParams.
struct CopyLoops {
    uint32_t loop1Size = 1, loop2Size = 1;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

struct Core {
    Grid& grid;
    const uint32_t block;
    uint8_t* const local;

    std::vector<Slot> slots = {};
    AscendC::TPipe* pipe = nullptr;
    // By position, the tensors that queues have given out.
    uint8_t live_tensors[16] = {};
    // By event and id, the SetFlags that no WaitFlag has matched yet, and the place of the last.
    uint8_t flags[kPipes * kPipes][kEventIds] = {};
    Site last_flag = Site(nullptr, 0);
    uint32_t mutexes = 0;
    uint64_t barriers_reached[kBarriers] = {}, barriers_passed[kBarriers] = {};

    uint64_t mask[2] = {~0ull, ~0ull};
    bool mask_is_count = false;
    uint8_t compare_mask[kBlockBytes] = {};
    uint64_t pad_value = ~0ull, control = 0, cycles = 0;
    float dequantize_scale = __builtin_nanf("");
    Quantizer quantizers[16] = {};
    // What the last reduction and the last merge left.
    uint64_t total_bits = 0;
    double extreme = 0;
    uint32_t extreme_index = 0;
    uint16_t merged[4] = {};
    // How a copy to global memory combines with what is there; null to replace it.
    void (*atomic)(uint8_t* to, const uint8_t* from, uint64_t bytes) = nullptr;
    Fold atomic_kind = Fold::kSum;
    // For copies out, and in.
    CopyLoops copy_loops[2] = {};

    // What CANN's wrapper around an operator's kernel sets.
    uint8_t* system_workspace = nullptr;
    // An operator that asks for no workspace has a null one.
    bool has_system_workspace = false;
    uint64_t tiling_key = 0;
    const void* tiling = nullptr;
    uint64_t tiling_bytes = 0;

    // The span of the latest reads of global memory, and of those before, which are the same while it polls.
    uint32_t reads = 0;
    uintptr_t lowest_read[2] = {}, highest_read[2] = {};
    uint64_t progress_seen = 0, idle_turns = 0;

    // The call under way, for messages.
    const char* call = "";
    Site site = Site(nullptr, 0);
};

inline thread_local Core* running = nullptr;

OPGEN_SHARED Core& core()
{
    if (running) return *running;
    std::fputs("an Ascend C call was made outside opgen::host::launch\n", stderr);
    std::abort();
}

OPGEN_SHARED Core& enter(const char* call, Site site)
{
    Core& state = core();
    state.call = call;
    state.site = site;
    return state;
}

[[noreturn]] OPGEN_SHARED void raise_fault(const char* what, std::initializer_list<Piece> pieces)
{
    const Core& state = core();
    Fault fault;
    fault.say("{} ", {state.call}).say(what, pieces);
    if (state.site.file) fault.say(" ({}:{})", {state.site.file, state.site.line});
    throw fault;
}

// Stops the kernel, blaming the call under way. A number or a text goes in the place of each {}.
template <typename... Pieces>
[[noreturn]] void fault(const char* what, Pieces... pieces)
{
    raise_fault(what, {pieces...});
}

// Lets the other blocks run, and faults once it is clear that none of them will do anything more.
OPGEN_SHARED void give_way(const char* waits_for)
{
    constexpr int kPatience = 1 << 12;
    Core& state = core();
    if (state.progress_seen != state.grid.progress) state.progress_seen = state.grid.progress, state.idle_turns = 0;
    if (++state.idle_turns < kPatience) return state.grid.yield();
    if (state.grid.blocks <= kMostCores) fault("would wait for ever for {}", waits_for);
    fault("would wait for ever for {}: a chip runs at most {} blocks at once", waits_for, kMostCores);
}

// Blocks also wait for each other by reading the same global memory over and over.
OPGEN_SHARED void note_read(uintptr_t address)
{
    constexpr int kWindow = 256;
    Core& state = core();
    uintptr_t *lowest = state.lowest_read, *highest = state.highest_read;
    if (state.reads == 0 || address < lowest[0]) lowest[0] = address;
    if (state.reads == 0 || address > highest[0]) highest[0] = address;
    if (++state.reads < kWindow) return;
    const bool polls = lowest[0] == lowest[1] && highest[0] == highest[1];
    state.reads = 0, lowest[1] = lowest[0], highest[1] = highest[0];
    if (polls) return give_way("another block to change the global memory that it keeps reading");
    ++state.grid.progress;
}

inline const char* verb(Access access) { return access == Access::kRead ? "reads" : "writes"; }
inline const char* role_of(Access access) { return access == Access::kRead ? "source" : "destination"; }

inline uintptr_t start_of(const Memory& buffer) { return reinterpret_cast<uintptr_t>(buffer.data); }

inline uint64_t distance(const Memory& buffer, uintptr_t to)
{
    if (to < start_of(buffer)) return start_of(buffer) - to;
    return to - start_of(buffer) < buffer.bytes ? 0 : to - start_of(buffer) - buffer.bytes + 1;
}

// Null if the kernel was given no memory.
inline const Memory* nearest_buffer(uintptr_t to)
{
    const Memory* nearest = nullptr;
    for (const Memory& buffer : core().grid.buffers) {
        if (buffer.data && (!nearest || distance(buffer, to) < distance(*nearest, to))) nearest = &buffer;
    }
    return nearest;
}

// Faults unless the kernel may touch these bytes. `origin` is the pointer that the tensor was made from: an
// access has to stay in that buffer, since running over into the next one is no better than missing them all.
OPGEN_SHARED void check_global(uintptr_t origin, uintptr_t address, uint64_t bytes, Access access)
{
    if (bytes == 0) return;
    if (origin == 0) fault("{} a GlobalTensor that is null: it is absent, or was never set", verb(access));
    access == Access::kRead ? note_read(address) : void(++core().grid.progress);
    const Memory* nearest = nearest_buffer(origin);
    if (!nearest) fault("{} global memory, but the kernel was given none", verb(access));
    // Arguments may share memory, so any that fits will do.
    const Memory* read_only = nullptr;
    for (const Memory& buffer : core().grid.buffers) {
        const bool fits = buffer.data && bytes <= buffer.bytes && address - start_of(buffer) <= buffer.bytes - bytes;
        if (!fits || (distance(*nearest, origin) == 0 && distance(buffer, origin) != 0)) continue;
        if (access == Access::kRead || buffer.is_written) return;
        read_only = &buffer;
    }
    if (read_only) fault("writes to `{}`, which the op only reads", read_only->name);
    const auto offset = static_cast<int64_t>(address - start_of(*nearest));
    fault(
        "{} out of bounds: {} bytes at byte {} of `{}`, which has {}; that is {} {}", verb(access), bytes, offset,
        nearest->name, nearest->bytes, offset < 0 ? -offset : offset + bytes - nearest->bytes,
        offset < 0 ? "before its start" : "past its end");
}

// A flag that a block leaves set, as EnQue does too, misleads the next kernel on that core.
inline void check_finished()
{
    const Core& state = core();
    for (const Slot& slot : state.slots) {
        if (slot.state != Slot::kQueued) continue;
        enter("EnQue", slot.last_use);
        fault("leaves a queue unbalanced: the kernel ends with no DeQue of this tensor");
    }
    for (const auto& ids : state.flags) {
        for (const uint8_t unmatched : ids) {
            if (!unmatched) continue;
            enter("SetFlag", state.last_flag);
            fault("is unbalanced: the kernel ends with no WaitFlag for this one, or for an earlier one");
        }
    }
}

}  // namespace opgen::host

namespace AscendC {
// An alias, because a using-directive would reach every kernel that says `using namespace AscendC`.
namespace emu = ::opgen::host;
}  // namespace AscendC
