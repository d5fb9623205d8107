// Finds two accesses to the same bytes, of which one writes, that nothing puts in order. They may be on two pipes of
// one core, or on one pipe, or on two cores.
#include <cstring>
#include <utility>

#include "../machine/ranges.h"
#include "block_races.h"

namespace opgen::host {
namespace {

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
        now.origin = span.origin, now.fences = block.fences, now.is_atomic = span.is_atomic && span.holds_integers;
        now.bypasses_cache = span.buffer && now.call.pipe == PIPE_S && !span.is_cached;
        now.is_through_reference = span.is_through_reference, now.may_set_flags = may_set_flags(span);
        Ranges<History>& histories = span.buffer ? global_ : local_;

        if (span.buffer) between_blocks_.note_hint(block, span, now);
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
                if (earlier.core != block.id) return between_blocks_.judge(block, span, start, earlier, now);
                races_with_a_read |= within_block(block, span, earlier, now) && earlier.access == Access::kRead;
            };
            for (const Use& other : history.others) {
                // A sum and an extreme depend on their order. But one block may be padded with what changes neither.
                const bool is_mixed = now.fold && other.fold && now.fold != other.fold && end - start != kBlockBytes;
                if (other.access != access || is_mixed) against(other);
                if (now.is_atomic && access == Access::kCombine) between_blocks_.check_kinds(block, span, other, now);
            }
            if (history.write.bypasses_cache && !is_unchanged(start, end))
                between_blocks_.check_overtaking(block, span, start, history.write, now);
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
            return doubt.finding.kind == &kPaddingRead && novelty_.has_error_between(doubt.finding);
        };
        std::vector<Doubt>& doubts = grid.evidence.doubts;
        doubts.erase(std::remove_if(doubts.begin(), doubts.end(), is_repeated), doubts.end());
    }

private:
    // Writes that are scattered over a large tensor would take all memory, so older ones are then forgotten.
    static constexpr size_t kMostRanges = 1 << 21;

    // bisheng orders V with V, and scalar calls on tensors with any pipe, except for a GlobalTensor's SetValue.
    // What bypasses the cache takes a pointer, and no tensor.
    static bool is_ordered_for_it(const Block& block, const Span& span, const Use& earlier, const Use& now)
    {
        const Launch& launch = block.grid.launch;
        const bool compiler_helps = launch.options.has_auto_sync && block.kind == CoreKind::kVector;
        if (earlier.call.pipe == PIPE_V && now.call.pipe == PIPE_V) return compiler_helps || launch.chip.arch == 3510;
        const Use& scalar = earlier.call.pipe == PIPE_S ? earlier : now;
        const bool is_uncovered =
            scalar.bypasses_cache || (span.buffer && changes(scalar.access) && !scalar.is_through_reference);
        return compiler_helps && scalar.call.pipe == PIPE_S && !is_uncovered;
    }

    // Returns whether they are sure to race.
    bool within_block(Block& block, const Span& span, const Use& earlier, const Use& now)
    {
        if (earlier.call.pipe == PIPE_S && earlier.access == Access::kRead) return false;
        if (is_ordered_for_it(block, span, earlier, now)) return order(earlier.call.pipe, now.call.pipe), false;
        const bool is_spare = earlier.may_be_spare || now.may_be_spare;
        const Finding finding{is_spare ? &kPaddingRead : &kRace, block.id, now.call, earlier.call};
        if (!novelty_.is_new(finding)) return !is_spare;
        const std::string memory = span.buffer ? filled("bytes of `{}`", {span.buffer->name}) : "local memory";
        const std::string what = filled(
            "{} {} that {} {}, and does not wait for that",
            {verb(now.access), memory.c_str(), earlier.call, verb(earlier.access)});
        if (is_spare) return block.doubt({finding, with_advice(finding, what, advice(block, earlier))}), false;
        reports_.add(finding, "{}; {}", {what.c_str(), advice(block, earlier).c_str()});
        return true;
    }

    Reports& reports_;
    Ranges<History> local_, global_;
    Novelty novelty_;
    BlockRaces between_blocks_{reports_, novelty_};
};

}  // namespace

std::unique_ptr<Checker> check_races(Reports& reports) { return std::make_unique<Races>(reports); }

}  // namespace opgen::host
