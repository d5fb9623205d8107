// Warns of a read of memory that nothing wrote. Kernels often read such padding and drop it, so it is no error.
#include <cstring>
#include <variant>

#include "../machine/block.h"
#include "../machine/ranges.h"

namespace opgen::host {
namespace {

class UnwrittenReads final : public Checker {
public:
    explicit UnwrittenReads(Reports& reports) : reports_(reports) {}

    void accessed(Block& block, const Span& span) override
    {
        if (span.access == Access::kEither) return;
        // A tensor of integers may well hold -1.
        if (span.may_be_spare || (span.holds_integers && std::strcmp(span.buffer->name, "workspace"))) return;
        bool is_reported = false;
        if (span.access == Access::kRead || span.access == Access::kCombine) {
            uintptr_t gap = span.start;
            const uintptr_t wanted_end = span.start + std::min<uint64_t>(span.end - span.start, span.wanted_bytes);
            written_.inspect(span.start, wanted_end, [&](uintptr_t start, uintptr_t end, std::monostate) {
                is_reported |= check_gap(block, span, gap, start);
                gap = end;
            });
            is_reported |= check_gap(block, span, gap, wanted_end);
        }
        // One warning is enough for some bytes, however many calls go on to read them.
        if (span.access != Access::kRead || is_reported) written_.update(span.start, span.end, [](auto...) {});
    }

    void may_be_written(const uint8_t* element, uint32_t bytes) override
    {
        const auto start = reinterpret_cast<uintptr_t>(element);
        written_.update(start, start + bytes, [](auto...) {});
    }

    void block_ended(const Block& block) override { written_.forget(block); }

private:
    // A bare pointer or an earlier op may have written it, but then it would no longer be poison.
    bool check_gap(const Block& block, const Span& span, uintptr_t start, uintptr_t end)
    {
        const auto* const first = reinterpret_cast<const uint8_t*>(start);
        if (start == end || !std::all_of(first, first + (end - start), [](uint8_t byte) { return byte == kPoison; }))
            return false;
        const std::string memory = span.buffer ? filled("`{}`", {span.buffer->name}) : "local memory";
        reports_.add(
            {&kUnwrittenRead, block.id, block.call}, "{} {} bytes of {} that nothing wrote",
            {verb(span.access), end - start, memory.c_str()});
        return true;
    }

    Reports& reports_;
    Ranges<std::monostate> written_;
};

}  // namespace

std::unique_ptr<Checker> check_unwritten_reads(Reports& reports) { return std::make_unique<UnwrittenReads>(reports); }

}  // namespace opgen::host
