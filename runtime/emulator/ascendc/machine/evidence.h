// What one run of a launch leaves open, for inquiry.cpp to settle with further runs.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <variant>

#include "../checkers/checker.h"
#include "ranges.h"
#include "reports.h"

namespace opgen::host {

using CallKey = std::tuple<const char*, const char*, int>;
inline CallKey key_of(const Call& call) { return {call.name, call.site.file, call.site.line}; }
// A call, and the origin of the tensor that it reads. One helper or macro may read both flags and data.
using ReadKey = std::pair<CallKey, uintptr_t>;

// What calls cannot see of a kernel's own statements, and runs have shown.
struct Lore {
    // The calls in loops that wait for a flag which a bare pointer reads or sets, and the calls that follow such a
    // loop. The loop itself may make none, if it finds its flag at once.
    std::set<CallKey> bare_polls, after_bare_polls;
    // The places in the code that store through the reference which `tensor(i)` gives.
    std::set<const void*> stores;
    // The pieces of the launch's snapshot that get stores which no call sees.
    std::set<size_t> bare_pieces;

    size_t size() const { return bare_polls.size() + after_bare_polls.size() + stores.size() + bare_pieces.size(); }
    void take(Lore& more)
    {
        bare_polls.merge(more.bare_polls), after_bare_polls.merge(more.after_bare_polls);
        stores.merge(more.stores), bare_pieces.merge(more.bare_pieces);
    }
};

// Two runs with the same schedule are the same. So are two up to the first hold that only one has.
struct Schedule {
    // Whether the last block starts first.
    bool is_reversed = false;
    // At each of these steps, the block waits until the others can go no further.
    std::vector<uint64_t> holds = {};
    // Atomic sums of floats round differently in each order, and would hide whether anything else differs.
    bool drops_float_sums = false;
};

// How a run differs from a launch's first.
struct Variation {
    bool is_rerun = false;
    Schedule schedule;
    // The step whose reference is tried for a store, which ends the run.
    uint64_t probe = 0;
    Lore lore;
    // After so many turns in which nothing happens, a wait is taken to be endless.
    uint64_t patience;
};

// Whether a read that found another core's write would have waited for it.
struct Question {
    Touch read;
    uintptr_t address;
    bool is_read_cached;
};

// A fault, unless the kernel turns out to be waiting for a flag.
struct Doubt {
    Finding finding;
    std::string message;
    // Holding up this step puts the two accesses the other way round, if anything does. Zero within one core.
    uint64_t earlier_step = 0;
    // There is no fault if this read is a poll.
    ReadKey read = {};
    std::optional<Question> question = {};
    // A glance reads a flag or a count without waiting for it.
    enum Reading { kData, kMaybeGlance, kGlance } reading = kData;
    // For atomics of two kinds: the word, whose last value may not depend on their order.
    uintptr_t mixed_word = 0;
};

struct Evidence {
    std::vector<Doubt> doubts;
    // The bytes that two cores have used, once any has heard a flag.
    Ranges<std::monostate> shared;
    // By place in the code, the first step at which a reference into global memory left its element as it was.
    std::map<const void*, uint64_t> idle_references;
    Lore lore;
    bool has_heard_flag = false, has_hung = false, has_float_sums = false;
    // The reads that only spare a scalar atomic its work, or give it a value to compare.
    std::set<CallKey> hints;
    // The most turns for which any block waited.
    uint64_t most_waits = 0;
    // A measure of the run's cost, in which a small access counts one.
    uint64_t work = 0;
};

}  // namespace opgen::host
