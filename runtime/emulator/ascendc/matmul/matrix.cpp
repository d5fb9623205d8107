#include "matrix.h"

#include <algorithm>
#include <cstring>

namespace opgen::host::mm {
namespace {

void copy_rows(const Rows& rows, const uint8_t* from, uint8_t* to, uint64_t to_pitch)
{
    for (uint64_t row = 0; row < rows.count; ++row)
        std::memcpy(to + row * to_pitch, from + row * rows.pitch, rows.bytes);
}

// Rows that are end to end cost the checkers as little as one.
bool is_one_stretch(const Rows& rows) { return rows.count > 1 && rows.pitch == rows.bytes; }

GlobalView moved(GlobalView view, uint64_t bytes) { return view.address += bytes, view; }

uint8_t* reach(const Place& place, const char* role, const Rows& rows, Access access)
{
    if (place.is_local()) return std::get<LocalView>(place.memory).after(place.offset).reach(role, rows, access);
    Bytes& staged = *std::get<Staged>(place.memory);
    if (const uint64_t end = place.offset + rows.span(); end > staged.size())
        fault("needs {} bytes for its {}, but that LocalTensor has {}", end, role, staged.size());
    return staged.data() + place.offset;
}

// Calls `move` with each strip's share of a window: its place, its rows, and where those start in a row of the window.
template <typename Move>
void in_strips(const Matrix& matrix, const Window& window, Move move)
{
    const uint64_t width = matrix.strip ? matrix.strip : matrix.pitch, end = window.column + window.columns;
    if ((width | window.columns) * matrix.bits % 8)
        fault("needs an even number of int4b_t in each row of its {}", matrix.role);
    const auto bytes = [&](uint64_t elements) { return elements * matrix.bits / 8; };
    for (uint64_t column = window.column; column < end;) {
        const uint64_t strip = matrix.strip ? column / width : 0;
        const uint64_t next = matrix.strip ? std::min(end, (strip + 1) * width) : end;
        const uint64_t first = (strip * matrix.pitch + window.row) * width + column - strip * width;
        move(
            matrix.place.after(bytes(first)), Rows{window.rows, bytes(next - column), bytes(width)},
            bytes(column - window.column));
        column = next;
    }
}

}  // namespace

void Place::read(const char* role, const Rows& rows, uint8_t* to, uint64_t pitch) const
{
    const auto* const global = std::get_if<GlobalView>(&memory);
    if (!global) return copy_rows(rows, reach(*this, role, rows, Access::kRead), to, pitch);
    if (!is_one_stretch(rows)) return moved(*global, offset).read(rows, to, pitch);
    Bytes stretch(rows.span());
    moved(*global, offset).read({1, rows.span(), 0}, stretch.data());
    copy_rows(rows, stretch.data(), to, pitch);
}

void Place::write(const Rows& rows, const uint8_t* from, uint64_t pitch) const
{
    const Rows given{rows.count, rows.bytes, pitch};
    const auto* const global = std::get_if<GlobalView>(&memory);
    if (!global) return copy_rows(given, from, reach(*this, "result", rows, Access::kWrite), rows.pitch);
    if (!is_one_stretch(rows)) return moved(*global, offset).write(rows, from, pitch);
    Bytes stretch(rows.span());
    copy_rows(given, from, stretch.data(), rows.pitch);
    moved(*global, offset).write({1, rows.span(), 0}, stretch.data());
}

Bytes Matrix::read(const Window& window) const
{
    const uint64_t row_bytes = window.columns * bits / 8;
    Bytes values(window.rows * row_bytes);
    in_strips(*this, window, [&](const Place& part, const Rows& rows, uint64_t start) {
        part.read(role, rows, values.data() + start, row_bytes);
    });
    return values;
}

void Matrix::write(const Window& window, const uint8_t* from) const
{
    in_strips(*this, window, [&](const Place& part, const Rows& rows, uint64_t start) {
        part.write(rows, from + start, window.columns * bits / 8);
    });
}

}  // namespace opgen::host::mm
