// `tensor(i)` gives a reference, and no call sees what the kernel does with it. So the element is looked at again when
// the core next does anything else. If it has changed, that was a write. If not, it was a read or a store of the same
// value, and a rerun tells which: it lends the element with one bit flipped, and a store flips that back.
#include <algorithm>
#include <cstring>
#include <utility>

#include "scheduler.h"

namespace opgen::host {

uint8_t* lend(uint8_t* element, uint32_t bytes, bool is_integer, const GlobalView* view, const void* place)
{
    Block& block = running_block();
    const std::string held(element, element + bytes);
    block.reference = {element, held, view ? std::optional(*view) : std::nullopt, place};
    if (block.step == block.grid.variation.probe) *element ^= 1;
    if (is_integer) {
        for (const auto& checker : block.grid.checkers) checker->may_be_written(element, bytes);
    }
    return element;
}

void Block::take_back_reference()
{
    auto [element, held, view, place] = *std::exchange(reference, std::nullopt);
    const uint32_t bytes = held.size();
    const bool is_unchanged = !std::memcmp(held.data(), element, bytes);
    if (step == grid.variation.probe) {
        if (is_unchanged) grid.evidence.lore.stores.insert(place);
        abandon_blocks();
    }
    if (is_unchanged && !view) return host::touch(element, bytes, Access::kRead);
    if (is_unchanged && !grid.variation.lore.stores.count(place)) {
        if (view->confirm_read(bytes)) grid.evidence.idle_references.try_emplace(place, step);
        return;
    }

    // The checkers see a write before it is made.
    std::swap_ranges(held.begin(), held.end(), reinterpret_cast<char*>(element));
    const auto* const stored = reinterpret_cast<const uint8_t*>(held.data());
    if (view) {
        view->is_through_reference = true;
        return view->write({1, bytes, 0}, stored);
    }
    host::touch(element, bytes, Access::kWrite, stored);
    std::memcpy(element, stored, bytes);
}

}  // namespace opgen::host
