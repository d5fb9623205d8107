// Finds two accesses to the same bytes, of which one writes, that nothing puts in order. They may be on two pipes of
// one core, or on one pipe, or on two cores.
#include <cstring>
#include <utility>

#include "cures.h"
#include "../machine/ranges.h"

namespace opgen::host {
namespace {

struct Use : Touch {
    bool may_be_spare = false;
    // How an atomic copy combines, and in which dtype.
    std::optional<std::pair<Fold, std::type_index>> fold = {};
    uintptr_t origin = 0;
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

std::string with_advice(const Finding& finding, const std::string& what, const std::string& advice)
{
    return what + (finding.kind == &kPaddingRead ? "; unless the end of that read is spare, " : "; ") + advice;
}

// A scalar atomic reads what others have left, so it has no quarrel with their updates. Nor has it with the plain write
// that gives back a lock.
bool is_atomics_own(const Use& atomic, const Use& other)
{
    if (other.access == Access::kCombine) return atomic.is_atomic && atomic.access == Access::kRead;
    return atomic.is_atomic && other.access == Access::kWrite && other.bypasses_cache;
}

class Races final : public Checker {
public:
    explicit Races(Reports& reports) : reports_(reports) {}

    void accessed(Block& block, const Span& span) override
    {
        // Nothing new comes of that, and all blocks may be doing it for as long as it takes to find a deadlock.
        if (span.access == Access::kRead && block.call.pipe == PIPE_S && block.spins_on(span.start)) return;
        // The compiler gives a reference into local memory the waits of a write. Its true use is announced later.
        const bool gets_waits = !span.buffer && block.grid.launch.options.has_auto_sync;
        if (!span.may_change || (span.access == Access::kEither && !gets_waits)) return;
        const Access access = span.access == Access::kEither ? Access::kWrite : span.access;
        Use now{block.touch(access), span.may_be_spare};
        if (access == Access::kCombine && now.call.pipe != PIPE_S)
            now.fold = {block.registers.atomic_kind, block.registers.atomic_dtype};
        now.origin = span.origin, now.is_atomic = span.is_atomic && span.holds_integers;
        now.bypasses_cache = span.buffer && now.call.pipe == PIPE_S && !span.is_cached;
        now.is_through_reference = span.is_through_reference, now.may_set_flags = may_set_flags(span);
        Ranges<History>& histories = span.buffer ? global_ : local_;

        bool is_shared = false;
        const auto is_unchanged = [&](uintptr_t start, uintptr_t end) {
            const uintptr_t offset = start - span.start;
            return span.values && !std::memcmp(span.data() + offset, span.values + offset, end - start);
        };
        const auto check = [&](uintptr_t start, uintptr_t end, const History& history) {
            bool is_ordered = true, races_with_a_read = false;
            const auto against = [&](const Use& earlier) {
                if (!earlier.number) return;
                is_shared |= earlier.core != block.id;
                if (block.waits_for(earlier)) return;
                is_ordered = false;
                // Order does not matter to a write of what is there already, as where the tails of two copies overlap.
                if (is_unchanged(start, end)) return;
                if (earlier.core != block.id) return between_blocks(block, span, start, earlier, now);
                races_with_a_read |= within_block(block, span, earlier, now) && earlier.access == Access::kRead;
            };
            for (const Use& other : history.others) {
                // A sum and an extreme depend on their order. But one block may be padded with what changes neither.
                const bool is_mixed = now.fold && other.fold && now.fold != other.fold && end - start != kBlockBytes;
                if (other.access != access || is_mixed) against(other);
            }
            if (access == Access::kRead) check_overtaking(block, span, start, history.write, now);
            if (access == Access::kRead && history.original.number && block.waits_for(history.original))
                return is_ordered;
            // That read came after the write, so the wait that it lacks is the only one to advise.
            if (!races_with_a_read || history.write.core != block.id) against(history.write);
            return is_ordered;
        };
        // The scalar pipe has the value that it reads before it issues another call.
        if (access == Access::kRead && now.call.pipe == PIPE_S && !span.buffer)
            return histories.inspect(span.start, span.end, check);
        histories.update(span.start, span.end, [&](uintptr_t start, uintptr_t end, History& history) {
            const bool is_ordered = check(start, end, history);
            if (access != Access::kWrite) return history.add(now);
            history.rewrite(now, history.write.number && is_unchanged(start, end));
            if (is_ordered || !span.values) history.others.clear();
        });
        Evidence& evidence = block.grid.evidence;
        if (is_shared && evidence.has_heard_flag) evidence.shared.update(span.start, span.end, [](auto...) {});
        if (global_.size() > kMostRanges) global_ = {};
    }

    void block_ended(const Block& block) override { local_.forget(block); }

    void launch_ended(Grid& grid) override
    {
        // The rest of that read has the same race, which says more.
        const auto is_repeated = [&](const Doubt& doubt) {
            return doubt.finding.kind == &kPaddingRead && certain_.count(pair_of(doubt.finding));
        };
        std::vector<Doubt>& doubts = grid.evidence.doubts;
        doubts.erase(std::remove_if(doubts.begin(), doubts.end(), is_repeated), doubts.end());
    }

private:
    // Writes that are scattered over a large tensor would take all memory, so older ones are then forgotten.
    static constexpr size_t kMostRanges = 1 << 21;

    // A write that a block may have taken for a flag, and the call that read it.
    struct HeardFlag {
        Use write, read;
    };

    static Finding::Identity pair_of(const Finding& finding)
    {
        return Finding{nullptr, 0, finding.call, finding.other}.identity();
    }

    // One helper may read both flags and data, so each address that may be a flag counts apart, up to a point.
    bool is_new(const Finding& finding, uintptr_t origin = 0, uintptr_t address = 0)
    {
        constexpr size_t kMostAddresses = 256;
        if (finding.kind != &kPaddingRead) certain_.insert(pair_of(finding));
        std::set<uintptr_t>& addresses = found_[{finding.identity(), origin}];
        return addresses.size() < kMostAddresses && addresses.insert(address).second;
    }

    // bisheng orders V with V, and scalar calls on tensors with any pipe, except for a GlobalTensor's SetValue.
    static bool is_ordered_for_it(const Block& block, const Span& span, const Use& earlier, const Use& now)
    {
        const Launch& launch = block.grid.launch;
        const bool compiler_helps = launch.options.has_auto_sync && block.kind == CoreKind::kVector;
        if (earlier.call.pipe == PIPE_V && now.call.pipe == PIPE_V) return compiler_helps || launch.chip.arch == 3510;
        const Use& scalar = earlier.call.pipe == PIPE_S ? earlier : now;
        const bool is_uncovered = span.buffer && changes(scalar.access) && !scalar.is_through_reference;
        return compiler_helps && scalar.call.pipe == PIPE_S && !is_uncovered;
    }

    // Returns whether they are sure to race.
    bool within_block(Block& block, const Span& span, const Use& earlier, const Use& now)
    {
        if (earlier.call.pipe == PIPE_S && earlier.access == Access::kRead) return false;
        if (is_ordered_for_it(block, span, earlier, now)) return order(earlier.call.pipe, now.call.pipe), false;
        const bool is_spare = earlier.may_be_spare || now.may_be_spare;
        const Finding finding{is_spare ? &kPaddingRead : &kRace, block.id, now.call, earlier.call};
        if (!is_new(finding)) return !is_spare;
        const std::string memory = span.buffer ? filled("bytes of `{}`", {span.buffer->name}) : "local memory";
        const std::string what = filled(
            "{} {} that {} {}, and does not wait for that",
            {verb(now.access), memory.c_str(), earlier.call, verb(earlier.access)});
        if (is_spare) return block.doubt({finding, with_advice(finding, what, advice(block, earlier))}), false;
        reports_.add(finding, "{}; {}", {what.c_str(), advice(block, earlier).c_str()});
        return true;
    }

    void between_blocks(Block& block, const Span& span, uintptr_t start, const Use& earlier, const Use& now)
    {
        const bool is_of_product =
            earlier.call.pipe == PIPE_FIX || (block.kind == CoreKind::kCube && now.call.pipe != PIPE_S);
        const bool may_be_flag = now.access == Access::kRead && earlier.may_set_flags && !is_of_product &&
                                 (!now.may_be_spare || span.holds_integers);
        if (may_be_flag || (now.is_atomic && is_atomics_own(now, earlier))) block.hear_flag(earlier);
        if (is_atomics_own(now, earlier) || is_atomics_own(earlier, now)) return;

        const bool is_spare = earlier.may_be_spare || now.may_be_spare;
        const Finding finding{is_spare ? &kPaddingRead : &kBlockRace, block.id, now.call, earlier.call};
        const auto& [read, write] = now.access == Access::kRead ? std::tie(now, earlier) : std::tie(earlier, now);
        if (!is_new(finding, read.origin, may_be_flag ? start : 0)) return;
        const std::string what = filled(
            "{} byte {} of `{}`, which {} {} in {}, and does not wait for that",
            {verb(now.access), start - start_of(*span.buffer), span.buffer->name, name_of_core(earlier.core).c_str(),
             verb(earlier.access), earlier.call});
        Doubt race{finding, with_advice(finding, what, advice(block, earlier)), earlier.step};
        if (read.access == Access::kRead && write.may_set_flags && !is_of_product) {
            // A count is kept atomically, and a scalar read goes past the cache, since others may write at any time.
            const bool is_live = span.holds_integers && (read.bypasses_cache || write.access == Access::kCombine);
            race.read = read.key(), race.reading = is_live ? Doubt::kGlance : Doubt::kMaybeGlance;
        }
        if (may_be_flag) race.question = {now, start, span.is_cached};
        block.doubt(race);
    }

    // Scalar writes that bypass the cache land in any order, so one is a flag for another only after a barrier.
    void check_overtaking(Block& block, const Span& span, uintptr_t start, const Use& write, const Use& now)
    {
        if (!write.bypasses_cache || write.core == block.id) return;
        HeardFlag& flag = heard_flags_[block.id];
        if (!block.waits_for(write)) return void(flag = {write, now});
        if (flag.write.number != write.number || flag.write.step == write.step || flag.read.key() == now.key()) return;
        const auto known = block.news.by_core.find(write.core);
        if (known != block.news.by_core.end() && known->second.done[PIPE_S] > write.number) return;
        const Finding finding{&kBlockRace, block.id, now.call, write.call};
        if (!is_new(finding)) return;
        const std::string what = filled(
            "reads byte {} of `{}`, which {} writes in {}, and its flag in {} may land first",
            {start - start_of(*span.buffer), span.buffer->name, name_of_core(write.core).c_str(), write.call,
             flag.write.call});
        const Question question{now, start, span.is_cached};
        block.doubt({finding, what + "; put DataSyncBarrier before that flag", 0, now.key(), question});
    }

    Reports& reports_;
    Ranges<History> local_, global_;
    std::map<std::pair<Finding::Identity, uintptr_t>, std::set<uintptr_t>> found_;
    std::set<Finding::Identity> certain_;
    std::map<uint32_t, HeardFlag> heard_flags_;
};

}  // namespace

std::unique_ptr<Checker> check_races(Reports& reports) { return std::make_unique<Races>(reports); }

}  // namespace opgen::host
