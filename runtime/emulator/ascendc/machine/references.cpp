// `tensor(i)` gives a reference, and no call sees what the kernel does with it. So it counts as a read at first, and as
// a write too if the element has changed by the time that the core does anything else.
#include <cstring>
#include <utility>

#include "block.h"

namespace opgen::host {

void Block::lend(const Span& span)
{
    Reference lent{span};
    if (!span.may_change || span.end - span.start > sizeof lent.held) return;
    std::memcpy(&lent.held, span.data(), span.end - span.start);
    reference = lent;
}

void Block::take_back_reference()
{
    auto [span, held] = *std::exchange(reference, std::nullopt);
    if (!std::memcmp(&held, span.data(), span.end - span.start)) return;
    if (span.buffer) ++grid.progress, vouch(PIPE_S);
    span.access = Access::kWrite, span.is_through_reference = true;
    announce(span);
}

}  // namespace opgen::host
