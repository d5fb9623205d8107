// The way into the machine. Under `opgen host` a launch goes to the runtime's stream, so that a graph can capture it
// and a fault reaches Python. Elsewhere it runs at once.
#pragma once

#include "core.h"
#include "opgen/memory.h"

namespace opgen::host {

// A call of a kernel, with its arguments.
struct Invocation {
    void* closure;
    void (*run)(void* closure);
    void (*release)(void* closure);
    size_t closure_bytes;
};

struct FaultKind;

// What a kernel's flags for bisheng change.
struct Options {
    // Whether it adds the waits that it can.
    bool has_auto_sync;
    // Whether it cleans the cache as a block ends.
    bool flushes_cache;
};

struct Launch {
    const char* kernel;
    uint32_t blocks;
    std::vector<Memory> buffers;
    Invocation invocation;
    Chip chip;
    Options options;
    // The names of the kinds of fault that pass, with spaces between them.
    const char* accepted;
    // Whether the source was also compiled for a cube core.
    bool has_cube_side;
    // Whether its caller was in deterministic mode.
    bool is_deterministic;

    bool accepts(const FaultKind& kind) const;
};

// What the op that this thread is launching for has said of deterministic mode.
bool is_caller_deterministic();

// An argument of a source's own launch.
struct PointerArgument {
    size_t parameter;
    const void* address;
    // If not, it is a word of a struct, which is taken for a pointer if it points into device memory.
    bool is_certain;
};

std::vector<Memory> memory_behind(const std::vector<PointerArgument>& pointers);

// The device memory that a kernel can reach through addresses in its tensors or its other arguments.
std::vector<Memory> memory_in_tables(const Launch& launch);

// Where else its bare pointers may plausibly go: past a tensor, or as far from one as a table says.
std::vector<Memory> memory_within_reach(const Launch& launch);

// Takes over the invocation. Returns 0, or a status after reporting why not.
int submit(const Launch& launch, void* stream) noexcept;

// The same kernel as it was compiled for a cube core.
void* cube_side_of(void* kernel);

// A kernel of such a source starts with this, and returns at once if the answer is true. A launch does not know its
// kernel's type, so it begins with a vector core, and begins again when it learns of others.
bool takes_other_cores(Team team);

}  // namespace opgen::host
