// Local and global memory, without the types of their tensors. Every access of a call comes through here, where its
// bounds are checked and the checkers see it.
#pragma once

#include "core.h"

namespace opgen::host {

enum class Access {
    kRead,
    kWrite,
    // An atomic update.
    kCombine,
    // Through a reference, which the kernel may read or write.
    kEither
};

// What an atomic sum is about to add, and how. Both are null for any other access.
struct Addend {
    const uint8_t* data = nullptr;
    Combine add = nullptr;
};

// Equal rows of bytes, and the distance from the start of one to the next.
struct Rows {
    uint64_t count, bytes, pitch;

    uint64_t span() const { return count && bytes ? (count - 1) * pitch + bytes : 0; }
};

struct LocalView {
    static constexpr int kUnset = -1, kNoSlot = -2;

    // The buffer's place in its memory, and the view's in that.
    uint32_t start = 0, bytes = 0;
    int64_t offset = 0;
    int slot = kUnset;
    uint32_t lease = 0;
    Hardware memory = Hardware::UB;
    // A TPosition.
    uint8_t position = 0;

    // Checks the first `length` bytes, and returns them. `role` names the operand. The caller touches those it uses.
    uint8_t* locate(const char* role, uint64_t length, Access access, uint32_t alignment = kBlockBytes) const;
    // These also touch them.
    uint8_t* reach(const char* role, uint64_t length, Access access, uint32_t alignment = kBlockBytes) const;
    uint8_t* reach(const char* role, const Rows& rows, Access access) const;

    LocalView after(int64_t skipped) const
    {
        LocalView rest = *this;
        rest.offset += skipped;
        return rest;
    }
};

// For a tensor that a kernel places itself. A cube core's calls round their operands up to fractals, and kernels leave
// that out of such a tensor's size. So it may run on as far as the next one.
void note_placed(const LocalView& view);

// Says that the call under way uses these bytes of local memory. `values` are what it is about to write, if known.
void touch(const uint8_t* data, uint64_t bytes, Access access, const uint8_t* values = nullptr);

// The same for a read of which all but the first bytes may be padding that nothing wrote.
void touch_padded(const uint8_t* data, uint64_t bytes, uint64_t wanted_bytes);

// The pieces of a local buffer that a call picks one by one. They are touched together, which is much quicker.
class Picks {
public:
    Picks(const LocalView& view, const char* role, Access access);

    uint8_t* at(int64_t offset, uint32_t bytes, uint32_t alignment);
    void touch_all() const;
    bool has_any(const uint8_t* first, uint64_t bytes) const;
    // Reports an overlap if a piece is among the `bytes` bytes of this destination.
    void check_apart(const uint8_t* destination, uint64_t bytes) const;

private:
    LocalView view_;
    const char* role_;
    Access access_;
    // A mark for each byte from the start of the buffer.
    std::vector<uint8_t> marks_;
    uint8_t* start_ = nullptr;
};

constexpr char kOverLaterElements[] =
    "writes over later elements of its source, which a device may not have read by then";
constexpr char kChainedRepeats[] = "reads in one repeat what it wrote in an earlier one, which a device does not allow";

// The rule that holds for every vector call: nothing that it writes starts inside something that it reads.
void note_operand(const uint8_t* data, uint64_t bytes, Access access);

// For calls that keep their own work in one operand, and so lose another that is there too.
void check_apart(const uint8_t* destination, uint64_t bytes, const uint8_t* source, uint64_t source_bytes);

// While one exists, an operand in the first bytes of this temporary buffer is an overlap.
struct KeptApart {
    KeptApart(const LocalView& temporary, uint32_t bytes);
    KeptApart(const KeptApart&) = delete;
    ~KeptApart();
};

// Says that the call under way writes those first bytes.
void touch_temporary();

struct GlobalView {
    // The pointer that the tensor was made from. An access has to stay in that buffer, since running over into the
    // next one is no better than missing them all.
    uintptr_t origin, address;
    uint32_t alignment;
    bool holds_integers;
    // Scalar calls go through their core's cache, unless they ask not to.
    bool is_cached = true;
    // A copy in whole blocks often takes more than the kernel wants.
    bool is_rounded_up = false;
    bool is_through_reference = false;
    // For both parts of a scalar atomic, which reads and then updates.
    bool is_atomic = false;

    // What lies out of bounds reads as poison, and is not written.
    void read(const Rows& rows, uint8_t* to, uint64_t to_pitch = 0) const;
    void write(const Rows& rows, const uint8_t* from, uint64_t from_pitch = 0) const;
    // For one element, which the caller reads or changes where it is.
    uint8_t* reach(uint32_t bytes, Access access, Addend addend = {}) const;
    // Says that what was reached as kEither has only been read. Returns whether the launch may write it.
    bool confirm_read(uint32_t bytes) const;
    // For memory that only Ascend C's own protocols use, which the checkers do not see.
    uint8_t* reserve(uint64_t bytes) const;
};

// For an element that the kernel gets a reference to. In global memory there is a view, and the place in the code.
uint8_t* lend(
    uint8_t* element, uint32_t bytes, bool is_integer, const GlobalView* view = nullptr, const void* place = nullptr);

// Where the kernel's part of the workspace starts. From now on it has bounds and offsets of its own.
uint8_t* user_workspace();

void preload_cache(uintptr_t address);
// Writes back and drops the cache's line that has this address, or all of its lines.
void clean_cache(uintptr_t address, bool is_entire);

}  // namespace opgen::host
