#include <algorithm>
#include <cstring>

#include "block.h"
#include "memory.h"

namespace opgen::host {
namespace {

bool is_watched(const Core& core, uintptr_t address)
{
    const LocalMemory& unified = core.memory(Hardware::UB);
    const bool is_unified = address - reinterpret_cast<uintptr_t>(unified.data) < unified.bytes;
    return !core.is_skipping && is_unified == core.has(Hardware::UB);
}

// Kernels often give a tensor the size of its matrix, and let a call that works in fractals pad that. A copy is told
// its own sizes.
bool runs_on_freely(const Core& core, const LocalView& view, uint64_t end)
{
    if (view.slot != LocalView::kNoSlot || view.memory == Hardware::UB) return false;
    if (core.call.pipe == PIPE_MTE2 || core.call.pipe == PIPE_MTE3) return false;
    const std::vector<uint32_t>& starts = core.buffers.placed[int(view.memory)];
    const auto next = std::lower_bound(starts.begin(), starts.end(), view.start + view.bytes);
    return next == starts.end() || end <= *next;
}

}  // namespace

void note_placed(const LocalView& view)
{
    std::vector<uint32_t>& starts = core().buffers.placed[int(view.memory)];
    const auto place = std::lower_bound(starts.begin(), starts.end(), view.start);
    if (place == starts.end() || *place != view.start) starts.insert(place, view.start);
}

uint8_t* LocalView::locate(const char* role, uint64_t length, Access access, uint32_t alignment) const
{
    Core& state = core();
    const LocalMemory& whole = state.memory(memory);
    const char* const does = verb(access);
    if (state.call.pipe == PIPE_V && memory != Hardware::UB) fault("is given its {} in {}", role, whole.name);
    // What a vector core puts at TSCM is for the Matmul class, which fetches it from there.
    state.is_skipping |= !state.has(memory) && TPosition(position) != TPosition::TSCM;
    if (state.is_skipping) return whole.data;
    if (slot == kUnset) fault("{} its {}, a LocalTensor that was never given memory", does, role);
    if (slot >= 0 && state.buffers.slots[slot].state == Slot::kDropped) {
        report(kUseAfterFree, "{} its {} after its TPipe was reset", {does, role});
    } else if (slot >= 0 && state.buffers.slots[slot].lease != lease) {
        report(kUseAfterFree, "{} its {} after FreeTensor", {does, role});
    }
    if (length == 0) return whole.data;
    const int64_t first = start + offset;
    if (first % alignment) {
        fault(
            "{} its {} misaligned: it starts at byte {} of {}, not a multiple of {}", does, role, first, whole.name,
            alignment);
    }
    // A device knows nothing of buffers, so it goes on as long as the bytes are in its memory.
    const bool leaves_memory = first < 0 || length > whole.bytes || uint64_t(first) > whole.bytes - length;
    const auto overrun = [&](const char* what, Pieces pieces) {
        if (leaves_memory) fault("{}, and leaves {}", filled(what, pieces).c_str(), whole.name);
        report(kLocalOverrun, what, pieces);
    };
    if (offset < 0) {
        overrun("{} its {} out of bounds: it starts {} bytes before its local buffer", {does, role, -offset});
    } else if ((length > bytes || uint64_t(offset) > bytes - length) && !runs_on_freely(state, *this, first + length)) {
        overrun(
            "{} its {} out of bounds: {} bytes at byte {} of a local buffer of {}; that is {} past its end",
            {does, role, length, offset, bytes, offset + length - bytes});
    } else if (leaves_memory) {
        fault("{} its {} out of bounds: {} bytes at byte {} of {}", does, role, length, first, whole.name);
    }
    return whole.data + first;
}

uint8_t* LocalView::reach(const char* role, uint64_t length, Access access, uint32_t alignment) const
{
    uint8_t* const data = locate(role, length, access, alignment);
    note_operand(data, length, access);
    touch(data, length, access);
    return data;
}

uint8_t* LocalView::reach(const char* role, const Rows& rows, Access access) const
{
    if (rows.span() == 0) return core().memory(memory).data;
    if (rows.pitch <= rows.bytes) return reach(role, rows.span(), access);
    uint8_t* const data = locate(role, rows.span(), access);
    for (uint64_t row = 0; row < rows.count; ++row) touch(data + row * rows.pitch, rows.bytes, access);
    return data;
}

void touch(const uint8_t* data, uint64_t bytes, Access access, const uint8_t* values)
{
    const auto start = reinterpret_cast<uintptr_t>(data);
    Block& block = running_block();
    if (bytes == 0 || !is_watched(block, start)) return;
    if (block.temporary_bytes && data < block.temporary + block.temporary_bytes && block.temporary < data + bytes)
        report(kOverlap, "is given a temporary buffer that overlaps an operand, which a device does not allow");
    block.announce({start, start + bytes, access, nullptr, values});
}

void touch_padded(const uint8_t* data, uint64_t bytes, uint64_t wanted_bytes)
{
    Span span{reinterpret_cast<uintptr_t>(data), reinterpret_cast<uintptr_t>(data + bytes), Access::kRead};
    span.wanted_bytes = wanted_bytes;
    if (Block& block = running_block(); bytes && is_watched(block, span.start)) block.announce(span);
}

void note_operand(const uint8_t* data, uint64_t bytes, Access access)
{
    Core& state = core();
    if (state.call.pipe != PIPE_V || bytes == 0) return;
    const Stretch own{data, data + bytes, access == Access::kWrite};
    for (uint32_t at = 0; at < state.operand_count; ++at) {
        const Stretch& other = state.operands[at];
        const Stretch &written = own.is_written ? own : other, &read = own.is_written ? other : own;
        if (own.is_written != other.is_written && read.start < written.start && written.start < read.end)
            report(kOverlap, kOverLaterElements);
    }
    if (state.operand_count < std::size(state.operands)) state.operands[state.operand_count++] = own;
}

void check_apart(const uint8_t* destination, uint64_t bytes, const uint8_t* source, uint64_t source_bytes)
{
    if (bytes && source_bytes && destination < source + source_bytes && source < destination + bytes)
        report(kOverlap, "is given a destination that overlaps its source, which a device does not allow");
}

KeptApart::KeptApart(const LocalView& temporary, uint32_t bytes)
{
    if (temporary.slot == LocalView::kUnset) return;
    Core& state = core();
    state.temporary = state.memory(temporary.memory).data + temporary.start + temporary.offset;
    state.temporary_bytes = bytes;
}

KeptApart::~KeptApart() { core().temporary_bytes = 0; }

void touch_temporary()
{
    Block& block = running_block();
    const auto start = reinterpret_cast<uintptr_t>(block.temporary);
    if (block.temporary_bytes && !block.is_skipping)
        block.announce({start, start + block.temporary_bytes, Access::kWrite, nullptr, nullptr});
}

Picks::Picks(const LocalView& view, const char* role, Access access) : view_(view), role_(role), access_(access) {}

uint8_t* Picks::at(int64_t offset, uint32_t bytes, uint32_t alignment)
{
    uint8_t* const data = view_.after(offset).locate(role_, bytes, access_, alignment);
    const int64_t first = view_.offset + offset;
    if (first < 0) return touch(data, bytes, access_), data;
    start_ = data - first;
    if (marks_.size() < uint64_t(first) + bytes) marks_.resize(first + bytes);
    std::fill_n(&marks_[first], bytes, 1);
    return data;
}

void Picks::touch_all() const
{
    for (auto end = marks_.begin(); end != marks_.end();) {
        const auto first = std::find(end, marks_.end(), 1);
        end = std::find(first, marks_.end(), 0);
        touch(start_ + (first - marks_.begin()), end - first, access_);
    }
}

bool Picks::has_any(const uint8_t* first, uint64_t bytes) const
{
    const auto mark = [&](const uint8_t* at) {
        return marks_.begin() + std::clamp<int64_t>(at - start_, 0, marks_.size());
    };
    return std::find(mark(first), mark(first + bytes), 1) != mark(first + bytes);
}

void Picks::check_apart(const uint8_t* destination, uint64_t bytes) const
{
    if (has_any(destination, bytes)) host::check_apart(destination, bytes, destination, bytes);
}

}  // namespace opgen::host
