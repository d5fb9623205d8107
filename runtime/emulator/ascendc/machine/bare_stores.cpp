#include "bare_stores.h"

#include <utility>

#include "block.h"

namespace opgen::host {

template <typename Visit>
void BareStores::each_part(uintptr_t start, uintptr_t end, Visit visit) const
{
    const auto& pieces = start_.pieces();
    const auto is_before = [&](const Snapshot::Piece& piece) { return piece.start() + piece.bytes <= start; };
    auto piece = std::partition_point(pieces.begin(), pieces.end(), is_before);
    for (; piece != pieces.end() && piece->start() < end; ++piece) {
        const uintptr_t first = std::max(start, piece->start());
        visit(piece - pieces.begin(), first - piece->start(), std::min(end, piece->start() + piece->bytes) - first);
    }
}

std::string& BareStores::expected_in(size_t index)
{
    const Snapshot::Piece& piece = start_.pieces()[index];
    std::string& expected = expected_[index];
    if (expected.empty()) expected = piece.held.size() == 1 ? std::string(piece.bytes, piece.held[0]) : piece.held;
    return expected;
}

void BareStores::accept_update()
{
    each_part(update_start_, std::exchange(update_end_, 0), [&](size_t piece, size_t offset, size_t bytes) {
        std::memcpy(&expected_in(piece)[offset], start_.pieces()[piece].data + offset, bytes);
    });
}

void BareStores::look(Block& block, size_t piece, size_t offset, size_t bytes)
{
    accept_update();
    char *data = start_.pieces()[piece].data + offset, *expected = &expected_in(piece)[offset];
    if (!std::memcmp(data, expected, bytes)) return;
    for (char* const last = data + bytes; data != last;) {
        std::tie(data, expected) = std::mismatch(data, last, expected);
        // A store may leave some bytes of its element as they were.
        size_t changed = 0;
        for (size_t at = 0; data + at != last && at < changed + 4; ++at)
            changed = data[at] != expected[at] ? at + 1 : changed;
        if (changed) announce(block, data, expected, changed);
        data += changed, expected += changed;
    }
}

void BareStores::look_at(Block& block, uintptr_t start, uintptr_t end)
{
    const std::set<size_t>& known = block.grid.variation.lore.bare_pieces;
    if (known.empty() || is_announcing_) return;
    const auto look_if_known = [&](size_t piece, size_t offset, size_t bytes) {
        if (known.count(piece)) look(block, piece, offset, bytes);
    };
    each_part(start / kLineBytes * kLineBytes, (end + kLineBytes - 1) / kLineBytes * kLineBytes, look_if_known);
    if (block.call.pipe != PIPE_S) block.copied.emplace_back(start, end);
}

void BareStores::look_everywhere(Block& block)
{
    if (is_announcing_) return;
    for (const size_t piece : block.grid.variation.lore.bare_pieces)
        look(block, piece, 0, start_.pieces()[piece].bytes);
}

bool BareStores::look_around(Block& block)
{
    constexpr size_t kFewPieces = 16;
    return block.grid.variation.lore.bare_pieces.size() <= kFewPieces && (look_everywhere(block), true);
}

void BareStores::look_before_wait(Block& block)
{
    if (block.copied.empty() || is_announcing_) return;
    const auto copied = std::move(block.copied);
    if (!look_around(block)) {
        for (const auto& [start, end] : copied) look_at(block, start, end);
    }
    block.copied.clear();
}

// The checkers see a write before it is made. When it came is not known, so it counts as finished.
void BareStores::announce(Block& block, char* data, char* expected, size_t bytes)
{
    const Call call = std::exchange(block.call, {"a bare store"});
    const bool was_skipping = std::exchange(block.is_skipping, false);
    const auto address = reinterpret_cast<uintptr_t>(data);
    is_announcing_ = true, block.pass_bare_poll(block.call);
    std::swap_ranges(data, data + bytes, expected);
    GlobalView{address, address, 1, /*holds_integers=*/true}.write({1, bytes, 0}, reinterpret_cast<uint8_t*>(expected));
    scalar_barrier();
    // The other bytes of its elements may have been stored too, and be the same as poison.
    const uintptr_t first = address / 8 * 8, last = (address + bytes + 7) / 8 * 8;
    for (const auto& checker : block.grid.checkers)
        checker->may_be_written(reinterpret_cast<uint8_t*>(first), last - first);
    is_announcing_ = false, block.call = call, block.is_skipping = was_skipping;
}

void BareStores::expect(Grid& grid, const Span& write)
{
    if (is_announcing_) return;
    accept_update();
    if (!write.values) update_start_ = write.start, update_end_ = write.end;
    each_part(write.start, write.end, [&](size_t piece, size_t offset, size_t bytes) {
        const char* const data = start_.pieces()[piece].data + offset;
        char* const expected = &expected_in(piece)[offset];
        if (std::memcmp(data, expected, bytes)) grid.evidence.lore.bare_pieces.insert(piece);
        if (write.values)
            std::memcpy(expected, write.values + (reinterpret_cast<uintptr_t>(data) - write.start), bytes);
    });
}

void BareStores::search(Grid& grid)
{
    accept_update();
    for (size_t index = 0; index < expected_.size(); ++index) {
        const Snapshot::Piece& piece = start_.pieces()[index];
        const std::string& expected = expected_[index];
        if (expected.empty() ? !piece.is_unchanged() : std::memcmp(piece.data, expected.data(), piece.bytes))
            grid.evidence.lore.bare_pieces.insert(index);
    }
}

}  // namespace opgen::host
