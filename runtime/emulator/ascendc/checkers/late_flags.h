// The host shows a flag to other blocks at once, and a device only when its line has gone back from the cache. So a
// block that cleans its flag late must not wait, before that, for anyone who waits for the flag.
#pragma once

#include <deque>
#include <set>

#include "../machine/block.h"

namespace opgen::host {

class LateFlags {
public:
    // For a read of a line that a core wrote back at this step.
    void note(uint32_t core, uint64_t step, const Touch& read)
    {
        constexpr size_t kMostKept = 256;
        if (landings_.size() == kMostKept) landings_.pop_front();
        landings_.push_back({core, step, read});
    }

    // For the write-back of a line that another core has already read.
    void land(const Block& block, const Touch& write, const Touch& read, const std::string& message)
    {
        note(block.id, block.step, read);
        if (block.waits_for(read) || waits_for_itself(landings_.back()))
            block.grid.reports.add({&kUncleanedLine, read.core, read.call, write.call}, "{}", {message.c_str()});
    }

private:
    struct Landing {
        uint32_t core;
        uint64_t step;
        Touch read;
    };

    // A landing waits for each one that its core has read before it.
    bool waits_for_itself(const Landing& last) const
    {
        std::vector<const Landing*> awaited{&last};
        std::set<const Landing*> seen;
        for (size_t at = 0; at < awaited.size(); ++at) {
            for (const Landing& other : landings_) {
                if (other.read.core != awaited[at]->core || other.read.step > awaited[at]->step) continue;
                if (&other == &last) return true;
                if (seen.insert(&other).second) awaited.push_back(&other);
            }
        }
        return false;
    }

    std::deque<Landing> landings_;
};

}  // namespace opgen::host
