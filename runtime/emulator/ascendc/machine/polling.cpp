// Blocks also wait for each other by reading global memory. This lets the others run while one does.
#include <algorithm>
#include <utility>

#include "scheduler.h"

namespace opgen::host {
namespace {

// A poll may give up after some tries, so the others get a turn at each of its first.
void count_fetch(Block& block, uintptr_t address)
{
    constexpr uint32_t kEagerTries = 64, kLaterTries = 16;
    Polling& polling = block.polling;
    const bool is_again = polling.has_fetched(address);
    polling.tries = is_again ? polling.tries + 1 : 0;
    if (!is_again) polling.fetched[polling.fetches++ % std::size(polling.fetched)] = address;
    if (polling.tries > 1 && (polling.tries < kEagerTries || polling.tries % kLaterTries == 0)) yield();
}

// Two windows of reads with the same span are taken for a wait.
void count_read(Block& block, uintptr_t address, bool may_change)
{
    constexpr uint32_t kWindow = 256, kPatience = 4096;
    Polling& polling = block.polling;
    auto& [lowest, highest] = polling.span;
    if (polling.reads == 0) lowest = highest = address;
    lowest = std::min(lowest, address), highest = std::max(highest, address);
    if (++polling.reads < kWindow) return;
    polling.reads = 0;
    if (std::exchange(polling.last_span, polling.span) != polling.span) return void(++block.grid.progress);
    // A round of polls costs the square of the blocks. But a loop that keeps reading an input is most likely just long.
    const uint32_t haste =
        may_change ? std::clamp(polling.tries ? block.blocks : block.blocks * block.blocks / 64, 1u, 32u) : 1;
    give_way("another block to change the global memory that it keeps reading", kPatience / haste);
}

}  // namespace

void note_read(uintptr_t address, bool may_change, bool is_cached)
{
    Block& block = running_block();
    if (may_change && !is_cached) count_fetch(block, address);
    count_read(block, address, may_change);
    if (block.grid.variation.lore.bare_polls.count(key_of(block.call))) block.hear_flag();
}

}  // namespace opgen::host
