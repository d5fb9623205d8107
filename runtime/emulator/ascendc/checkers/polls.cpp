#include "polls.h"

#include <algorithm>

namespace opgen::host {
namespace {

// How often some bytes were read with no write of them in between.
struct Streak {
    uint64_t now = 0, longest = 0, total = 0;

    void add(bool is_read) { longest = std::max(longest, now += is_read), total += is_read; }
};

// What became of the bytes in question in one run.
struct Sighting {
    // Their writes before the read in question.
    size_t writes = 0;
    // Their reads by any core, by the reader's, by its call, and by that with no clean of the line.
    Streak by_any, by_core, by_call, uncleaned;
    // If the reader was still at it when the run was cut off, all that it read in that loop.
    std::set<ReadKey> loop;
};

class Withholder final : public Checker {
public:
    // Withholds nothing, and so shows what is usual.
    Withholder(const Question& question, Sighting& sighting) : question_(question), sighting_(sighting) {}

    // Lets so many writes land, and no more.
    void withhold_after(size_t landing, const Sighting& usual, uint64_t most_work)
    {
        landing_ = landing, usual_reads_ = usual.by_core.longest, most_work_ = most_work;
    }

    void accessed(Block& block, const Span& span) override
    {
        // What the reader found instead may be the bound of a loop.
        if (block.grid.evidence.work > most_work_) abandon_blocks();
        std::copy(before_.begin(), before_.end(), withheld_);
        if (!span.buffer) return;
        const bool has_them = span.start <= question_.address && question_.address < span.end;
        if (span.access == Access::kRead) return note_read(block, span, has_them);
        if (!has_them || !changes(span.access) || !may_set_flags(span)) return;
        sighting_.writes += !is_past_read_;
        sighting_.by_any.now = sighting_.by_core.now = sighting_.by_call.now = sighting_.uncleaned.now = 0;
        if (!withheld_ && landing_-- == 0)
            withheld_ = span.data(), before_.assign(withheld_, withheld_ + (span.end - span.start));
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        if (!is_entire && address / kLineBytes != question_.address / kLineBytes) return;
        if (block.id == question_.read.core) sighting_.uncleaned.now = 0;
        // A bare pointer may be about to read it.
        count_read(block);
    }

private:
    static constexpr uint64_t kMoreReads = 512;

    uint64_t excess() const { return sighting_.by_core.now - std::min(sighting_.by_core.now, usual_reads_); }

    void note_read(const Block& block, const Span& span, bool has_them)
    {
        if (block.id == question_.read.core) {
            if (excess() > kMoreReads / 2) loop_.insert({key_of(block.call), span.origin});
            is_past_read_ |= block.step >= question_.read.step;
            const bool is_by_call = has_them && key_of(block.call) == key_of(question_.read.call);
            sighting_.by_call.add(is_by_call), sighting_.uncleaned.add(is_by_call);
        }
        if (has_them) count_read(block);
    }

    void count_read(const Block& block)
    {
        sighting_.by_any.add(true), sighting_.by_core.add(block.id == question_.read.core);
        if (excess() == kMoreReads) sighting_.loop = loop_, abandon_blocks();
    }

    const Question& question_;
    Sighting& sighting_;
    size_t landing_ = SIZE_MAX;
    uint64_t usual_reads_ = UINT64_MAX, most_work_ = UINT64_MAX;
    bool is_past_read_ = false;
    uint8_t* withheld_ = nullptr;
    std::vector<uint8_t> before_;
    std::set<ReadKey> loop_;
};

}  // namespace

Answer ask(Reruns& reruns, const Question& question, const Schedule& schedule, uint64_t work)
{
    constexpr uint64_t kLeastRetries = 16, kSpareWork = 1 << 20;
    Sighting usual;
    reruns.watched(std::make_unique<Withholder>(question, usual), schedule);
    Answer answer;
    // The writer may have gone on to later values than the one that the reader waits for.
    for (size_t landing = usual.writes; landing-- > 0 && answer.verdict < Answer::kPolls;) {
        if (usual.writes - landing > 3 && landing > 1) continue;
        Sighting seen;
        auto withholder = std::make_unique<Withholder>(question, seen);
        withholder->withhold_after(landing, usual, 2 * work + kSpareWork);
        reruns.watched(std::move(withholder), schedule);
        answer.loop.merge(seen.loop);
        if (seen.by_call.longest > usual.by_call.longest + kLeastRetries) {
            const bool is_stale = question.is_read_cached && seen.uncleaned.longest > kLeastRetries;
            answer.verdict = is_stale ? Answer::kPollsItsCache : Answer::kPolls;
        } else if (
            seen.by_core.total > usual.by_core.total || seen.by_any.longest > usual.by_any.longest + kLeastRetries) {
            answer.verdict = Answer::kGlances;
        }
    }
    return answer;
}

}  // namespace opgen::host
