// In deterministic mode, finds atomic sums that a device may round in more than one way. Many unordered sums cannot
// differ, such as two terms on zeros, or counts. So this adds them up again in other orders that the kernel's waits
// allow, and reports only if the bits differ.
#include <algorithm>

#include "cures.h"
#include "../machine/ranges.h"

namespace opgen::host {
namespace {

using Bytes = std::vector<uint8_t>;

// One call's addition to a span. The ranges that it is later cut into share it.
struct Addition {
    Touch touch;
    Combine add;
    uintptr_t start;
    Bytes before, addend;
};

struct Term {
    std::shared_ptr<const Addition> addition;
    // Whether a later term has waited for it.
    bool is_awaited = false;

    bool operator==(const Term& other) const { return addition == other.addition && is_awaited == other.is_awaited; }
};
using Terms = std::vector<Term>;

// Some bytes of memory, and the terms that they got.
struct Sum {
    uintptr_t start, end;
    Terms& terms;

    // What those bytes would hold if the terms from `first` on had come as they did, but rotated to begin at `middle`.
    Bytes replayed(size_t first, size_t middle) const
    {
        const Addition& oldest = *terms[first].addition;
        const uint8_t* const before = &oldest.before[start - oldest.start];
        Bytes total(before, before + (end - start));
        const size_t count = terms.size() - first;
        for (size_t step = 0; step < count; ++step) {
            const Addition& next = *terms[first + (middle - first + step) % count].addition;
            next.add(total.data(), &next.addend[start - next.start], total.size());
        }
        return total;
    }

    Bytes as_run() const { return replayed(terms.size() - 1, terms.size() - 1); }
};

class UnorderedSums final : public Checker {
public:
    explicit UnorderedSums(Reports& reports) : reports_(reports) {}

    void accessed(Block& block, const Span& span) override
    {
        if (!span.addend.add || span.holds_integers || !block.grid.launch.is_deterministic) return;
        const uint64_t bytes = span.end - span.start;
        const auto addition = std::make_shared<const Addition>(Addition{
            block.touch(span.access), span.addend.add, span.start, Bytes(span.data(), span.data() + bytes),
            Bytes(span.addend.data, span.addend.data + bytes)});
        latest_.update(span.start, span.end, [&](uintptr_t start, uintptr_t end, Terms& terms) {
            const Sum sum{start, end, terms};
            const uint8_t* const held = span.data() + (start - span.start);
            const bool is_overwritten = !terms.empty() && sum.as_run() != Bytes(held, held + (end - start));
            if (is_overwritten) terms.clear();
            if (terms.size() == kMostTerms) terms.erase(terms.begin());
            terms.push_back({addition});
            if (!try_other_orders(block, *span.buffer, sum)) terms.clear();
        });
    }

private:
    // The work for each term goes with the square of this.
    static constexpr size_t kMostTerms = 8;

    // Puts the new term before each earlier one, and each earlier one last. Returns whether the sum stays the same.
    bool try_other_orders(const Block& block, const Memory& buffer, const Sum& sum)
    {
        const size_t newest = sum.terms.size() - 1;
        bool may_overtake = true;
        for (size_t at = newest; at-- > 0;) {
            Term& term = sum.terms[at];
            if (block.waits_for(term.addition->touch)) {
                term.is_awaited = true, may_overtake = false;
                continue;
            }
            const auto agrees_from = [&](size_t middle) {
                return agree(block, term.addition->touch, buffer, sum, sum.replayed(at, middle));
            };
            if ((may_overtake && !agrees_from(newest)) || (!term.is_awaited && !agrees_from(at + 1))) return false;
        }
        return true;
    }

    bool agree(const Block& block, const Touch& earlier, const Memory& buffer, const Sum& sum, const Bytes& reordered)
    {
        const Bytes as_run = sum.as_run();
        const uint64_t same = std::mismatch(as_run.begin(), as_run.end(), reordered.begin()).first - as_run.begin();
        if (same == as_run.size()) return true;
        reports_.add(
            {&kUnorderedSum, block.id, block.call, earlier.call},
            "adds to byte {} of `{}`, as {} does in {}, and the sum depends on which lands first, though deterministic "
            "mode is on; {}",
            {sum.start + same - start_of(buffer), buffer.name, name_of_core(earlier.core).c_str(), earlier.call,
             advice(block, earlier).c_str()});
        return false;
    }

    Reports& reports_;
    Ranges<Terms> latest_;
};

}  // namespace

std::unique_ptr<Checker> check_unordered_sums(Reports& reports) { return std::make_unique<UnorderedSums>(reports); }

}  // namespace opgen::host
