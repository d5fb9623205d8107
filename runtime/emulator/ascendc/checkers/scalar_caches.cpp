// GetValue and SetValue reach global memory through a cache in each core, which nothing keeps coherent. A line that
// SetValue has changed goes back whole, when it is cleaned or its block ends.
#include <utility>

#include "cures.h"
#include "late_flags.h"
#include "novelty.h"

namespace opgen::host {
namespace {

// An access, with a bit for each byte of a line that it covers.
struct LineUse : Touch {
    uint64_t bytes;
    bool is_cached;
    uintptr_t first_byte;
    // From the compiler, as a store through a reference does.
    bool gets_waits;
    // The bytes that its block last wrote back, and the number and step of the call that did.
    uint64_t written_back = 0, written_back_at = 0, written_back_step = 0;
    // Whether a write that bypassed the cache may have landed before that.
    bool is_overtaken = false;
};

// A line in one block's cache.
struct Held {
    // The bytes that it has changed, and the last call to do so.
    uint64_t dirty = 0;
    Touch writer;
    bool is_result = false;
    // The bytes that have been written behind its back.
    uint64_t stale = 0;
    Touch overwriter;
    // Another core's read of what it has changed, and what to say if that turns out to be a fault.
    std::optional<std::pair<Touch, std::string>> finder;
};

struct Line {
    // The last write of each block's pipes.
    std::vector<LineUse> writes;
    std::map<uint32_t, Held> holders;
};

uint64_t bytes_in_line(const Span& span, uintptr_t line)
{
    const uintptr_t start = std::max(span.start, line * kLineBytes), end = std::min(span.end, (line + 1) * kLineBytes);
    return ~0ull >> (kLineBytes - (end - start)) << start % kLineBytes;
}

class ScalarCaches final : public Checker {
public:
    explicit ScalarCaches(Reports& reports) : reports_(reports) {}

    void accessed(Block& block, const Span& span) override
    {
        if (!span.buffer || !span.may_change || span.may_be_spare || span.access == Access::kEither) return;
        if (block.call.pipe == PIPE_S && !span.is_cached) overtake_cleans(block, span);
        const uintptr_t first = span.start / kLineBytes, last = (span.end - 1) / kLineBytes;
        // A line that one write covers whole is shared with nothing but a race.
        if (span.is_cached || (changes(span.access) && ~bytes_in_line(span, first))) lines_[first];
        if (span.is_cached || (changes(span.access) && ~bytes_in_line(span, last))) lines_[last];
        for (auto line = lines_.lower_bound(first); line != lines_.end() && line->first <= last; ++line) {
            const LineUse now{
                block.touch(span.access), bytes_in_line(span, line->first), span.is_cached,
                std::max(span.start, line->first * kLineBytes),
                span.is_through_reference && block.grid.launch.options.has_auto_sync};
            check_holders(block, span, line->second, now);
            check_write_backs(block, span, line->second, now);
            if (changes(span.access)) check_sharing(block, span, line->second, now);
            if (span.is_cached) hold(block, span, line->first, now);
        }
    }

    void cache_filled(Block& block, uintptr_t address) override
    {
        lines_[address / kLineBytes].holders[block.id];
        held_[block.id].insert(address / kLineBytes);
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        const uintptr_t line = address / kLineBytes;
        // Only a later flag speaks for a clean.
        const uint64_t number = block.grid.calls + 1;
        if (is_entire) return write_back_all(block, number);
        if (held_[block.id].erase(line)) write_back(block, line, number);
    }

    void block_ended(const Block& block) override
    {
        for (const uintptr_t line : held_[block.id]) {
            const Held& held = lines_[line].holders[block.id];
            if (!held.is_result || block.grid.launch.options.flushes_cache) continue;
            reports_.add(
                {&kUncleanedLine, block.id, held.writer.call},
                "is lost as its block ends, because of --cce-no-dcache-flush; call DataCacheCleanAndInvalid after it");
        }
        // No other block can wait for this.
        write_back_all(block, UINT64_MAX);
        cleaning_.erase(block.id);
    }

private:
    // The lines of a block's last clean, while no fence has followed. An earlier clean has that one for its flag.
    struct Cleaning {
        uint64_t fence, number;
        std::set<uintptr_t> lines;
    };

    std::set<uintptr_t>& lines_under_way(const Block& block)
    {
        Cleaning& cleaning = cleaning_[block.id];
        if (std::exchange(cleaning.fence, block.fences) != block.fences) cleaning.lines.clear();
        return cleaning.lines;
    }

    void write_back(const Block& block, uintptr_t line, uint64_t number)
    {
        const Held held = std::move(lines_[line].holders.extract(block.id).mapped());
        if (!held.dirty) return;
        if (held.finder) return late_flags_.land(block, held.writer, held.finder->first, held.finder->second);
        if (std::exchange(cleaning_[block.id].number, number) != number) cleaning_[block.id].lines.clear();
        lines_under_way(block).insert(line);
        for (LineUse& write : lines_[line].writes) {
            if (write.core != block.id || !write.is_cached) continue;
            write.written_back = held.dirty, write.written_back_at = number;
            write.written_back_step = block.step, write.is_overtaken = false;
        }
    }

    // Nothing orders a clean and a later call that bypasses the cache, unless there is a barrier between them.
    void overtake_cleans(const Block& block, const Span& span)
    {
        for (const uintptr_t line : lines_under_way(block)) {
            for (LineUse& write : lines_[line].writes) {
                if (write.core != block.id || !write.is_cached || block.has_heard_back(write)) continue;
                if (changes(span.access))
                    write.written_back_at = block.issued.done[PIPE_S] + 1, write.is_overtaken = true;
                if (line != span.start / kLineBytes ||
                    !(changes(span.access) || write.bytes & bytes_in_line(span, line)))
                    continue;
                reports_.add(
                    {&kUncleanedLine, block.id, block.call, write.call},
                    "may overtake the clean of the line of `{}` that {} changed; put DataSyncBarrier after that "
                    "clean",
                    {span.buffer->name, write.call});
            }
        }
    }

    void write_back_all(const Block& block, uint64_t number)
    {
        for (const uintptr_t line : held_[block.id]) write_back(block, line, number);
        held_.erase(block.id);
    }

    // The host may have run the writer on as far as its write-back, where a device need not have.
    void check_write_backs(const Block& block, const Span& span, Line& line, const LineUse& now)
    {
        for (LineUse& write : line.writes) {
            const bool is_affected = changes(now.access) ? write.written_back : write.written_back & now.bytes;
            if (!is_affected || !block.waits_for(write) || span.rewrites()) continue;
            if (write.core == block.id) {
                check_own_clean(block, span, write);
                continue;
            }
            if (block.grid.tells_of(block.news, write.core, PIPE_S, write.written_back_at)) continue;
            // A flag that has been seen has landed.
            write.written_back = 0;
            late_flags_.note(write.core, write.written_back_step, now);
            if (block.is_hearing_flag) continue;
            doubt_use(block, span, now, write, write.is_overtaken ? overtaken(span, write) : uncleaned(span, write));
        }
    }

    void check_own_clean(const Block& block, const Span& span, const LineUse& write)
    {
        const pipe_t pipe = block.call.pipe;
        if (pipe == PIPE_S || write.gets_waits || write.written_back_at <= block.awaited[pipe].done[PIPE_S]) return;
        reports_.add(
            {&kRace, block.id, block.call, write.call},
            "{} a line of `{}` that {} changed, and does not wait for its clean; {}",
            {verb(span.access), span.buffer->name, write.call, advice(block, write).c_str()});
    }

    // A poll does not use a line too soon, since it waits for that line to come.
    void doubt_use(
        const Block& block,
        const Span& span,
        const LineUse& now,
        const Touch& writer,
        std::string message,
        const FaultKind& kind = kUncleanedLine)
    {
        Doubt doubt{{&kind, block.id, now.call, writer.call}, std::move(message)};
        if (!novelty_.is_new(doubt.finding, span.origin, now.first_byte)) return;
        if (writer.core != block.id) doubt.earlier_step = writer.step;
        if (writer.core != block.id && now.access == Access::kRead && block.grid.evidence.has_heard_flag) {
            doubt.read = {key_of(now.call), span.origin}, doubt.reading = Doubt::kMaybeGlance;
            doubt.question = {now, now.first_byte, span.is_cached};
        }
        block.doubt(doubt);
    }

    static std::string uncleaned(const Span& span, const Touch& writer)
    {
        return filled(
            "{} a line of `{}` that {} left in the cache of {}; put DataCacheCleanAndInvalid between them",
            {verb(span.access), span.buffer->name, writer.call, name_of_core(writer.core).c_str()});
    }

    static std::string overtaken(const Span& span, const Touch& writer)
    {
        return filled(
            "{} a line of `{}` that {} changed in {}, whose flag may land before its clean; put DataSyncBarrier after "
            "that clean",
            {verb(span.access), span.buffer->name, writer.call, name_of_core(writer.core).c_str()});
    }

    void check_holders(const Block& block, const Span& span, Line& line, const LineUse& now)
    {
        const bool overwrites = changes(now.access) && !line.holders.empty() && !span.rewrites();
        for (auto& [holder, held] : line.holders) {
            if (holder == block.id && now.is_cached) continue;
            if (overwrites) held.stale |= now.bytes, held.overwriter = now;
            // Without any order it is a race or a shared line, and cleaning would not mend it.
            const bool is_ordered = holder == block.id || block.waits_for(held.writer);
            if (!is_ordered || !(changes(now.access) ? overwrites && held.dirty : held.dirty & now.bytes)) continue;
            const bool is_foreign = holder != block.id;
            if (is_foreign && held.finder) continue;
            // A bare pointer may have read it.
            const bool is_by_hearsay = is_foreign && changes(now.access) &&
                                       !block.grid.tells_of({block.news.by_core}, holder, PIPE_S, held.writer.number);
            if (is_by_hearsay || (is_foreign && now.access == Access::kRead))
                held.finder = {now, uncleaned(span, held.writer)};
            if (!is_by_hearsay && !(is_foreign && block.is_hearing_flag))
                doubt_use(block, span, now, held.writer, uncleaned(span, held.writer));
        }
    }

    // The cache fetches the rest of the line, and may later put back what was there before the copy.
    void check_own_copy(const Block& block, const Span& span, const LineUse& copy, const LineUse& now)
    {
        if (now.gets_waits || copy.bytes & now.bytes || block.waits_for(copy)) return;
        reports_.add(
            {&kRace, block.id, now.call, copy.call},
            "changes a 64-byte cache line of `{}` that {} writes, and does not wait for that; {}",
            {span.buffer->name, copy.call, advice(block, copy).c_str()});
    }

    void check_sharing(const Block& block, const Span& span, Line& line, LineUse now)
    {
        LineUse* own = nullptr;
        for (LineUse& earlier : line.writes) {
            if (earlier.core == block.id && earlier.call.pipe == now.call.pipe && earlier.is_cached == now.is_cached)
                own = &earlier;
            if (earlier.core == block.id && now.is_cached) check_own_copy(block, span, earlier, now);
            if (earlier.core == block.id || !(earlier.is_cached || now.is_cached)) continue;
            // The same bytes are a race, or the same value.
            if (earlier.bytes & now.bytes || block.waits_for(earlier)) continue;
            const Finding finding{&kSharedLine, block.id, now.call, earlier.call};
            if (!novelty_.is_new(finding)) continue;
            const std::string message = filled(
                "writes to the same 64-byte cache line of `{}` as {} does in {}, so a device may lose either; give "
                "each block lines of its own, or copy out with DataCopyPad",
                {span.buffer->name, name_of_core(earlier.core).c_str(), earlier.call});
            block.doubt({finding, message, earlier.step});
        }
        if (own) {
            own->bytes |= now.bytes, static_cast<Touch&>(*own) = now;
        } else if (line.writes.size() < kLineBytes) {
            line.writes.push_back(now);
        }
    }

    void hold(const Block& block, const Span& span, uintptr_t line, const LineUse& now)
    {
        const auto [place, is_fetched] = lines_[line].holders.try_emplace(block.id);
        if (is_fetched) held_[block.id].insert(line);
        Held& held = place->second;
        if (changes(now.access)) {
            held.dirty |= now.bytes, held.stale &= ~now.bytes, held.writer = now;
            held.is_result = !span.buffer->is_workspace;
            // Without any order it is a shared line.
            if (!held.stale || (held.overwriter.core != block.id && !block.waits_for(held.overwriter))) return;
            reports_.add(
                {&kUncleanedLine, block.id, now.call, held.overwriter.call},
                "changes a line of `{}` that its cache has held since before {}, and so undoes that; call "
                "DataCacheCleanAndInvalid first",
                {span.buffer->name, held.overwriter.call});
        } else if (held.stale & now.bytes) {
            const std::string message = filled(
                "may find in its cache what `{}` had before {}; call DataCacheCleanAndInvalid first",
                {span.buffer->name, held.overwriter.call});
            doubt_use(block, span, now, held.overwriter, message, kStaleLine);
        }
    }

    Reports& reports_;
    std::map<uintptr_t, Line> lines_;
    Novelty novelty_;
    LateFlags late_flags_;
    // By block.
    std::map<uint32_t, Cleaning> cleaning_;
    std::map<uint32_t, std::set<uintptr_t>> held_;
};

}  // namespace

std::unique_ptr<Checker> check_scalar_caches(Reports& reports) { return std::make_unique<ScalarCaches>(reports); }

}  // namespace opgen::host
