// A value for each byte of memory, kept as ranges of equal values. Calls touch long runs, so the ranges are few.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "core.h"

namespace opgen::host {

template <typename Value>
class Ranges {
public:
    // Calls `visit(start, end, value)` for each part of these bytes that has a value.
    template <typename Visit>
    void inspect(uintptr_t start, uintptr_t end, Visit visit) const
    {
        for (auto range = ranges_.upper_bound(start); range != ranges_.end() && range->second.start < end; ++range)
            visit(std::max(start, range->second.start), std::min(end, range->first), range->second.value);
    }

    // Calls `change(start, end, value)` for each part of these bytes. One that has no value gets the default first.
    template <typename Change>
    void update(uintptr_t start, uintptr_t end, Change change)
    {
        auto range = split(ranges_.upper_bound(start), start);
        for (uintptr_t at = start; at < end; at = (range++)->first) {
            if (range == ranges_.end() || range->second.start > at) {
                range = ranges_.emplace_hint(
                    range, range == ranges_.end() ? end : std::min(end, range->second.start), Range{at, {}});
            } else if (range->first > end) {
                range = std::prev(split(range, end));
            }
            change(at, range->first, range->second.value);
            merge_previous(range);
        }
        if (range != ranges_.end()) merge_previous(range);
    }

    void forget(const Core& core)
    {
        for (const LocalMemory& memory : core.memories) {
            const auto start = reinterpret_cast<uintptr_t>(memory.data);
            ranges_.erase(ranges_.upper_bound(start), ranges_.upper_bound(start + memory.bytes));
        }
    }

    size_t size() const { return ranges_.size(); }

private:
    struct Range {
        uintptr_t start;
        Value value;
    };
    using Iterator = typename std::map<uintptr_t, Range>::iterator;

    // Cuts off what a range has before `at`, and returns the rest.
    Iterator split(Iterator range, uintptr_t at)
    {
        if (range == ranges_.end() || range->second.start >= at) return range;
        ranges_.emplace_hint(range, at, range->second);
        range->second.start = at;
        return range;
    }

    void merge_previous(Iterator range)
    {
        if (range == ranges_.begin()) return;
        const Iterator previous = std::prev(range);
        if (previous->first != range->second.start || !(previous->second.value == range->second.value)) return;
        range->second.start = previous->second.start;
        ranges_.erase(previous);
    }

    // By their ends.
    std::map<uintptr_t, Range> ranges_;
};

}  // namespace opgen::host
