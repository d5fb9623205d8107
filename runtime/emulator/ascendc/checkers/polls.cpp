#include "polls.h"

#include <algorithm>

namespace opgen::host {
namespace {

// What the reader did in one run.
struct Sighting {
    // The writes of those bytes that came before the read in question.
    size_t writes = 0;
    // The reads of them by any core, by the reader's, and by its call.
    uint64_t all_reads = 0, reads = 0, own_reads = 0;
    // The most of the latter with no clean of the line between them.
    uint64_t uncleaned_reads = 0;
    // If it was still reading them when the run was cut off, all that it read in that loop.
    std::set<ReadKey> loop;
};

class Withholder final : public Checker {
public:
    // Withholds nothing, and so shows what is usual.
    Withholder(const Question& question, Sighting& sighting) : question_(question), sighting_(sighting) {}

    // Lets so many writes land, and no more.
    void withhold_after(size_t landing, const Sighting& usual, uint64_t most_work)
    {
        landing_ = landing, usual_reads_ = usual.reads, most_work_ = most_work;
    }

    void accessed(Block& block, const Span& span) override
    {
        // What the reader found instead may be the bound of a loop.
        if (block.grid.evidence.work > most_work_) abandon_blocks();
        std::copy(before_.begin(), before_.end(), withheld_);
        if (!span.buffer) return;
        const bool has_them = span.start <= question_.address && question_.address < span.end;
        sighting_.all_reads += span.access == Access::kRead && has_them;
        if (span.access == Access::kRead && block.id == question_.read.core) note_read(block, span, has_them);
        if (!has_them || !changes(span.access) || !may_set_flags(span)) return;
        sighting_.writes += !is_past_read_;
        if (!withheld_ && landing_-- == 0)
            withheld_ = span.data(), before_.assign(withheld_, withheld_ + (span.end - span.start));
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        const bool is_its_line = is_entire || address / kLineBytes == question_.address / kLineBytes;
        // A bare pointer may be about to read it.
        sighting_.all_reads += is_its_line;
        if (block.id == question_.read.core && is_its_line) uncleaned_reads_ = 0, count_read();
    }

private:
    static constexpr uint64_t kMoreReads = 512;

    uint64_t excess() const { return sighting_.reads - std::min(sighting_.reads, usual_reads_); }

    void note_read(const Block& block, const Span& span, bool has_them)
    {
        if (excess() > kMoreReads / 2) loop_.insert({key_of(block.call), span.origin});
        is_past_read_ |= block.step >= question_.read.step;
        if (has_them && key_of(block.call) == key_of(question_.read.call))
            ++sighting_.own_reads, sighting_.uncleaned_reads = std::max(sighting_.uncleaned_reads, ++uncleaned_reads_);
        if (has_them) count_read();
    }

    void count_read()
    {
        ++sighting_.reads;
        if (excess() == kMoreReads) sighting_.loop = loop_, abandon_blocks();
    }

    const Question& question_;
    Sighting& sighting_;
    size_t landing_ = SIZE_MAX;
    uint64_t usual_reads_ = UINT64_MAX, most_work_ = UINT64_MAX, uncleaned_reads_ = 0;
    bool is_past_read_ = false;
    uint8_t* withheld_ = nullptr;
    std::vector<uint8_t> before_;
    std::set<ReadKey> loop_;
};

}  // namespace

Answer ask(Reruns& reruns, const Question& question, const Holds& holds, uint64_t work)
{
    constexpr uint64_t kLeastRetries = 16, kSpareWork = 1 << 20;
    Sighting usual;
    reruns.watched(std::make_unique<Withholder>(question, usual), holds);
    Answer answer;
    // The writer may have gone on to later values than the one that the reader waits for.
    for (size_t landing = usual.writes; landing-- > 0 && answer.verdict < Answer::kPolls;) {
        if (usual.writes - landing > 3 && landing > 1) continue;
        Sighting seen;
        auto withholder = std::make_unique<Withholder>(question, seen);
        withholder->withhold_after(landing, usual, 2 * work + kSpareWork);
        reruns.watched(std::move(withholder), holds);
        answer.loop.merge(seen.loop);
        if (seen.own_reads > usual.own_reads + kLeastRetries) {
            const bool is_stale = question.is_read_cached && seen.uncleaned_reads > kLeastRetries;
            answer.verdict = is_stale ? Answer::kPollsItsCache : Answer::kPolls;
        } else if (seen.reads > usual.reads || seen.all_reads > usual.all_reads + kLeastRetries) {
            answer.verdict = Answer::kGlances;
        }
    }
    return answer;
}

}  // namespace opgen::host
