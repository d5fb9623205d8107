// Finds two accesses to the same bytes, of which one writes, that nothing puts in order. They may be on two pipes of
// one core, or on one pipe, or on two cores.
#include <cstring>
#include <utility>

#include "../machine/replay.h"
#include "../machine/scheduler.h"
#include "bare_flags.h"
#include "cures.h"
#include "ranges.h"

namespace opgen::host {
namespace {

struct Use : Touch {
    bool may_be_spare = false;
    // How an atomic copy combines, and in which dtype.
    std::optional<std::pair<Fold, std::type_index>> fold = {};
    uintptr_t origin = 0;
    bool bypasses_cache = false, is_through_reference = false, may_set_flags = false;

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

const char* unless(const Finding& finding)
{
    if (finding.kind == &kPaddingRead) return "unless the end of that read is spare, ";
    return finding.kind == &kUnprovenFlag ? "unless it is a flag, " : "";
}

class Races final : public Checker {
public:
    explicit Races(Reports& reports) : reports_(reports) {}

    void accessed(Block& block, const Span& span) override
    {
        if (span.buffer) {
            bare_flags_.accessed(block, span, [&](uintptr_t address) { return writers_of(block, address); });
            let_flag_be_seen(block, span);
        }
        replay_.note(block, span);
        // The compiler gives a reference into local memory the waits of a write. Its true use is announced later.
        const bool gets_waits = !span.buffer && block.grid.launch.has_auto_sync;
        if (!span.may_change || (span.access == Access::kEither && !gets_waits)) return;
        const Access access = span.access == Access::kEither ? Access::kWrite : span.access;
        Use now{block.touch(access), span.may_be_spare};
        if (access == Access::kCombine && now.call.pipe != PIPE_S)
            now.fold = {block.registers.atomic_kind, block.registers.atomic_dtype};
        now.origin = span.origin;
        now.bypasses_cache = span.buffer && now.call.pipe == PIPE_S && !span.is_cached;
        now.is_through_reference = span.is_through_reference, now.may_set_flags = may_set_flags(span);
        Ranges<History>& histories = span.buffer ? global_ : local_;

        const auto is_unchanged = [&](uintptr_t start, uintptr_t end) {
            const uintptr_t offset = start - span.start;
            return span.values && !std::memcmp(span.data() + offset, span.values + offset, end - start);
        };
        const auto check = [&](uintptr_t start, uintptr_t end, const History& history) {
            bool is_ordered = true, races_with_a_read = false;
            const auto against = [&](const Use& earlier) {
                if (!earlier.number || block.waits_for(earlier)) return;
                is_ordered = false;
                // Order does not matter to a write of what is there already, as where the tails of two copies overlap.
                if (is_unchanged(start, end)) return;
                if (earlier.core != block.id) return between_blocks(block, span, start, earlier, now);
                races_with_a_read |= within_block(block, span, earlier, now) && earlier.access == Access::kRead;
            };
            for (const Use& other : history.others) {
                // Scalar atomics return what was there, so a count that they keep can be a flag.
                const bool counts = access == Access::kCombine && now.call.pipe == PIPE_S && span.holds_integers;
                // A sum and an extreme depend on their order. But one block may be padded with what changes neither.
                const bool is_mixed = now.fold && other.fold && now.fold != other.fold && end - start != kBlockBytes;
                if (other.access != access || is_mixed) against(other);
                if (counts && other.access == access && other.core != block.id) block.hear_flag(other);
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
        if (global_.size() > kMostRanges) global_ = {};
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        bare_flags_.cleaned(block, address, is_entire, writers_of(block, address));
    }

    void block_ended(const Block& block) override { local_.forget(block); }

    void launch_ended(Grid& grid) override
    {
        for (Doubt& doubt : doubts_) settle(grid, doubt);
        for (const Doubt& doubt : doubts_) {
            const Finding& finding = doubt.finding;
            // The rest of that read has the same race, which says more.
            const bool is_repeated = finding.kind == &kPaddingRead && certain_.count(pair_of(finding));
            if (!is_repeated && !grid.polls.count(doubt.read))
                reports_.add(finding, "{}; {}{}", {doubt.what.c_str(), unless(finding), doubt.cure.c_str()});
        }
    }

private:
    // Writes that are scattered over a large tensor would take all memory, so older ones are then forgotten.
    static constexpr size_t kMostRanges = 1 << 21;

    // A race that is judged when the launch ends. It is none if its read turns out to be one that waits for a flag.
    struct Doubt {
        Finding finding;
        ReadKey read;
        std::string what, cure;
        // If that read came second, and may have been of a flag.
        std::optional<Question> question = {};
    };

    // A write that a block may have taken for a flag, and the call that read it.
    struct HeardFlag {
        Use write, read;
    };

    static Finding::Identity pair_of(const Finding& finding)
    {
        return Finding{nullptr, 0, finding.call, finding.other}.identity();
    }

    bool is_new(const Finding& finding, uintptr_t origin = 0)
    {
        if (finding.kind != &kPaddingRead) certain_.insert(pair_of(finding));
        return found_.insert({finding.identity(), origin}).second;
    }

    // Each question costs a run, and blocks may each have a tensor of their own, so a call's usual answer is trusted.
    Answer answer(const Launch& launch, const Question& question)
    {
        constexpr int kUsual = 3;
        for (const auto& [key, count] : answers_) {
            if (key.first == key_of(question.read.call) && count == kUsual) return key.second;
        }
        const Answer answer = replay_.answer(launch, question);
        return ++answers_[{key_of(question.read.call), answer}], answer;
    }

    void settle(Grid& grid, Doubt& doubt)
    {
        if (!doubt.question || grid.polls.count(doubt.read)) return;
        const Answer found = answer(grid.launch, *doubt.question);
        if (found == Answer::kGoesOn) doubt.finding.kind = &kBlockRace;
        if (found == Answer::kPolls || found == Answer::kPollsItsCache) grid.polls.insert(doubt.read);
        if (found != Answer::kPollsItsCache) return;
        reports_.add(
            {&kStaleLine, doubt.finding.core, doubt.finding.call, doubt.finding.other},
            "polls its cache for what {} writes; call DataCacheCleanAndInvalid each time", {doubt.finding.other});
    }

    BareFlags::Writers writers_of(const Block& block, uintptr_t address) const
    {
        const uintptr_t start = address / kLineBytes * kLineBytes;
        BareFlags::Writers writers;
        global_.inspect(start, start + kLineBytes, [&](uintptr_t, uintptr_t, const History& history) {
            const Use& write = history.write;
            writers.another |= write.number && write.core != block.id;
            writers.itself_just_now |= write.core == block.id && write.number == block.issued.done[PIPE_S];
            writers.anyone |= write.number != 0;
            for (const Use& other : history.others) {
                writers.anyone |= other.access == Access::kCombine;
                writers.another_atomically |= other.access == Access::kCombine && other.core != block.id;
            }
        });
        return writers;
    }

    // A block that ran on to its flag's last value would hide what it overwrote on the way. So before it changes one
    // that nobody has read, the others get a turn.
    void let_flag_be_seen(const Block& block, const Span& span)
    {
        constexpr int kMostTurns = 4;
        if (!span.holds_integers || !changes(span.access) || !may_set_flags(span)) return;
        bool is_unseen = false;
        global_.inspect(span.start, span.end, [&](uintptr_t, uintptr_t, const History& history) {
            const Use* last = &history.write;
            for (const Use& other : history.others) last = other.number > last->number ? &other : last;
            is_unseen |= last->number && last->core == block.id && changes(last->access);
        });
        if (is_unseen && turns_given_[block.id]++ < kMostTurns) yield();
    }

    // bisheng orders V with V, and scalar calls on tensors with any pipe, except for a GlobalTensor's SetValue.
    static bool is_ordered_for_it(const Block& block, const Span& span, const Use& earlier, const Use& now)
    {
        const Launch& launch = block.grid.launch;
        const bool compiler_helps = launch.has_auto_sync && block.kind == CoreKind::kVector;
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
        if (is_spare) return doubts_.push_back({finding, {}, what, advice(block, earlier)}), false;
        reports_.add(finding, "{}; {}", {what.c_str(), advice(block, earlier).c_str()});
        return true;
    }

    void between_blocks(Block& block, const Span& span, uintptr_t start, const Use& earlier, const Use& now)
    {
        const bool is_of_product =
            earlier.call.pipe == PIPE_FIX || (block.kind == CoreKind::kCube && now.call.pipe != PIPE_S);
        const bool may_be_flag = now.access == Access::kRead && !now.may_be_spare && !is_of_product &&
                                 earlier.may_set_flags && span.end - span.start <= kMostFlagBytes;
        if (may_be_flag || (now.access == Access::kRead && block.is_polling(span.origin))) block.hear_flag(earlier);
        // A scalar read goes past the cache for no other reason than that another block may write at any time.
        const Use& read = now.access == Access::kRead ? now : earlier;
        const bool is_watched = read.access == Access::kRead && read.bypasses_cache;
        if (is_watched && span.holds_integers && earlier.may_set_flags && now.may_set_flags) return;
        // A count that scalar atomics keep is there to be read at any time.
        const auto counts = [](const Use& use) { return use.access == Access::kCombine && use.call.pipe == PIPE_S; };
        const bool is_read = now.access == Access::kRead || earlier.access == Access::kRead;
        if (span.holds_integers && is_read && (counts(now) || counts(earlier))) return;
        // A lock that they take is given back with a plain write.
        if (span.holds_integers && now.bypasses_cache && earlier.bypasses_cache && counts(now) != counts(earlier))
            return counts(now) ? block.hear_flag(earlier) : void();

        const FaultKind* kind = earlier.may_be_spare || now.may_be_spare ? &kPaddingRead
                                : may_be_flag && span.holds_integers     ? &kUnprovenFlag
                                                                         : &kBlockRace;
        const Finding finding{kind, block.id, now.call, earlier.call};
        if (!is_new(finding, read.origin)) return;
        const std::string what = filled(
            "{} byte {} of `{}`, which {} {} in {}, and does not wait for that",
            {verb(now.access), start - start_of(*span.buffer), span.buffer->name, name_of_core(earlier.core).c_str(),
             verb(earlier.access), earlier.call});
        doubts_.push_back(
            {finding, read.access == Access::kRead ? read.key() : ReadKey(), what, advice(block, earlier)});
        if (may_be_flag) doubts_.back().question = replay_.question(block, span, start);
    }

    // Scalar writes that bypass the cache land in any order, so one is a flag for another only after a barrier.
    void check_overtaking(const Block& block, const Span& span, uintptr_t start, const Use& write, const Use& now)
    {
        if (!write.bypasses_cache || write.core == block.id) return;
        HeardFlag& flag = heard_flags_[block.id];
        if (!block.waits_for(write)) return void(flag = {write, now});
        if (flag.write.number != write.number || flag.read.key() == now.key()) return;
        const auto known = block.news.by_core.find(write.core);
        if (known != block.news.by_core.end() && known->second.done[PIPE_S] > write.number) return;
        const Finding finding{span.holds_integers ? &kUnprovenFlag : &kBlockRace, block.id, now.call, write.call};
        if (!is_new(finding)) return;
        const std::string what = filled(
            "reads byte {} of `{}`, which {} writes in {}, and its flag in {} may land first",
            {start - start_of(*span.buffer), span.buffer->name, name_of_core(write.core).c_str(), write.call,
             flag.write.call});
        doubts_.push_back({finding, now.key(), what, "put DataSyncBarrier before that flag"});
    }

    Reports& reports_;
    Ranges<History> local_, global_;
    std::set<std::pair<Finding::Identity, uintptr_t>> found_;
    std::set<Finding::Identity> certain_;
    std::vector<Doubt> doubts_;
    Replay replay_;
    // What replays have said of each call that reads, and how often.
    std::map<std::pair<CallKey, Answer>, int> answers_;
    BareFlags bare_flags_;
    std::map<uint32_t, int> turns_given_;
    std::map<uint32_t, HeardFlag> heard_flags_;
};

}  // namespace

std::unique_ptr<Checker> check_races(Reports& reports) { return std::make_unique<Races>(reports); }

}  // namespace opgen::host
