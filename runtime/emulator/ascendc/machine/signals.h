// How blocks wait for each other. Each of Ascend C's ways is some signals on a channel, and a signal carries what its
// block had finished.
#pragma once

#include "core.h"

namespace opgen::host {

struct Channel {
    enum Kind { kArrived, kPassed, kRaised, kLowered, kTurn, kGroup, kFlag, kServing, kRequest, kAnswer, kReady };
    Kind kind;
    uint64_t id = 0, round = 0;
};

// Sends a signal once this pipe's calls so far have finished.
void send(Channel channel, pipe_t after);
uint64_t signals_on(Channel channel);
// Puts this block's later calls after all that the channel's signals carry.
void receive(Channel channel);
// How many times this block has asked about the channel before.
uint64_t next_round(Channel channel);

// Lets the other blocks run, and faults once it is clear that none of them will do anything more.
// A loop of reads may yet end by itself, so it counts as stuck only after `patience` turns in which nothing happens.
void give_way(const char* waits_for, uint64_t patience = 1);

template <typename Condition>
void wait_until(Channel channel, const char* waits_for, Condition holds)
{
    while (!holds(signals_on(channel))) give_way(waits_for);
    receive(channel);
}

// CrossCoreSetFlag. A flag's count goes up on the cores that it is for, once all that send it have done so.
enum class Reach { kAllOfItsKind, kVectorsOfItsBlock, kOtherKindInItsBlock };
void raise_flag(Reach reach, int id, pipe_t after);
void await_flag(int id, const char* waits_for);

}  // namespace opgen::host
