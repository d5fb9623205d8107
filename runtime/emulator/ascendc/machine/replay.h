// A block that finds a flag already set reads it once, just as a block does that races for data. To tell them apart,
// the launch runs again with that write held back: only the first block then keeps reading.
#pragma once

#include "block.h"

namespace opgen::host {

// A read of bytes that another core wrote, with nothing to order the two.
struct Question {
    Touch read;
    uintptr_t address;
    bool is_read_cached;
    size_t writes_before;
};

enum class Answer { kPolls, kPollsItsCache, kGoesOn, kUnknown };

// A flag for each core, each in a line of its own, is the most that a kernel sets or polls at once.
constexpr uint64_t kMostFlagBytes = 72 * kLineBytes;

inline bool may_set_flags(const Span& span)
{
    return span.end - span.start <= (span.holds_integers ? kMostFlagBytes : kLineBytes);
}

class Replay {
public:
    // What the reader did in one run.
    struct Sighting {
        uint64_t reads = 0;
        // `has_read` counts only reads after a write was withheld.
        bool has_read = false, has_cleaned = false, is_stuck = false;
    };

    // Sees each access of the first run, and keeps what flags held before it.
    void note(const Block& block, const Span& span);
    Question question(const Block& block, const Span& read, uintptr_t address) const;
    // For when that run has ended. Memory is then left as it was found.
    Answer answer(const Launch& launch, const Question& question) const;

private:
    struct Write {
        uint8_t* data;
        uint32_t bytes;
    };

    void undo_writes() const;
    Sighting run(const Launch& launch, const Question& question, size_t landing) const;

    std::vector<Write> writes_;
    std::vector<uint8_t> overwritten_;
    uint64_t accesses_ = 0;
    bool is_full_ = false;
};

}  // namespace opgen::host
