// Lists the steps of a run at which it is worth holding a block up: those that use bytes which cores share.
#pragma once

#include <algorithm>

#include "../machine/block.h"

namespace opgen::host {

class Census final : public Checker {
public:
    Census(const Evidence& first, std::vector<uint64_t>& steps) : first_(first), steps_(steps) {}

    void accessed(Block& block, const Span& span) override
    {
        if (!span.buffer) return;
        // A later try of a poll is as good as its first.
        constexpr int kFewTries = 2;
        auto& tries = tries_[block.id];
        if (changes(span.access)) tries.clear();
        if (++tries[{key_of(block.call), span.start}] > kFewTries) return;
        first_.shared.inspect(span.start, span.end, [&](auto...) { calls_[key_of(block.call)].add(block.step); });
    }

    // The calls take turns, so that each has its share of however many steps are tried.
    void launch_ended(Grid&) override
    {
        std::vector<std::vector<uint64_t>> lists;
        for (const auto& [call, sample] : calls_) lists.push_back(sample.steps());
        std::sort(lists.begin(), lists.end());
        std::set<uint64_t> listed;
        for (size_t turn = 0; turn < Sample::kMost + 2; ++turn) {
            for (const std::vector<uint64_t>& list : lists) {
                if (turn < list.size() && listed.insert(list[turn]).second) steps_.push_back(list[turn]);
            }
        }
    }

private:
    // A call's first step, its last, and then some that are drawn by lot.
    class Sample {
    public:
        static constexpr size_t kMost = 256;

        void add(uint64_t step)
        {
            first_ = std::min(first_, step), last_ = step;
            drawn_.emplace(step * 0x9E3779B97F4A7C15, step);
            if (drawn_.size() > kMost) drawn_.erase(std::prev(drawn_.end()));
        }

        std::vector<uint64_t> steps() const
        {
            std::vector<uint64_t> steps{first_, last_};
            for (const auto& [lot, step] : drawn_) steps.push_back(step);
            return steps;
        }

    private:
        uint64_t first_ = UINT64_MAX, last_ = 0;
        std::map<uint64_t, uint64_t> drawn_;
    };

    const Evidence& first_;
    std::vector<uint64_t>& steps_;
    std::map<CallKey, Sample> calls_;
    // By core, how often each call has read each address since that core last wrote.
    std::map<uint32_t, std::map<std::pair<CallKey, uintptr_t>, int>> tries_;
};

}  // namespace opgen::host
