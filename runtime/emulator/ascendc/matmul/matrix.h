// A matrix in memory, by rows or in NZ, of which a part is read or written through the machine.
#pragma once

#include <variant>

#include "../machine/faults.h"
#include "object.h"

namespace opgen::host::mm {

using Bytes = std::vector<uint8_t>;

// Stands for the part of the system's workspace through which a vector core's tensors go to and from its cube core.
using Staged = std::shared_ptr<Bytes>;

struct Place {
    std::variant<std::monostate, GlobalView, LocalView, Staged> memory;
    uint64_t offset = 0;

    explicit operator bool() const { return memory.index() != 0; }
    bool is_local() const { return std::holds_alternative<LocalView>(memory); }
    Place after(uint64_t bytes) const { return {memory, offset + bytes}; }

    // `role` names the matrix, and `pitch` is that of the rows on the host.
    void read(const char* role, const Rows& rows, uint8_t* to, uint64_t pitch) const;
    void write(const Rows& rows, const uint8_t* from, uint64_t pitch) const;
};

struct Window {
    uint64_t row, column, rows, columns;

    Window transposed() const { return {column, row, columns, rows}; }
};

struct Matrix {
    const char* role;
    Place place;
    uint32_t bits;
    // NZ cuts a matrix into strips of this many columns, and keeps each by rows. Zero is for one strip of any width.
    uint64_t strip;
    // The rows of a strip, or else the elements from one row to the next.
    uint64_t pitch;

    // On the host a window's rows are end to end.
    Bytes read(const Window& window) const;
    void write(const Window& window, const uint8_t* from) const;
};

}  // namespace opgen::host::mm
