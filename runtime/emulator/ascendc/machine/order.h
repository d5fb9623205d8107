// The order of one core's calls. The host finishes each call before it starts the next, so nothing here waits. It
// only records what a device would wait for, with a vector clock for each pipe.
#pragma once

#include "core.h"

namespace opgen::host {

// What has finished once a pipe's calls so far have.
Clock release(pipe_t pipe);
// The scalar pipe issues every call, so what it waits for comes before all later ones.
void acquire(pipe_t pipe, const Clock& clock);

// Makes the later calls of `to` wait for the earlier ones of `from`.
inline void order(pipe_t from, pipe_t to) { acquire(to, release(from)); }
void barrier(pipe_t pipe);
// Puts later calls after the scalar ones so far, but does not wait for their writes to reach global memory.
void scalar_barrier();

// An `order` within a library call, which uses the flag that FetchEventID gives.
void pass_flag(pipe_t from, pipe_t to);

void set_flag(pipe_t from, pipe_t to, int id, Site site);
void wait_flag(pipe_t from, pipe_t to, int id, Site site);
// The wait with which a TPipe ends. It is in a destructor, so it reports and does not stop.
void take_back_flag(pipe_t from, pipe_t to, int id);

// The lowest id that is not taken. If queues hold all that AllocEventID has left, it is one of theirs.
int free_event(uint8_t event);
// A queue takes an id for each flag that it sets, and gives it back when it has waited.
void take_event(Slot& slot, pipe_t from, pipe_t to);
void give_back_event(Slot& slot);

void lock(pipe_t pipe, int mutex);
void unlock(pipe_t pipe, int mutex);

}  // namespace opgen::host
