// The core on which one block of a kernel runs: its memory, its registers, and how it stops at a fault.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "opgen/memory.h"

namespace AscendC {
class TPipe;
}

namespace opgen::host {

#if __NPU_ARCH__ == 2002
constexpr uint32_t kLocalBytes = 256 << 10;
#elif __NPU_ARCH__ == 3510
constexpr uint32_t kLocalBytes = 248 << 10;
#else
constexpr uint32_t kLocalBytes = 192 << 10;
#endif

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRepeatBytes = 256;
// NaN in every floating-point type and -1 in the signed integers: zeros would pass for a result.
constexpr uint8_t kPoison = 0xFF;

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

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
    // Counts the times it was freed, which tells a stale tensor from its successor.
    uint32_t lease = 0;
    Site last_use = Site(nullptr, 0);
};

// A SetFlag that no WaitFlag has matched yet.
struct Flag {
    int event, id;
    Site site;
};

struct Fault {
    std::string message;
};

enum class Access { kRead, kWrite };

struct Core {
    Core(const std::vector<Memory>& buffers, uint32_t block, uint32_t blocks)
        : buffers(buffers), block(block), blocks(blocks)
    {
    }

    const std::vector<Memory>& buffers;
    const uint32_t block, blocks;

    std::vector<uint8_t> local = std::vector<uint8_t>(kLocalBytes, kPoison);
    std::vector<Slot> slots;
    AscendC::TPipe* pipe = nullptr;
    std::vector<Flag> flags;

    uint64_t mask[2] = {~0ull, ~0ull};
    bool mask_is_count = false;
    float dequantize_scale = __builtin_nanf("");
    // How a copy to global memory combines with what is there; null to replace it.
    void (*atomic)(uint8_t* to, const uint8_t* from, uint64_t bytes) = nullptr;

    // The call under way, for messages.
    const char* call = "";
    Site site = Site(nullptr, 0);
};

inline thread_local Core* running = nullptr;

inline Core& core()
{
    if (running) return *running;
    std::fputs("an Ascend C call was made outside opgen::host::launch\n", stderr);
    std::abort();
}

inline Core& enter(const char* call, Site site)
{
    Core& state = core();
    state.call = call;
    state.site = site;
    return state;
}

// Stops the kernel, blaming the call under way.
[[noreturn]] inline void fault(const std::string& what)
{
    const Core& state = core();
    std::string message = std::string(state.call) + " " + what;
    if (state.site.file) message += std::string(" (") + state.site.file + ":" + std::to_string(state.site.line) + ")";
    throw Fault{message};
}

// As above, with a number in place of each {}.
template <typename... Numbers>
[[noreturn]] void fault(std::string what, int64_t first, Numbers... rest)
{
    what.replace(what.find("{}"), 2, std::to_string(first));
    fault(what, rest...);
}

inline const char* verb(Access access) { return access == Access::kRead ? "reads" : "writes"; }

// Faults unless the kernel may touch these bytes. `origin` is the pointer that the tensor was made from: an
// access has to stay in that buffer, since running over into the next one is no better than missing them all.
inline void check_global(uintptr_t origin, uintptr_t address, uint64_t bytes, Access access)
{
    if (bytes == 0) return;
    const auto start = [](const Memory& buffer) { return reinterpret_cast<uintptr_t>(buffer.data); };
    const auto distance = [&](const Memory& buffer, uintptr_t to) -> uint64_t {
        if (to < start(buffer)) return start(buffer) - to;
        return to - start(buffer) < buffer.bytes ? 0 : to - start(buffer) - buffer.bytes + 1;
    };
    if (origin == 0) fault(std::string(verb(access)) + " a GlobalTensor that is null: it is absent, or was never set");
    const Memory* nearest = nullptr;
    for (const Memory& buffer : core().buffers) {
        if (buffer.data && (!nearest || distance(buffer, origin) < distance(*nearest, origin))) nearest = &buffer;
    }
    if (!nearest) fault(std::string(verb(access)) + " global memory, but the kernel was given none");
    // Arguments may share memory, so any that fits will do.
    const Memory* read_only = nullptr;
    for (const Memory& buffer : core().buffers) {
        const bool fits = buffer.data && bytes <= buffer.bytes && address - start(buffer) <= buffer.bytes - bytes;
        if (!fits || (distance(*nearest, origin) == 0 && distance(buffer, origin) != 0)) continue;
        if (access == Access::kRead || buffer.is_written) return;
        read_only = &buffer;
    }
    if (read_only) fault(std::string("writes to `") + read_only->name + "`, which the op only reads");
    const auto offset = static_cast<int64_t>(address - start(*nearest));
    const std::string what =
        std::string(verb(access)) + " out of bounds: {} bytes at byte {} of `" + nearest->name + "`, which has {}; ";
    if (offset < 0) fault(what + "that is {} before its start", bytes, offset, nearest->bytes, -offset);
    fault(what + "that is {} past its end", bytes, offset, nearest->bytes, offset + bytes - nearest->bytes);
}

// What a block leaves unfinished hangs or corrupts the next kernel on that core.
inline void check_finished()
{
    for (const Slot& slot : core().slots) {
        if (slot.state == Slot::kQueued) {
            enter("EnQue", slot.last_use);
            fault("leaves a queue unbalanced: the kernel ends with no DeQue of this tensor");
        }
        if (slot.state == Slot::kHeld) {
            enter("AllocTensor or DeQue", slot.last_use);
            fault("leaves a queue unbalanced: the kernel ends with no FreeTensor of this tensor");
        }
    }
    for (const Flag& flag : core().flags) {
        enter("SetFlag", flag.site);
        fault("is unbalanced: the kernel ends with no WaitFlag for it");
    }
}

}  // namespace opgen::host

namespace AscendC {
// An alias, because a using-directive would reach every kernel that says `using namespace AscendC`.
namespace emu = ::opgen::host;
}  // namespace AscendC
