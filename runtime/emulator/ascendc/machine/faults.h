// How a call says that the kernel is at fault.
#pragma once

#include <initializer_list>

#include "core.h"

namespace opgen::host {

enum class Severity { kWarning, kError };

// A fault that a kernel can go on from. An entry's `accept` has these names.
struct FaultKind {
    const char* name;
    Severity severity;
};

// These rows are generated from opgen's kernel_faults.rs.
constexpr FaultKind kRace{"race", Severity::kError};
constexpr FaultKind kBlockRace{"block_race", Severity::kError};
constexpr FaultKind kSharedLine{"shared_line", Severity::kError};
constexpr FaultKind kUncleanedLine{"uncleaned_line", Severity::kError};
constexpr FaultKind kStaleLine{"stale_line", Severity::kError};
constexpr FaultKind kUnorderedSum{"unordered_sum", Severity::kError};
constexpr FaultKind kOutOfBounds{"out_of_bounds", Severity::kError};
constexpr FaultKind kInputWrite{"input_write", Severity::kError};
constexpr FaultKind kLocalOverrun{"local_overrun", Severity::kError};
constexpr FaultKind kOverlap{"overlap", Severity::kError};
constexpr FaultKind kPartialBlock{"partial_block", Severity::kError};
constexpr FaultKind kSmallTemporary{"small_temporary", Severity::kError};
constexpr FaultKind kUseAfterFree{"use_after_free", Severity::kError};
constexpr FaultKind kUnbalanced{"unbalanced", Severity::kError};
constexpr FaultKind kPaddingRead{"padding_read", Severity::kWarning};
constexpr FaultKind kUnwrittenRead{"unwritten_read", Severity::kWarning};
// The generated rows end here.

// What goes in the place of a {} in a message.
struct Piece {
    Piece(const char* text) : text(text) {}
    // A call is given with its place.
    Piece(const Call& call) : call(&call) {}
    template <typename Number, typename = decltype(Number() % 1)>
    Piece(Number number) : number(number)
    {
    }

    const char* text = nullptr;
    const Call* call = nullptr;
    long long number = 0;
};

using Pieces = std::initializer_list<Piece>;

// Blames the call under way, and goes on.
void report(const FaultKind& kind, const char* what, Pieces pieces = {});

[[noreturn]] void stop_block(const char* what, Pieces pieces);

// Blames the call under way, and stops its block: what a device would do next is not known.
template <typename... Values>
[[noreturn]] void fault(const char* what, Values... values)
{
    stop_block(what, {values...});
}

// The same where the kernel itself asks to stop.
[[noreturn]] void give_up(const char* what, Pieces pieces = {});

// Ends the launch at something that a device can do and the host cannot. The op's values then count as not checked.
[[noreturn]] void unsupported(const char* what, Pieces pieces = {});

}  // namespace opgen::host
