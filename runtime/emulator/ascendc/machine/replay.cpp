#include "replay.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "scheduler.h"

namespace opgen::host {
namespace {

constexpr int kMostIdleReads = 1024, kLeastRetries = 16;

thread_local bool is_replaying = false;

// Lets so many writes of the flag land and no more, and watches what the reader then does.
class Withholder final : public Checker {
public:
    Withholder(const Question& question, size_t landing, uint64_t most_accesses)
        : question_(question), landing_(landing), accesses_left_(most_accesses)
    {
    }

    void accessed(Block& block, const Span& span) override
    {
        // What the reader found instead may be the bound of a loop.
        if (accesses_left_-- == 0) sighting.has_read = false, abandon_blocks();
        std::copy(before_.begin(), before_.end(), withheld_);
        if (!span.buffer || question_.address < span.start || question_.address >= span.end) return;
        const bool is_the_read = block.id == question_.read.core && key_of(block.call) == key_of(question_.read.call);
        if (span.access == Access::kRead && is_the_read) count_read(block.grid);
        if (!withheld_ && changes(span.access) && may_set_flags(span) && landing_-- == 0)
            withheld_ = span.data(), before_.assign(withheld_, withheld_ + (span.end - span.start));
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        const bool is_its_line = is_entire || address / kLineBytes == question_.address / kLineBytes;
        sighting.has_cleaned |= sighting.reads && block.id == question_.read.core && is_its_line;
    }

    Replay::Sighting sighting;

private:
    void count_read(const Grid& grid)
    {
        ++sighting.reads, sighting.has_read |= withheld_ != nullptr;
        if (std::exchange(progress_, grid.progress) != grid.progress) idle_reads_ = 0;
        sighting.is_stuck = ++idle_reads_ == kMostIdleReads && withheld_;
        if (sighting.is_stuck) abandon_blocks();
    }

    const Question& question_;
    size_t landing_;
    uint64_t accesses_left_, progress_ = 0;
    uint8_t* withheld_ = nullptr;
    std::vector<uint8_t> before_;
    int idle_reads_ = 0;
};

}  // namespace

void Replay::note(const Block& block, const Span& span)
{
    constexpr size_t kMostWrites = 1 << 21, kMostBytes = 32 << 20;
    ++accesses_;
    const bool is_alone = block.blocks == 1 && !block.team.cubes;
    if (is_alone || !span.buffer || !changes(span.access) || !may_set_flags(span)) return;
    is_full_ |= writes_.size() == kMostWrites || overwritten_.size() > kMostBytes;
    if (is_full_) return;
    writes_.push_back({span.data(), uint32_t(span.end - span.start)});
    overwritten_.insert(overwritten_.end(), span.data(), span.data() + writes_.back().bytes);
}

void Replay::undo_writes() const
{
    size_t end = overwritten_.size();
    for (auto write = writes_.rbegin(); write != writes_.rend(); ++write)
        std::memcpy(write->data, &overwritten_[end -= write->bytes], write->bytes);
}

Question Replay::question(const Block& block, const Span& read, uintptr_t address) const
{
    return {block.touch(read.access), address, read.is_cached, writes_.size()};
}

Answer Replay::answer(const Launch& launch, const Question& question) const
{
    if (is_full_) return Answer::kUnknown;
    const size_t count = std::count_if(
        writes_.begin(), writes_.begin() + question.writes_before,
        [&](const Write& write) { return question.address - reinterpret_cast<uintptr_t>(write.data) < write.bytes; });
    // The writer may have gone on to later values than the one that the reader waits for.
    Answer first = Answer::kUnknown;
    for (size_t back = 1; back <= count; ++back) {
        const size_t landing = count - back;
        if (back > 3 && landing > 1) continue;
        const Sighting seen = run(launch, question, landing);
        // A poll may give up. It has then read more often than when nothing is withheld.
        const bool gives_up = !seen.is_stuck && seen.reads > kLeastRetries &&
                              seen.reads > run(launch, question, SIZE_MAX).reads + kLeastRetries;
        if (seen.is_stuck || gives_up)
            return question.is_read_cached && !seen.has_cleaned ? Answer::kPollsItsCache : Answer::kPolls;
        if (back == 1 && seen.has_read) first = Answer::kGoesOn;
    }
    return first;
}

Replay::Sighting Replay::run(const Launch& launch, const Question& question, size_t landing) const
{
    constexpr uint64_t kSpareAccesses = 1 << 22;
    std::vector<std::pair<void*, std::string>> results;
    for (const Memory& buffer : launch.buffers) {
        if (buffer.is_written && buffer.data)
            results.emplace_back(buffer.data, std::string(static_cast<const char*>(buffer.data), buffer.bytes));
    }
    undo_writes();

    Reports unheard(launch, /*is_silent=*/true);
    auto* const withholder = new Withholder(question, landing, accesses_ + kSpareAccesses);
    Grid grid{launch, unheard};
    grid.checkers.emplace_back(withholder);
    is_replaying = true;
    run_blocks(grid);
    is_replaying = false;

    for (const auto& [data, bytes] : results) bytes.copy(static_cast<char*>(data), bytes.size());
    return withholder->sighting;
}

void print(const std::string& text)
{
    if (is_replaying) return;
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

}  // namespace opgen::host
