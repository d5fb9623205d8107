// No call sees a flag that a bare pointer reads or sets. This finds the loops that wait for one, in a run where they
// have to: they clean a line over and over with no read, or read bytes that change with no write.
#include <string_view>

#include "../machine/block.h"

namespace opgen::host {
namespace {

class BareFlags final : public Checker {
public:
    void accessed(Block& block, const Span& span) override
    {
        if (!span.buffer || !span.may_change) return;
        if (polling_.erase(block.id)) block.grid.evidence.lore.after_bare_polls.insert(key_of(block.call));
        auto& cleans = cleans_[block.id];
        if (changes(span.access)) return cleans.erase(span.start / kLineBytes), forget(span);
        cleans.clear();
        if (!may_set_flags(span)) return;
        const std::string_view bytes(reinterpret_cast<const char*>(span.start), span.end - span.start);
        std::string& before = seen_[{span.start, span.end}][key_of(block.call)];
        if (!before.empty() && before != bytes) block.grid.evidence.lore.bare_polls.insert(key_of(block.call));
        before = bytes;
    }

    void cache_cleaned(Block& block, uintptr_t address, bool) override
    {
        constexpr int kLeastTries = 4;
        if (++cleans_[block.id][address / kLineBytes] >= kLeastTries)
            block.grid.evidence.lore.bare_polls.insert(key_of(block.call)), polling_.insert(block.id);
    }

private:
    void forget(const Span& write)
    {
        auto read = seen_.lower_bound({write.start - kMostFlagBytes, 0});
        while (read != seen_.end() && read->first.first < write.end)
            read = read->first.second > write.start ? seen_.erase(read) : std::next(read);
    }

    // What small reads have found, by their start and end, and their call.
    std::map<std::pair<uintptr_t, uintptr_t>, std::map<CallKey, std::string>> seen_;
    // By core, how often it has cleaned each line since it wrote that, or read anything.
    std::map<uint32_t, std::map<uintptr_t, int>> cleans_;
    // The cores that have been in such a loop since they last used global memory.
    std::set<uint32_t> polling_;
};

}  // namespace

std::unique_ptr<Checker> find_bare_flags() { return std::make_unique<BareFlags>(); }

}  // namespace opgen::host
