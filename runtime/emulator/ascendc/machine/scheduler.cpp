#include "scheduler.h"

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <utility>

#include "crashes.h"
#include "pages.h"

namespace opgen::host {
namespace {

constexpr size_t kStackBytes = 8 << 20;
constexpr uint64_t kWorkOfAStart = 256;

// Stands for a core, which runs a block after another.
struct Worker {
    explicit Worker(const Launch& launch)
    {
        for (int which = 0; which < kMemories; ++which) {
            const bool is_needed = Hardware(which) == Hardware::UB || launch.has_cube_side;
            const uint32_t bytes = is_needed ? capacity(launch.chip, Hardware(which)) : 0;
            fresh.memories[which] = {kMemoryNames[which], bytes ? pages.emplace_back(bytes).data() : nullptr, bytes};
        }
    }

    // What each block starts from.
    Core fresh = {};
    GuardedPages stack{kStackBytes};
    std::list<GuardedPages> pages;
    ucontext_t context;
    std::optional<Block> block;
};

class Scheduler {
public:
    explicit Scheduler(Grid& grid) : grid_(grid) { current = this; }
    Scheduler(const Scheduler&) = delete;
    ~Scheduler() { current = nullptr; }

    void run()
    {
        CrashCatcher catcher(context_);
        while (!workers_.empty() || can_start()) {
            for (auto worker = workers_.begin(); worker != workers_.end() || hire(worker);) {
                worker_ = &*worker;
                swapcontext(&context_, &worker->context);
                if (is_abandoned_) return;
                // The blocks are dropped where they stand, as on a device.
                if (const auto crash = catcher.crash()) return blame_crash(*worker->block, *crash);
                worker = worker->block ? std::next(worker) : workers_.erase(worker);
            }
        }
        if (!grid_.has_stopped_block) check_flags_taken(grid_);
    }

    void yield() { swapcontext(&worker_->context, &context_); }
    [[noreturn]] void abandon()
    {
        is_abandoned_ = true;
        setcontext(&context_);
        std::abort();
    }

    Block& block() const { return *worker_->block; }

    static inline thread_local Scheduler* current = nullptr;

private:
    bool hire(std::list<Worker>::iterator& worker)
    {
        if (!can_start()) return false;
        worker = workers_.emplace(workers_.end(), grid_.launch);
        getcontext(&worker->context);
        worker->context.uc_stack.ss_sp = worker->stack.data();
        worker->context.uc_stack.ss_size = kStackBytes;
        worker->context.uc_link = &context_;
        makecontext(&worker->context, [] { current->work(*current->worker_); }, 0);
        return true;
    }

    // The cores of a block start together, the cube core first, when the chip has as many to spare.
    bool can_start() const
    {
        if (next_block_ == grid_.launch.blocks || grid_.reports.has_refused() || grid_.evidence.has_hung) return false;
        return next_core_ || unfinished_.size() < most_blocks(grid_.launch.chip, grid_.team);
    }

    Block& start(Worker& worker)
    {
        const Team team = grid_.team;
        Core& core = worker.fresh;
        core.kind = next_core_ < team.cubes ? CoreKind::kCube : CoreKind::kVector;
        core.part = next_core_ < team.cubes ? 0 : next_core_ - team.cubes;
        core.block = grid_.variation.schedule.is_reversed ? grid_.launch.blocks - 1 - next_block_ : next_block_;
        core.blocks = grid_.launch.blocks, core.team = team;
        unfinished_.try_emplace(core.block, team.cubes + team.vectors);
        if (++next_core_ == team.cubes + team.vectors) next_core_ = 0, ++next_block_;
        for (int which = 0; which < kMemories; ++which) {
            if (core.has(Hardware(which))) std::fill_n(core.memories[which].data, core.memories[which].bytes, kPoison);
        }
        grid_.evidence.work += kWorkOfAStart;
        Block& block = worker.block.emplace(core, grid_);
        block.issued.done[PIPE_S] = ++grid_.calls;
        return block;
    }

    void work(Worker& worker)
    {
        while (can_start()) {
            Block& block = start(worker);
            ++grid_.live_cores;
            if (!runs_to_its_end(block)) grid_.has_stopped_block = true;
            --grid_.live_cores;
            for (const auto& checker : grid_.checkers) checker->block_ended(block);
            if (--unfinished_[block.block] == 0) unfinished_.erase(block.block);
            if (block.team.cubes != grid_.team.cubes) next_block_ = 0;
            ++grid_.progress;
        }
        worker.block.reset();
    }

    bool runs_to_its_end(Block& block)
    {
        const Invocation& invocation = grid_.launch.invocation;
        try {
            invocation.run(invocation.closure);
            block.end_statements(), grid_.bare_stores.look_everywhere(block);
            check_balance();
            return true;
        } catch (const Stop&) {
        } catch (const std::exception& error) {
            grid_.reports.add({nullptr, block.id, {"it"}}, "threw an exception: {}", {error.what()});
        } catch (...) {
            grid_.reports.add({nullptr, block.id, {"it"}}, "threw an exception");
        }
        return false;
    }

    void blame_crash(const Block& block, const Crash& crash)
    {
        grid_.has_stopped_block = true;
        std::string what = "reaches memory that it was not given";
        for (const LocalMemory& memory : block.memories) {
            const int64_t offset = crash.address - reinterpret_cast<uintptr_t>(memory.data);
            if (memory.data && -int64_t(GuardedPages::kGuardBytes) <= offset &&
                offset < memory.bytes + int64_t(GuardedPages::kGuardBytes))
                what = filled("reaches byte {} of {}, which has {}", {offset, memory.name, memory.bytes});
        }
        if (crash.is_division) what = "is by zero, or overflows";
        grid_.reports.add(
            {nullptr, block.id, {crash.is_division ? "an integer division" : "a bare pointer"}, block.call},
            *block.call.name ? "{}, after {}" : "{}", {what.c_str(), block.call});
    }

    Grid& grid_;
    uint32_t next_block_ = 0, next_core_ = 0;
    // For each block under way, how many of its cores have not ended.
    std::map<uint32_t, uint32_t> unfinished_;
    std::list<Worker> workers_;
    Worker* worker_ = nullptr;
    ucontext_t context_;
    bool is_abandoned_ = false;
};

// Lets the other blocks go as far as they can. One that counts its tries in global memory is never idle.
// A later hold outlasts an earlier one.
void hold_up(Block& block, const Call& next, uint32_t rank)
{
    constexpr uint32_t kIdleTurns = 6, kSpareTurns = 128;
    Grid& grid = block.grid;
    grid.reports.circumstance += filled(
        ", {} {} is slow to reach {}",
        {grid.reports.circumstance.empty() ? "when" : "and", name_of_core(block.id).c_str(), next});
    const uint32_t most_turns = kSpareTurns + std::min(block.blocks, most_blocks(grid.launch.chip));
    for (uint32_t turns = 0, idle = 0; idle < rank * kIdleTurns && turns < rank * most_turns; ++turns) {
        const uint64_t progress = grid.progress;
        yield(/*may_have_stored=*/turns == 0);
        idle = progress == grid.progress ? idle + 1 : 0;
    }
}

}  // namespace

void run_blocks(Grid& grid) { Scheduler(grid).run(); }

void yield(bool may_have_stored)
{
    Block& block = running_block();
    block.end_statements();
    if (may_have_stored) block.grid.bare_stores.look_everywhere(block);
    Scheduler::current->yield();
    block.issued.done[PIPE_S] = ++block.grid.calls;
}

bool is_in_rerun() { return Scheduler::current && running_block().grid.variation.is_rerun; }

void abandon_blocks() { Scheduler::current->abandon(); }

Block& running_block()
{
    if (Scheduler::current) return Scheduler::current->block();
    std::fputs("an Ascend C call was made outside opgen::host::launch\n", stderr);
    std::abort();
}

bool takes_other_cores(Team team)
{
    Grid& grid = running_block().grid;
    if (!team.cubes || grid.team.cubes) return false;
    grid.team = team;
    return true;
}

Core& core() { return running_block(); }

Core& enter(const char* call, Site site, pipe_t pipe)
{
    Block& block = running_block();
    block.end_statements();
    block.pass_bare_poll({call, site});
    // Such a poll hears all that has been vouched for, so it has to end before this block vouches for more.
    if (std::exchange(block.has_set_bare_flag, false)) yield();
    block.step = ++block.grid.steps;
    const std::vector<uint64_t>& holds = block.grid.variation.schedule.holds;
    for (size_t at = 0; at < holds.size(); ++at) {
        if (holds[at] == block.step) hold_up(block, {call, site, pipe}, at + 1);
    }
    block.is_hearing_flag = false;
    block.call = {call, site, pipe}, block.operand_count = 0, block.is_skipping = !block.has(pipe);

    if (pipe != PIPE_S) block.issued.done[pipe] = ++block.grid.calls;
    if (block.calls_left && (*block.calls_left)-- == 0) throw Stop();
    return block;
}

}  // namespace opgen::host
