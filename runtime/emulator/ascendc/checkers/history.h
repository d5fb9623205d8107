// What the check for races remembers about some bytes.
#pragma once

#include <algorithm>

#include "../machine/evidence.h"

namespace opgen::host {

struct Use : Touch {
    bool may_be_spare = false;
    // How an atomic copy combines, and in which dtype.
    std::optional<std::pair<Fold, std::type_index>> fold = {};
    uintptr_t origin = 0;
    // As its block had counted them.
    uint64_t fences = 0;
    bool bypasses_cache = false, is_through_reference = false, may_set_flags = false, is_atomic = false;

    ReadKey key() const { return {key_of(call), origin}; }

    bool operator==(const Use& other) const
    {
        return std::tie(number, access, may_be_spare, call.site.line, call.name) ==
               std::tie(other.number, other.access, other.may_be_spare, other.call.site.line, other.call.name);
    }
};

// The last write of some bytes, and the latest reads and atomic updates since then of each block's pipes.
struct History {
    Use write;
    std::vector<Use> others;
    // If that write changed nothing, the one that gave the bytes their value. A read needs to wait for only one of
    // them.
    Use original;

    bool operator==(const History& other) const
    {
        return write == other.write && others == other.others && original == other.original;
    }

    void rewrite(const Use& use, bool is_unchanged)
    {
        const auto updates = [](const Use& other) { return other.access == Access::kCombine; };
        if (!is_unchanged || std::any_of(others.begin(), others.end(), updates)) {
            original = {};
        } else if (!original.number) {
            original = write;
        }
        write = use;
    }

    void add(const Use& use)
    {
        // More than a chip's cores have, so that thousands of blocks do not cost their number squared.
        constexpr size_t kMostKept = 256;
        // What waits for a pipe's last read has waited for all of them. But a call that reads and then writes does not
        // wait for itself, so the read before the last is kept too.
        const auto is_alike = [&](const Use& other) {
            return other.core == use.core && other.call.pipe == use.call.pipe && other.access == use.access &&
                   other.fold == use.fold;
        };
        // A scalar atomic has read what the earlier ones left, and so speaks for them.
        const auto is_taken_over = [&](const Use& other) {
            return other.is_atomic && other.call.name == use.call.name;
        };
        if (use.is_atomic && use.access == Access::kCombine)
            others.erase(std::remove_if(others.begin(), others.end(), is_taken_over), others.end());
        const auto older = std::find_if(others.begin(), others.end(), is_alike);
        const auto newer = older == others.end() ? older : std::find_if(older + 1, others.end(), is_alike);
        const auto last = newer == others.end() ? older : newer;
        if (last != others.end() && last->number == use.number) {
            *last = use;
        } else if (newer != others.end()) {
            *older = *newer, *newer = use;
        } else {
            if (others.size() == kMostKept) others.erase(others.begin());
            others.push_back(use);
        }
    }
};

}  // namespace opgen::host
