// What the machine keeps about a block's core and its launch, beyond what calls see.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "bare_stores.h"
#include "evidence.h"
#include "order.h"
#include "signals.h"

namespace opgen::host {

// Unwinds a block that cannot go on. Its fault has been reported.
struct Stop {};

inline void join(Clock& clock, const Clock& other)
{
    for (int pipe = 0; pipe < kPipes; ++pipe) clock.done[pipe] = std::max(clock.done[pipe], other.done[pipe]);
}

inline bool operator==(const Clock& one, const Clock& other)
{
    return std::equal(one.done, one.done + kPipes, other.done);
}

// Which calls of other cores are known to have finished.
struct News {
    std::map<uint32_t, Clock> by_core;
    // A flag that a kernel reads through a bare pointer does not say who set it. So it stands for the calls up to
    // this number of every block, as far as that block had vouched for them by then.
    uint64_t all_until = 0;

    void add(const News& other)
    {
        for (const auto& [core, clock] : other.by_core) join(by_core[core], clock);
        all_until = std::max(all_until, other.all_until);
    }
};

using ChannelKey = std::tuple<Channel::Kind, uint64_t, uint64_t>;

// What the blocks of a launch share. They take turns on one thread, so it needs no lock.
struct Grid {
    const Launch& launch;
    const Variation& variation;
    BareStores bare_stores;
    Reports& reports;
    std::vector<std::shared_ptr<Checker>> checkers = {};
    Evidence evidence = {};

    Team team = {};
    // Both number the calls of all blocks. Scalar calls may share a number, but each has a step.
    uint64_t calls = 0, steps = 0;
    // Goes up at anything that another block could be waiting for.
    uint64_t progress = 0;
    // The cores that have started and not ended, and those that have been stuck since progress was at `stuck_at`.
    uint32_t live_cores = 0;
    std::set<uint32_t> stuck_cores = {};
    uint64_t stuck_at = 0;
    // The addresses that have been polled for long.
    std::set<uintptr_t> polled = {};
    // The lines that loops have cleaned as they wait for a bare flag.
    std::set<uintptr_t> bare_flag_lines = {};
    bool has_stopped_block = false, is_deadlocked = false;

    struct Signals {
        uint64_t count = 0;
        News news;
        uint32_t last_sender = 0;
        Call call;
    };
    std::map<ChannelKey, Signals> channels = {};
    struct Count {
        std::shared_ptr<const News> news;
        uint32_t last_sender;
        Call call;
        Reach mode;
    };
    struct Counter {
        // The counts of CrossCoreSetFlag that have come and that no wait has taken.
        std::deque<Count> counts;
        // By mode, how many were taken, and the number of the wait that took the last.
        std::map<Reach, std::pair<uint64_t, uint64_t>> taken;
    };
    // By core and id.
    std::map<std::pair<uint32_t, int>, Counter> raised = {};
    // What a core knew to have finished, as it did something that could be the setting of a flag.
    struct Vouch {
        uint64_t number;
        Clock finished;
        std::shared_ptr<const News> news;
    };
    // By core, in their order.
    std::map<uint32_t, std::vector<Vouch>> vouches = {};
    // The numbers of the copies that some block has taken for the setting of a flag.
    std::set<uint64_t> flag_copies = {};
    // What follows the system's part of the workspace, once a block has asked for it.
    Memory user_workspace = {};

    // What a core had vouched for by the call of this number, or null.
    const Vouch* vouch_of(uint32_t core, uint64_t number) const;
    // Whether this news says that a core's call has finished.
    bool tells_of(const News& news, uint32_t core, pipe_t pipe, uint64_t number) const;
};

constexpr uint32_t kLongPoll = 1024;

// Notices a block that reads the same global memory over and over.
struct Polling {
    // The span of the latest reads, and of those before.
    uint32_t reads = 0;
    std::pair<uintptr_t, uintptr_t> span = {}, last_span = {};
    // The latest addresses that it fetched afresh, and how often in a row it has come back to one.
    uintptr_t fetched[4] = {};
    uint32_t fetches = 0, tries = 0;
    // Whether it has changed global memory during the latest reads.
    bool has_written = false;
    uint64_t progress_seen = 0, idle_turns = 0, waits = 0, waiting_step = 0;

    bool has_fetched(uintptr_t address) const { return std::count(std::begin(fetched), std::end(fetched), address); }
};

// A SetFlag that no WaitFlag has matched yet.
struct Flag {
    Clock clock;
    Site site;
};

// As its last Unlock left it.
struct MutexState {
    Clock clock;
    pipe_t holder = PIPE_ALL;
};

// An element that the kernel has a reference to, and the bytes that it had.
struct Reference {
    uint8_t* element;
    std::string held;
    std::optional<GlobalView> view;
    // Where the code is that asked for it.
    const void* place;
};

// A read that is taken for that of a flag, the write that it found if that is known, and the latest call by then.
struct HeardFlag {
    Touch read, write;
    uint64_t heard_at;
};

struct CubeUnit;

// One core's run of one block.
struct Block : Core {
    Block(const Core& fresh, Grid& grid) : Core(fresh), grid(grid) {}

    Grid& grid;
    uint32_t id = core_id(block, team, kind, part);

    // The number of each pipe's latest call. Scalar calls share one until something waits for them.
    Clock issued = {};
    uint64_t step = 0;
    // Counts the waits for the scalar pipe, each of which lets the cleans before it land.
    uint64_t fences = 0;
    // For each pipe, what has finished before its next call starts.
    Clock awaited[kPipes] = {};
    News news = {};
    bool has_untold_news = true;
    // Whether the call under way is taken for the reading of a flag.
    bool is_hearing_flag = false;
    // A kernel can act on these only once its scalar pipe has waited for their copies.
    std::deque<HeardFlag> copied_flags = {};
    // Whether it has written or copied since it last cleaned its cache, and whether its last call set a bare poll's
    // flag.
    bool has_worked = false, has_set_bare_flag = false;

    // By the two pipes and the id.
    std::multimap<std::tuple<pipe_t, pipe_t, int>, Flag> flags = {};
    std::map<int, MutexState> mutexes = {};
    std::map<ChannelKey, uint64_t> rounds = {};
    Polling polling = {};
    // Poison from out of bounds may become the bound of a loop, so such a block gets only so many more calls.
    std::optional<uint32_t> calls_left = {};
    // Made at the first call that needs it.
    std::shared_ptr<CubeUnit> cube = {};
    // The last call with a unitFlag, if that left a fractal of L0C marked as full.
    std::optional<Call> held_sums = {};
    // By id, the mode in which it last set a flag for other cores.
    std::map<int, Reach> modes = {};
    // In a kernel with bare stores, the global bytes of its copies since the scalar pipe last waited.
    std::vector<std::pair<uintptr_t, uintptr_t>> copied = {};
    // What the call under way has given out.
    std::optional<Reference> reference = {};

    Touch touch(Access access) const { return {call, id, issued.done[call.pipe], access, step}; }

    // Whether something makes the call under way wait for an earlier access.
    bool waits_for(const Touch& earlier) const;
    // Whether another block is known to have seen this scalar write of its own, which has therefore landed.
    bool has_heard_back(const Touch& write) const { return grid.tells_of(news, id, PIPE_S, write.number); }
    // Takes the call under way for the reading of a flag that another block has set, with this write if that is known.
    void hear_flag(const Touch& write = {});
    // Before a call, which may be known to follow a loop that waits for a bare flag.
    void pass_bare_poll(const Call& next);
    // Puts its later calls after all that the flag speaks for.
    void heed(const HeardFlag& flag);
    // Takes it for the setting of one, which comes after these calls.
    void vouch(const Clock& finished);

    bool adds_floats() { return grid.evidence.has_float_sums = true, !grid.variation.schedule.drops_float_sums; }

    void doubt(const Doubt& doubt) const
    {
        if (!grid.launch.accepts(*doubt.finding.kind)) grid.evidence.doubts.push_back(doubt);
    }

    // Whether it has long been reading this address, with nothing happening anywhere.
    bool spins_on(uintptr_t address) const
    {
        return polling.idle_turns > 2 && polling.progress_seen == grid.progress && polling.has_fetched(address);
    }

    // Lets the checkers see an access, before it is made.
    void announce(const Span& span)
    {
        grid.evidence.work += 1 + (span.end - span.start) / 1024;
        for (const auto& checker : grid.checkers) checker->accessed(*this, span);
        if (span.buffer && changes(span.access)) grid.bare_stores.expect(grid, span);
    }

    // The kernel's own statements since the last call are over. This comes before each call, signal and pause.
    void end_statements()
    {
        if (reference) take_back_reference();
    }

private:
    void take_back_reference();
};

Block& running_block();

// Blocks also wait for each other by reading global memory, so each read comes here.
void note_read(uintptr_t address, bool may_change, bool is_cached);
void note_write(const Span& span);

// A flag that a block leaves set, as EnQue does too, misleads the next kernel on that core.
void check_balance();

}  // namespace opgen::host
