// A core on which a block of a kernel runs: its kind, its memories, its registers, and the call under way.
#pragma once

#include <cstdint>
#include <string>
#include <typeindex>
#include <vector>

#include "../../chips.h"

// The units of a core. Each works through its own calls while the others work through theirs.
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };

namespace AscendC {
class TPipe;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
}  // namespace AscendC

namespace opgen::host {

using AscendC::Hardware, AscendC::TPosition;

constexpr int kPipes = PIPE_FIX + 1, kMemories = int(Hardware::MAX), kEventIds = 8;
constexpr uint32_t kBlockBytes = 32, kRepeatBytes = 256;
// NaN in every floating-point type and -1 in the signed integers: zeros would pass for a result.
constexpr uint8_t kPoison = 0xFF;

constexpr uint8_t event_between(pipe_t from, pipe_t to) { return from * kPipes + to; }

constexpr uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

constexpr Hardware memory_at(TPosition position)
{
    using P = TPosition;
    if (position == P::A1 || position == P::B1 || position == P::C1 || position == P::TSCM) return Hardware::L1;
    if (position == P::A2 || position == P::B2) return position == P::A2 ? Hardware::L0A : Hardware::L0B;
    if (position == P::CO1 || position == P::C2) return position == P::CO1 ? Hardware::L0C : Hardware::BIAS;
    if (position == P::C2PIPE2GM) return Hardware::FIXBUF;
    return position == P::GM || position == P::CO2 ? Hardware::GM : Hardware::UB;
}

constexpr const char* kMemoryNames[kMemories] = {"global memory",  "the unified buffer", "L1", "L0A", "L0B", "L0C",
                                                 "the bias table", "Fixpipe's buffer"};

constexpr uint32_t capacity(const Chip& chip, Hardware memory)
{
    const uint32_t bytes[kMemories] = {0,        chip.ub_bytes,  chip.l1_bytes, 64 << 10,
                                       64 << 10, chip.l0c_bytes, 1 << 10,       7 << 10};
    return bytes[int(memory)];
}

// The cores that each block of a kernel has.
struct Team {
    uint32_t cubes = 0, vectors = 1;
    // A device passes flags between cores only for a mixed type, even if that has one kind of core.
    bool passes_flags = true;
};

// How many blocks run at once. The others wait for one to end.
constexpr uint32_t most_blocks(const Chip& chip, Team team = {})
{
    return team.cubes ? chip.cube_cores : chip.vector_cores + (chip.is_coupled ? chip.cube_cores : 0);
}

// For what every call goes through. Compiling a copy into each would slow a kernel's build.
#define OPGEN_SHARED __attribute__((noinline)) inline

// A place in the kernel's source. As a default argument it is the caller's.
struct Site {
    explicit Site(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
    const char* file;
    int line;
};

#define OPGEN_SITE ::opgen::host::Site site = ::opgen::host::Site()

struct Call {
    const char* name = "";
    // Not every call has one.
    Site site = Site(nullptr, 0);
    pipe_t pipe = PIPE_S;
};

// For each pipe, the number of the last call that is known to have finished there.
struct Clock {
    uint64_t done[kPipes] = {};
};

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
    // The flag that the last EnQue or FreeTensor set, and the pipe that waits for it after FreeTensor.
    Clock flag = {};
    pipe_t refiller = PIPE_S;
    // That flag's kind of event, and the bit of its id until the wait for it.
    uint8_t event = 0, event_bit = 0;
};

// What Ascend C's library keeps about a core's local memory.
struct Buffers {
    std::vector<Slot> slots;
    // By memory, where the tensors start that a kernel has placed itself for a cube core.
    std::vector<uint32_t> placed[kMemories];
    AscendC::TPipe* pipe = nullptr;
    // By position, the tensors that queues have given out.
    uint8_t live_tensors[16] = {};
    uint32_t mutexes = 0;
    // For each kind of event, a bit for each id that AllocEventID has given out, and for each that a queue holds.
    uint8_t allocated_events[kPipes * kPipes] = {}, queue_events[kPipes * kPipes] = {};
};

// A CastDeq's parameters for one lane.
struct Quantizer {
    float scale = __builtin_nanf("");
    int16_t offset = 0;
};

enum class Fold { kSum, kMax, kMin };
// Folds the elements of `from` into those of `to`.
using Combine = void (*)(uint8_t* to, const uint8_t* from, uint64_t bytes);

// Ascend C's LoopModeParams.
struct CopyLoops {
    uint32_t loop1Size = 1, loop2Size = 1;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

struct Registers {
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
    Combine atomic = nullptr;
    Fold atomic_kind = Fold::kSum;
    std::type_index atomic_dtype = typeid(void);
    // For copies out, and in.
    CopyLoops copy_loops[2] = {};
};

// What CANN's wrapper around an operator's kernel sets.
struct Environment {
    uint8_t* system_workspace = nullptr;
    // An operator that asks for no workspace has a null one.
    bool has_system_workspace = false;
    uint64_t tiling_key = 0;
    const void* tiling = nullptr;
    uint64_t tiling_bytes = 0;
};

enum class CoreKind { kVector, kCube };

// If a source has code for a cube core, each core also has the other kind's memories, for the calls that it skips.
struct LocalMemory {
    const char* name;
    uint8_t* data;
    uint32_t bytes;
};

// Some bytes of local memory that a call reads or writes from end to end.
struct Stretch {
    const uint8_t *start, *end;
    bool is_written;
};

constexpr uint32_t kMostMatmuls = 4;

struct Core {
    CoreKind kind;
    // `part` tells a block's vector cores apart.
    uint32_t block, blocks, part;
    Team team;
    // Indexed by Hardware.
    LocalMemory memories[kMemories];

    Call call = {};
    // Both kinds of core run the same source, and each passes over the calls that need the other's pipes or memories.
    bool is_skipping = false;
    // The first operands of that call.
    Stretch operands[8] = {};
    uint32_t operand_count = 0;
    Registers registers = {};
    Buffers buffers = {};
    Environment environment = {};
    // The start of the temporary buffer of the call under way, if no operand may be there.
    const uint8_t* temporary = nullptr;
    uint32_t temporary_bytes = 0;
    // How many answers each registered Matmul still expects from its cube core.
    const uint64_t* answers_due[kMostMatmuls] = {};

    const LocalMemory& memory(Hardware which) const { return memories[int(which)]; }
    bool has(Hardware memory) const { return (memory == Hardware::UB) == (kind == CoreKind::kVector); }
    bool has(pipe_t pipe) const
    {
        return kind == CoreKind::kCube ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
    }

    // How many cores of its kind its block has, how many the launch has, and which of the latter it is.
    uint32_t parts() const { return kind == CoreKind::kCube ? 1 : team.vectors; }
    uint32_t peers() const { return blocks * parts(); }
    uint32_t index() const { return block * parts() + part; }
};

// What a kernel prints.
void print(const std::string& text);

Core& core();
inline Registers& registers() { return core().registers; }

// Starts a call. Until the next one, each access belongs to it and to its pipe, and each fault is blamed on it.
Core& enter(const char* call, Site site, pipe_t pipe = PIPE_S);

}  // namespace opgen::host
