#include "replay.h"

#include <cstdio>
#include <cstring>
#include <utility>

#include "scheduler.h"

namespace opgen::host {
namespace {

thread_local bool is_replaying = false;

// Parks the writer just before its write, and ends the run once the other blocks have done all that they can.
class Withholder final : public Checker {
public:
    Withholder(const Question& question, uint64_t most_accesses) : question_(question), accesses_left_(most_accesses) {}

    void accessed(Block& block, const Span& span) override
    {
        // What the reader found instead may be the bound of a loop.
        if (accesses_left_-- == 0) abandon_blocks();
        if (!span.buffer || question_.address < span.start || question_.address >= span.end) return;
        const auto is = [&](const Touch& touch) {
            return block.id == touch.core && key_of(block.call) == key_of(touch.call);
        };
        if (is_parked_ && is(question_.read)) has_read_ = true, answer = Answer::kGoesOn;
        if (changes(span.access) && is(question_.write)) park(block.grid);
    }

    void cache_cleaned(Block& block, uintptr_t address, bool is_entire) override
    {
        const bool is_its_line = is_entire || address / kLineBytes == question_.address / kLineBytes;
        has_cleaned_ |= block.id == question_.read.core && is_its_line;
    }

    Answer answer = Answer::kUnknown;

private:
    [[noreturn]] void park(const Grid& grid)
    {
        constexpr int kIdleTurns = 32;
        is_parked_ = true;
        for (int idle = 0; idle < kIdleTurns;) {
            const uint64_t progress = grid.progress;
            has_read_ = has_cleaned_ = false;
            yield();
            idle = grid.progress == progress ? idle + 1 : 0;
        }
        if (has_read_) answer = question_.is_read_cached && !has_cleaned_ ? Answer::kPollsItsCache : Answer::kPolls;
        abandon_blocks();
    }

    const Question& question_;
    uint64_t accesses_left_;
    bool is_parked_ = false, has_read_ = false, has_cleaned_ = false;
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

Answer Replay::answer(const Launch& launch, const Question& question) const
{
    constexpr uint64_t kSpareAccesses = 1 << 22;
    if (is_full_) return Answer::kUnknown;
    std::vector<std::pair<void*, std::string>> results;
    for (const Memory& buffer : launch.buffers) {
        if (buffer.is_written && buffer.data)
            results.emplace_back(buffer.data, std::string(static_cast<const char*>(buffer.data), buffer.bytes));
    }
    undo_writes();

    Reports unheard(launch, /*is_silent=*/true);
    auto* const withholder = new Withholder(question, accesses_ + kSpareAccesses);
    Grid grid{launch, unheard};
    grid.checkers.emplace_back(withholder);
    is_replaying = true;
    run_blocks(grid);
    is_replaying = false;

    for (const auto& [data, bytes] : results) bytes.copy(static_cast<char*>(data), bytes.size());
    return withholder->answer;
}

void print(const std::string& text)
{
    if (is_replaying) return;
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

}  // namespace opgen::host
