// No call sees what a kernel stores through a bare pointer, or a reference that it has kept. So this keeps a copy of
// what the calls have left in global memory, and any difference is such a store. A first run only learns which pieces
// of memory get them. Later runs look at those before a call uses them, and before another block runs.
#pragma once

#include "snapshot.h"

namespace opgen::host {

class BareStores {
public:
    explicit BareStores(const Snapshot& start) : start_(start), expected_(start.pieces().size()) {}

    // Announces the stores to the lines of these bytes as the running block's.
    void look_at(Block& block, uintptr_t start, uintptr_t end);
    void look_everywhere(Block& block);
    // That dates the stores more closely, but is done only if they have few pieces. Returns whether it was.
    bool look_around(Block& block);
    // For a wait of the scalar pipe, after which a store would no longer race with the copies that are under way.
    void look_before_wait(Block& block);

    // For a call's write, before it is made.
    void expect(Grid& grid, const Span& write);
    // For the end of a run.
    void search(Grid& grid);

private:
    // Calls `visit(piece, offset, bytes)` for each piece's part of these bytes.
    template <typename Visit>
    void each_part(uintptr_t start, uintptr_t end, Visit visit) const;
    std::string& expected_in(size_t piece);
    void accept_update();
    void look(Block& block, size_t piece, size_t offset, size_t bytes);
    void announce(Block& block, char* data, char* expected, size_t bytes);

    const Snapshot& start_;
    // Empty for a piece that no call has written.
    std::vector<std::string> expected_;
    // The last write, if its values were not known beforehand.
    uintptr_t update_start_ = 0, update_end_ = 0;
    bool is_announcing_ = false;
};

}  // namespace opgen::host
