#include "scheduler.h"

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>

#include "crashes.h"
#include "pages.h"

namespace opgen::host {
namespace {

constexpr size_t kStackBytes = 8 << 20;

// A coupled chip's cores have the memories of both kinds.
LocalMemory memory_of(const Chip& chip, CoreKind kind, Hardware which)
{
    constexpr uint32_t kOperandBytes = 64 << 10;
    const uint32_t vector = kind == CoreKind::kVector || chip.is_coupled,
                   cube = kind == CoreKind::kCube || chip.is_coupled;
    const LocalMemory memories[kMemories] = {
        {"global memory", nullptr, 0},          {"the unified buffer", nullptr, vector * chip.ub_bytes},
        {"L1", nullptr, cube * chip.l1_bytes},  {"L0A", nullptr, cube * kOperandBytes},
        {"L0B", nullptr, cube * kOperandBytes}, {"L0C", nullptr, cube * chip.l0c_bytes}};
    return memories[int(which)];
}

// Stands for one core, which runs a block after another.
struct Worker {
    Worker(const Chip& chip, CoreKind kind) : fresh{kind, 0, 0, {}}
    {
        for (int which = 0; which < kMemories; ++which) {
            LocalMemory& memory = fresh.memories[which] = memory_of(chip, kind, Hardware(which));
            if (memory.bytes) memory.data = pages.emplace_back(memory.bytes).data();
        }
    }

    // What each block starts from.
    Core fresh;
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
        while (!workers_.empty() || next_block_ < grid_.launch.blocks) {
            for (auto worker = workers_.begin(); worker != workers_.end() || hire(worker);) {
                worker_ = &*worker;
                swapcontext(&context_, &worker->context);
                // The blocks are dropped where they stand, as on a device.
                if (const auto crash = catcher.crash()) return blame_crash(*worker->block, *crash);
                worker = worker->block ? std::next(worker) : workers_.erase(worker);
            }
        }
    }

    void yield() { swapcontext(&worker_->context, &context_); }
    Block& block() const { return *worker_->block; }

    static inline thread_local Scheduler* current = nullptr;

private:
    // Adds a worker, if a block is left for it and the chip has a core to spare.
    bool hire(std::list<Worker>::iterator& worker)
    {
        if (next_block_ == grid_.launch.blocks || workers_.size() == most_cores(grid_.launch.chip)) return false;
        worker = workers_.emplace(workers_.end(), grid_.launch.chip, CoreKind::kVector);
        getcontext(&worker->context);
        worker->context.uc_stack.ss_sp = worker->stack.data();
        worker->context.uc_stack.ss_size = kStackBytes;
        worker->context.uc_link = &context_;
        makecontext(&worker->context, [] { current->work(*current->worker_); }, 0);
        return true;
    }

    void work(Worker& worker)
    {
        while (next_block_ < grid_.launch.blocks) {
            Block& block = worker.block.emplace(Block{worker.fresh, grid_});
            block.block = next_block_++, block.blocks = grid_.launch.blocks;
            block.issued.done[PIPE_S] = ++grid_.calls;
            for (const LocalMemory& memory : block.memories) std::fill_n(memory.data, memory.bytes, kPoison);
            if (!runs_to_its_end(block)) grid_.has_stopped_block = true;
            for (const auto& checker : grid_.checkers) checker->block_ended(block);
            ++grid_.progress;
        }
        worker.block.reset();
    }

    bool runs_to_its_end(const Block& block)
    {
        const Invocation& invocation = grid_.launch.invocation;
        try {
            invocation.run(invocation.closure);
            check_balance();
            return true;
        } catch (const Stop&) {
        } catch (const std::exception& error) {
            grid_.reports.add({nullptr, block.block, {"it"}}, "threw an exception: {}", {error.what()});
        } catch (...) {
            grid_.reports.add({nullptr, block.block, {"it"}}, "threw an exception");
        }
        return false;
    }

    void blame_crash(const Block& block, const Crash& crash)
    {
        std::string what = "reaches memory that it was not given";
        for (const LocalMemory& memory : block.memories) {
            const int64_t offset = crash.address - reinterpret_cast<uintptr_t>(memory.data);
            if (memory.data && -int64_t(GuardedPages::kGuardBytes) <= offset &&
                offset < memory.bytes + int64_t(GuardedPages::kGuardBytes))
                what = filled("reaches byte {} of {}, which has {}", {offset, memory.name, memory.bytes});
        }
        if (crash.is_division) what = "is by zero, or overflows";
        grid_.reports.add(
            {nullptr, block.block, {crash.is_division ? "an integer division" : "a bare pointer"}, block.call},
            *block.call.name ? "{}, after {}" : "{}", {what.c_str(), block.call});
    }

    Grid& grid_;
    uint32_t next_block_ = 0;
    std::list<Worker> workers_;
    Worker* worker_ = nullptr;
    ucontext_t context_;
};

}  // namespace

void run_blocks(Grid& grid) { Scheduler(grid).run(); }

void yield() { Scheduler::current->yield(); }

Block& running_block()
{
    if (Scheduler::current) return Scheduler::current->block();
    std::fputs("an Ascend C call was made outside opgen::host::launch\n", stderr);
    std::abort();
}

Core& core() { return running_block(); }

Core& enter(const char* call, Site site, pipe_t pipe)
{
    Block& block = running_block();
    block.call = {call, site, pipe}, block.operand_count = 0;
    if (pipe != PIPE_S) block.issued.done[pipe] = ++block.grid.calls;
    if (block.calls_left && (*block.calls_left)-- == 0) throw Stop();
    return block;
}

}  // namespace opgen::host
