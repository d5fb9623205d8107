// A flag that is read through a bare pointer shows only as a block that cleans a line which another has used. It is
// taken for one, unless the block goes on to use that line through a tensor, where the usual rules decide.
#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "../machine/block.h"

namespace opgen::host {

class BareFlags {
public:
    // Who has changed a line through a tensor.
    struct Writers {
        bool another = false, another_atomically = false, itself_just_now = false, anyone = false;
    };

    void cleaned(Block& block, uintptr_t address, bool is_entire, Writers writers)
    {
        const uintptr_t line = address / kLineBytes;
        const auto last = suspects_.find(block.id);
        // A block may also clean several lines of data before it reads any.
        if (last != suspects_.end() && last->second.line != line && !last->second.may_be_data) block.hear_flag();
        if (block.is_polling(address) && !writers.itself_just_now) return void(suspects_[block.id] = {line, false});
        if (is_entire) return;
        const uint32_t cleaner = std::exchange(cleaners_.try_emplace(line, block.id).first->second, block.id);
        const bool is_shared = cleaner != block.id || writers.another || writers.another_atomically;
        if (is_shared && !writers.itself_just_now) suspects_[block.id] = {line, writers.another};
    }

    template <typename WritersOf>
    void accessed(Block& block, const Span& span, WritersOf writers_of)
    {
        const auto suspect = suspects_.extract(block.id);
        const bool is_its_line = suspect && span.start / kLineBytes == suspect.mapped().line;
        if (is_its_line || block.is_polling(span.origin)) {
            if (is_raised(span) && !writers_of(span.start).anyone) block.hear_flag();
        } else if (suspect) {
            block.hear_flag();
        }
    }

private:
    struct Suspect {
        uintptr_t line;
        bool may_be_data;
    };

    // For a flag that was set through a bare pointer, and is read through a tensor.
    static bool is_raised(const Span& span)
    {
        const auto is_set = [](uint8_t byte) { return byte != 0; };
        return span.may_change && span.holds_integers && !changes(span.access) &&
               std::any_of(span.data(), span.data() + (span.end - span.start), is_set);
    }

    // By line, the block that last cleaned it.
    std::map<uintptr_t, uint32_t> cleaners_;
    // By block, the line that it may just have read a flag from.
    std::map<uint32_t, Suspect> suspects_;
};

}  // namespace opgen::host
