// Two cores may use the same bytes in no order on purpose, as with a flag, a count or a lock. This lets such a read
// order its block after the write that it finds, and leaves a doubt for inquiry.cpp, with what may excuse it.
#pragma once

#include <string_view>

#include "cures.h"
#include "history.h"
#include "novelty.h"

namespace opgen::host {

class BlockRaces {
public:
    BlockRaces(Reports& reports, Novelty& novelty) : reports_(reports), novelty_(novelty) {}

    void judge(Block& block, const Span& span, uintptr_t start, const Use& earlier, const Use& now)
    {
        const bool is_of_product =
            earlier.call.pipe == PIPE_FIX || (block.kind == CoreKind::kCube && now.call.pipe != PIPE_S);
        const bool may_be_flag = now.access == Access::kRead && earlier.may_set_flags && !is_of_product &&
                                 (!now.may_be_spare || span.holds_integers);
        // What a flag speaks for is data, even if it is copied in the loop that polls.
        const auto speaks_for_it = [&](const HeardFlag& flag) {
            return flag.read.step != now.step && flag.write.core == earlier.core && flag.write.step > earlier.step;
        };
        const bool is_premature = std::any_of(block.copied_flags.begin(), block.copied_flags.end(), speaks_for_it);
        if (may_be_flag || takes_over(now, earlier)) {
            block.hear_flag(earlier);
            if (Use& last = heard_flags_[{block.id, earlier.core}]; last.step < earlier.step) last = earlier;
        }
        if (takes_over(now, earlier) || takes_over(earlier, now)) return;

        const bool is_spare = earlier.may_be_spare || now.may_be_spare;
        const Finding finding{is_spare ? &kPaddingRead : &kBlockRace, block.id, now.call, earlier.call};
        const auto& [read, write] = now.access == Access::kRead ? std::tie(now, earlier) : std::tie(earlier, now);
        if (!novelty_.is_new(finding, read.origin, may_be_flag ? start : 0)) return;
        const std::string what = filled(
            "{} byte {} of `{}`, which {} {} in {}, and does not wait for that",
            {verb(now.access), start - start_of(*span.buffer), span.buffer->name, name_of_core(earlier.core).c_str(),
             verb(earlier.access), earlier.call});
        Doubt race{finding, with_advice(finding, what, advice(block, earlier)), earlier.step};
        const Use* const flag = heard_flag(block, earlier.core);
        if (flag && flag->step > earlier.step)
            race.message += filled(", or PipeBarrier<PIPE_ALL> before the flag in {}", {flag->call});
        if (read.access == Access::kRead && write.may_set_flags && !is_of_product) {
            // A count is kept atomically, and a scalar read goes past the cache, since others may write at any time.
            const bool is_live = span.holds_integers && (read.bypasses_cache || write.access == Access::kCombine);
            race.read = read.key();
            if (is_live || !is_premature) race.reading = is_live ? Doubt::kGlance : Doubt::kMaybeGlance;
        }
        if (may_be_flag) race.question = {now, start, span.is_cached};
        block.doubt(race);
    }

    // A write that bypasses the cache may land after its core's later scalar calls, unless a fence comes between.
    void check_overtaking(Block& block, const Span& span, uintptr_t start, const Use& write, const Use& now)
    {
        const bool is_own = write.core == block.id;
        const Use* const next = is_own ? &now : heard_flag(block, write.core);
        if (!next || next->call.pipe != PIPE_S || next->step <= write.step || next->fences != write.fences) return;
        if (is_own ? block.has_heard_back(write)
                   : block.grid.tells_of(block.news, write.core, PIPE_S, next->number + 1))
            return;
        const Finding finding{is_own ? &kRace : &kBlockRace, block.id, now.call, write.call};
        if (!novelty_.is_new(finding)) return;
        const std::string what =
            filled("{} byte {} of `{}`", {verb(now.access), start - start_of(*span.buffer), span.buffer->name});
        if (is_own)
            return reports_.add(
                finding, "{} that {} may not yet have written; put DataSyncBarrier between them",
                {what.c_str(), write.call});
        Doubt race{
            finding,
            filled(
                "{}, which {} writes in {}, and its flag in {} may land first; put DataSyncBarrier before that flag",
                {what.c_str(), name_of_core(write.core).c_str(), write.call, next->call})};
        if (now.access == Access::kRead) race.read = now.key(), race.question = {now, start, span.is_cached};
        block.doubt(race);
    }

    // Scalar atomics of two kinds may keep a lock or reset a count, or may race. AtomicCas goes with any.
    void check_kinds(Block& block, const Span& span, const Use& other, const Use& now)
    {
        if (!other.is_atomic || other.access != Access::kCombine || other.core == block.id) return;
        if (is_named(other, now.call.name) || is_named(other, "AtomicCas") || is_named(now, "AtomicCas")) return;
        const Finding finding{&kBlockRace, block.id, now.call, other.call};
        if (!novelty_.is_new(finding, span.origin)) return;
        Doubt race{
            finding, filled(
                         "updates byte {} of `{}`, as {} does in {}, and what is left there depends on their order; {}",
                         {span.start - start_of(*span.buffer), span.buffer->name, name_of_core(other.core).c_str(),
                          other.call, advice(block, other).c_str()})};
        race.mixed_word = span.start;
        block.doubt(race);
    }

    // An old value does no harm if all that follows from it is an atomic which looks again.
    void note_hint(Block& block, const Span& span, const Use& now)
    {
        if (now.access != Access::kRead || !now.bypasses_cache) return;
        auto& [address, read] = last_bypasses_[block.id];
        const bool looks_again = is_named(now, "AtomicCas") || is_named(now, "AtomicMax") || is_named(now, "AtomicMin");
        if (looks_again && address == span.start) block.grid.evidence.hints.insert(read);
        address = now.is_atomic ? 0 : span.start, read = key_of(now.call);
    }

private:
    // A scalar atomic first reads what others have left, as their updates and the plain write that gives back a lock.
    static bool takes_over(const Use& atomic, const Use& other)
    {
        const bool is_released = other.access == Access::kWrite && other.bypasses_cache;
        return atomic.is_atomic && atomic.access == Access::kRead && (other.access == Access::kCombine || is_released);
    }

    static bool is_named(const Use& use, std::string_view name) { return use.call.name == name; }

    // The last write of that core's which this block has taken for a flag.
    const Use* heard_flag(const Block& block, uint32_t core) const
    {
        const auto flag = heard_flags_.find({block.id, core});
        return flag == heard_flags_.end() ? nullptr : &flag->second;
    }

    Reports& reports_;
    Novelty& novelty_;
    // By reader and writer.
    std::map<std::pair<uint32_t, uint32_t>, Use> heard_flags_;
    // By core, the last read past the cache, and its address.
    std::map<uint32_t, std::pair<uintptr_t, CallKey>> last_bypasses_;
};

}  // namespace opgen::host
