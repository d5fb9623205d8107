// A block that finds a flag already set reads it once, just as a block does that races for data. To tell them apart,
// a launch runs again with that write withheld: only the first block then keeps reading.
#pragma once

#include "reruns.h"

namespace opgen::host {

struct Answer {
    // `kGlances` is for bytes that some block waits for, though not with this read.
    enum Verdict { kGoesOn, kGlances, kPolls, kPollsItsCache } verdict = kGoesOn;
    // All that the reader reads while it waits.
    std::set<ReadKey> loop = {};
};

// `schedule` and `work` are those of the run that raised the question.
Answer ask(Reruns& reruns, const Question& question, const Schedule& schedule, uint64_t work);

}  // namespace opgen::host
