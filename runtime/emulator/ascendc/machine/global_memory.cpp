#include <algorithm>
#include <cstring>
#include <utility>

#include "memory.h"
#include "scheduler.h"

namespace opgen::host {
namespace {

uint64_t distance(const Memory& buffer, uintptr_t to)
{
    if (to < start_of(buffer)) return start_of(buffer) - to;
    return to < end_of(buffer) ? 0 : to - end_of(buffer) + 1;
}

// Arguments may share memory, so of those that are nearest to `origin` this takes the one that leaves the most room.
const Memory& nearest_buffer(const Launch& launch, uintptr_t origin, Access access)
{
    const auto rank = [&](const Memory& buffer) {
        return std::tuple(
            !buffer.data, distance(buffer, origin), changes(access) && !buffer.is_written, ~end_of(buffer));
    };
    const auto nearest = std::min_element(
        launch.buffers.begin(), launch.buffers.end(),
        [&](const Memory& a, const Memory& b) { return rank(a) < rank(b); });
    if (nearest == launch.buffers.end() || !nearest->data)
        fault("{} global memory, but the kernel was given none", verb(access));
    return *nearest;
}

void report_bounds(Block& block, const Memory& buffer, uintptr_t address, uint64_t bytes, Access access)
{
    constexpr uint32_t kCallsAfterPoison = 1 << 20;
    // That comes once it is known what the kernel did with its reference.
    if (access == Access::kEither) return;
    const auto offset = static_cast<int64_t>(address - start_of(buffer));
    const uint64_t excess = offset < 0 ? -offset : offset + bytes - buffer.bytes;
    if (!changes(access) && offset >= 0 && excess <= padding_bytes(block.grid.launch.chip)) {
        return report(
            kPaddingRead, "reads {} bytes past the end of `{}`, which are padding on this chip, and poison here",
            {excess, buffer.name});
    }
    report(
        kOutOfBounds, "{} out of bounds: {} bytes at byte {} of `{}`, which has {}; that is {} {}",
        {verb(access), bytes, offset, buffer.name, buffer.bytes, excess,
         offset < 0 ? "before its start" : "past its end"});
    if (!block.calls_left && !block.grid.launch.accepts(kOutOfBounds)) block.calls_left = kCallsAfterPoison;
}

// The buffer that an access of `bytes` bytes belongs to.
const Memory& buffer_of(const GlobalView& view, uint64_t bytes, Access access)
{
    Block& block = running_block();
    const Launch& launch = block.grid.launch;
    const auto fits = [&](const Memory& buffer) {
        return buffer.data && bytes <= buffer.bytes && view.address - start_of(buffer) <= buffer.bytes - bytes;
    };
    if (const Memory& workspace = block.grid.user_workspace; distance(workspace, view.origin) == 0) {
        if (!fits(workspace)) report_bounds(block, workspace, view.address, bytes, access);
        return workspace;
    }
    const Memory& nearest = nearest_buffer(launch, view.origin, access);
    if (view.origin < distance(nearest, view.origin))
        fault("{} {} bytes after a null pointer: its tensor is absent, or was never set", verb(access), view.address);
    const Memory* found = nullptr;
    for (const Memory& buffer : launch.buffers) {
        if (!fits(buffer) || (distance(nearest, view.origin) == 0 && distance(buffer, view.origin) != 0)) continue;
        if (!found || buffer.is_written) found = &buffer;
    }
    if (!found) report_bounds(block, *(found = &nearest), view.address, bytes, access);
    if (changes(access) && !found->is_written)
        report(kInputWrite, "writes to `{}`, which the op only reads", {found->name});
    return *found;
}

// The same, as the access begins.
const Memory& checked_buffer(const GlobalView& view, uint64_t bytes, Access access)
{
    Block& block = running_block();
    if (view.origin == 0) fault("{} a GlobalTensor that is null: it is absent, or was never set", verb(access));
    if (view.address % view.alignment) fault("is misaligned: a global address is no multiple of {}", view.alignment);
    const Memory& buffer = buffer_of(view, bytes, access);
    if (changes(access)) block.grid.bare_stores.look_around(block);
    block.grid.bare_stores.look_at(block, view.address, view.address + bytes);
    // A scalar atomic on integers has already read.
    if (!changes(access) || (view.is_atomic && !view.holds_integers))
        note_read(view.address, buffer.is_written, view.is_cached && block.call.pipe == PIPE_S);
    if (changes(access)) block.vouch(block.awaited[block.call.pipe]);
    block.has_worked |= changes(access) || (block.call.pipe != PIPE_S && !block.polling.tries);

    return buffer;
}

// The part of some bytes that is in their buffer.
Span span_within(const Memory& buffer, const GlobalView& view, uintptr_t start, uint64_t bytes, Access access)
{
    const Block& block = running_block();
    const auto within = [&](uintptr_t address) { return std::clamp(address, start_of(buffer), end_of(buffer)); };
    Span span{within(start), std::max(within(start), within(start + bytes)), access, &buffer};
    span.origin = view.origin, span.is_atomic = view.is_atomic;
    span.may_change = may_change(block.grid.launch, buffer);
    span.is_cached = view.is_cached && block.call.pipe == PIPE_S;
    span.holds_integers = view.holds_integers, span.is_through_reference = view.is_through_reference;
    return span;
}

void announce(const Span& span)
{
    if (span.start == span.end) return;
    Block& block = running_block();
    if (span.access == Access::kRead && block.polling.tries > kLongPoll) block.grid.polled.insert(span.start);
    if (changes(span.access)) note_write(span);
    block.announce(span);
}

}  // namespace

void GlobalView::read(const Rows& rows, uint8_t* to, uint64_t to_pitch) const
{
    if (rows.span() == 0 || core().is_skipping) return;
    const Memory& buffer = checked_buffer(*this, rows.span(), Access::kRead);
    for (uint64_t row = 0; row < rows.count; ++row, to += to_pitch) {
        const uintptr_t start = address + row * rows.pitch;
        const Span span = span_within(buffer, *this, start, rows.bytes, Access::kRead);
        Span wanted = span, spare = span;
        // The last block has at least one element that the kernel wants.
        if (is_rounded_up) wanted.end = std::clamp(start + rows.bytes - kBlockBytes + alignment, span.start, span.end);
        spare.start = wanted.end, spare.may_be_spare = true;
        announce(wanted), announce(spare);
        if (span.end - span.start < rows.bytes) std::memset(to, kPoison, rows.bytes);
        if (span.start < span.end) std::memcpy(to + (span.start - start), span.data(), span.end - span.start);
    }
}

void GlobalView::write(const Rows& rows, const uint8_t* from, uint64_t from_pitch) const
{
    if (rows.span() == 0 || core().is_skipping) return;
    const auto atomic = core().call.pipe == PIPE_S ? nullptr : registers().atomic;
    const Memory& buffer = checked_buffer(*this, rows.span(), Access::kWrite);
    for (uint64_t row = 0; row < rows.count; ++row, from += from_pitch) {
        const uintptr_t start = address + row * rows.pitch;
        Span span = span_within(buffer, *this, start, rows.bytes, atomic ? Access::kCombine : Access::kWrite);
        if (span.start == span.end) continue;
        const uint8_t* const values = from + (span.start - start);
        if (!atomic) span.values = values;
        if (atomic && registers().atomic_kind == Fold::kSum) span.addend = {values, atomic};
        announce(span);
        if (span.addend.add && !holds_integers && !running_block().adds_floats()) continue;
        atomic ? atomic(span.data(), values, span.end - span.start)
               : void(std::memcpy(span.data(), values, span.end - span.start));
    }
}

uint8_t* GlobalView::reach(uint32_t bytes, Access access, Addend addend) const
{
    Span span = span_within(checked_buffer(*this, bytes, access), *this, address, bytes, access);
    span.addend = addend;
    announce(span);
    const bool is_dropped = addend.add && !holds_integers && !running_block().adds_floats();
    if (span.end - span.start == bytes && !is_dropped) return span.data();
    static thread_local std::vector<uint8_t> stand_in;
    stand_in.assign(bytes, kPoison);
    return stand_in.data();
}

bool GlobalView::confirm_read(uint32_t bytes) const
{
    const Span span = span_within(buffer_of(*this, bytes, Access::kRead), *this, address, bytes, Access::kRead);
    announce(span);
    return span.may_change;
}

uint8_t* GlobalView::reserve(uint64_t bytes) const
{
    const Span span = span_within(checked_buffer(*this, bytes, Access::kWrite), *this, address, bytes, Access::kWrite);
    if (span.end - span.start < bytes) fault("cannot go on with a workspace that is too small");
    running_block().grid.bare_stores.expect(running_block().grid, span);
    return span.data();
}

uint8_t* user_workspace()
{
    Block& block = running_block();
    const uint64_t reserved = block.grid.launch.chip.system_workspace_bytes;
    uint8_t* const system = block.environment.system_workspace;
    auto* const start = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(system) + reserved);
    for (const Memory& buffer : block.grid.launch.buffers) {
        if (system && buffer.data == system && buffer.is_written && buffer.bytes > reserved)
            block.grid.user_workspace = {buffer.name, start, buffer.bytes - reserved, true};
    }
    return start;
}

void preload_cache(uintptr_t address)
{
    Block& block = running_block();
    for (const auto& checker : block.grid.checkers) checker->cache_filled(block, address);
}

void clean_cache(uintptr_t address, bool is_entire)
{
    Block& block = running_block();
    BareStores& bare_stores = block.grid.bare_stores;
    if (is_entire) bare_stores.look_everywhere(block);
    if (!is_entire && !bare_stores.look_around(block)) bare_stores.look_at(block, address, address + 1);
    ++block.grid.evidence.work;
    for (const auto& checker : block.grid.checkers) checker->cache_cleaned(block, address, is_entire);
    block.issued.done[PIPE_S] = ++block.grid.calls;
    block.vouch(block.awaited[PIPE_S]);
    // A bare flag does not say what it was set after, so it has to be seen before its block does more.
    if (std::exchange(block.has_worked, false) && !block.grid.variation.lore.bare_polls.empty())
        ++block.grid.progress, yield();
    // A loop that polls through a bare pointer calls nothing else.
    note_read(address, true, false);
}

}  // namespace opgen::host
