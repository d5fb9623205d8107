// Runs the blocks of a launch side by side. Each has a stack of its own, and keeps the thread until it ends or
// waits for another. So a run can be repeated exactly, and blocks that never wait run one after another.
#pragma once

#include "block.h"

namespace opgen::host {

void run_blocks(Grid& grid);
// Reports each flag between cores that no wait has taken, once all blocks have ended.
void check_flags_taken(Grid& grid);

// False outside a launch, where a source's host code may print too.
bool is_in_rerun();

// Lets the other blocks run. A block that has only waited since it last did so says that, which saves a search.
void yield(bool may_have_stored = true);
// Drops all blocks where they stand, so that `run_blocks` returns.
[[noreturn]] void abandon_blocks();

}  // namespace opgen::host
