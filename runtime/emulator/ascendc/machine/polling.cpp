// Blocks also wait for each other by reading global memory. This lets the others run while one does.
#include <algorithm>
#include <utility>

#include "scheduler.h"

namespace opgen::host {
namespace {

// A poll may give up after some tries, so the others get a turn at each of its first.
void count_fetch(Block& block, uintptr_t address)
{
    constexpr uint32_t kEagerTries = 64, kLaterTries = 16, kManyPieces = 64;
    Polling& polling = block.polling;
    const bool is_again = polling.has_fetched(address);
    polling.tries = is_again ? polling.tries + 1 : 0;
    if (!is_again) polling.fetched[polling.fetches++ % std::size(polling.fetched)] = address;
    if (polling.tries < 2) return;
    if (polling.tries < kEagerTries) ++block.grid.progress;
    if (polling.tries >= kEagerTries && polling.tries % kLaterTries != 0) return;
    // Each turn costs a search for bare stores.
    if (block.grid.variation.lore.bare_pieces.size() <= kManyPieces || polling.tries == 2) yield();
}

// Two windows of reads with the same span are taken for a wait.
void count_read(Block& block, uintptr_t address)
{
    constexpr uint32_t kWindow = 256;
    constexpr uint64_t kMostReads = 1 << 22, kMostSharers = 16;
    Polling& polling = block.polling;
    auto& [lowest, highest] = polling.span;
    if (polling.reads == 0) lowest = highest = address;
    lowest = std::min(lowest, address), highest = std::max(highest, address);
    if (++polling.reads < kWindow) return;
    polling.reads = 0;
    if (std::exchange(polling.last_span, polling.span) != polling.span) return void(++block.grid.progress);
    // A loop that writes, or reads only its cache, is more likely just long. Blocks share the time it takes to tell.
    const uint64_t benefit = !polling.tries ? 16 : std::exchange(polling.has_written, false) ? 4 : 1;
    const uint64_t reads = kMostReads * benefit / std::min<uint64_t>(block.blocks, kMostSharers);
    give_way("another block to change the global memory that it keeps reading", reads / kWindow);
}

}  // namespace

// A block that has long been polling may write only to say so. That is no progress, unless another polls for it.
void note_write(const Span& span)
{
    Block& block = running_block();
    const auto polled = block.grid.polled.lower_bound(span.start / kLineBytes * kLineBytes);
    const bool is_awaited = polled != block.grid.polled.end() && *polled < span.end;
    const bool is_long = block.polling.tries > kLongPoll, is_new = is_long && !span.rewrites();
    block.polling.has_written |= is_new;
    if (!is_long || (is_awaited && is_new)) ++block.grid.progress;
    block.has_set_bare_flag |= !span.is_cached && block.grid.bare_flag_lines.count(span.start / kLineBytes);
}

void note_read(uintptr_t address, bool may_change, bool is_cached)
{
    Block& block = running_block();
    const bool is_bare_poll = block.grid.variation.lore.bare_polls.count(key_of(block.call));
    if (is_bare_poll && block.polling.tries) block.grid.bare_flag_lines.insert(address / kLineBytes);
    if (may_change && !is_cached) count_fetch(block, address);
    count_read(block, address);
    if (is_bare_poll) block.hear_flag();
}

}  // namespace opgen::host
