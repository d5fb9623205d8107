// Runs the blocks of a launch side by side. Each has a stack of its own, and keeps the thread until it ends or
// waits for another. So a run can be repeated exactly, and blocks that never wait run one after another.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>

#include <exception>

#include "opgen_core.h"

namespace opgen::host {

class Blocks {
public:
    Blocks(const std::vector<Memory>& buffers, uint32_t count, void (*call)(void*), void* arguments)
        : grid_{buffers, count, yield}, call_(call), arguments_(arguments)
    {
    }

    Blocks(const Blocks&) = delete;

    // A block that was waiting when another faulted is dropped where it stands, as on a device.
    ~Blocks()
    {
        for (Worker& worker : workers_) {
            if (worker.core) worker.core->~Core();
            if (worker.memory) munmap(worker.memory, kWorkerBytes);
        }
        running = nullptr;
    }

    // Throws the first fault, after the number of its block.
    void run()
    {
        current = this;
        for (bool is_busy = true; is_busy;) {
            is_busy = false;
            for (Worker& worker : workers_) {
                if (!worker.core && next_block_ == grid_.blocks) continue;
                if (!worker.core) prepare(worker);
                worker_ = &worker, running = worker.core, is_busy = true;
                swapcontext(&scheduler_, worker.context);
                if (*fault_.message) throw fault_;
            }
        }
    }

private:
    // In this order: pages that stop an overflow, the stack, its saved registers, and the unified buffer.
    static constexpr size_t kGuardBytes = 64 << 10, kStackEnd = 8 << 20, kWorkerBytes = kStackEnd + kLocalBytes;

    // Stands for one core, which runs a block after another.
    struct Worker {
        uint8_t* memory;
        ucontext_t* context;
        Core* core;
    };

    static inline thread_local Blocks* current = nullptr;

    static void yield() { swapcontext(current->worker_->context, &current->scheduler_); }

    void prepare(Worker& worker)
    {
        void* memory = mmap(nullptr, kWorkerBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw Fault().say(": there is no memory for a block's stack");
        mprotect(memory, kGuardBytes, PROT_NONE);
        worker.memory = static_cast<uint8_t*>(memory);
        worker.context = reinterpret_cast<ucontext_t*>(worker.memory + kStackEnd) - 1;
        getcontext(worker.context);
        worker.context->uc_stack.ss_sp = worker.memory + kGuardBytes;
        worker.context->uc_stack.ss_size = kStackEnd - kGuardBytes - sizeof(ucontext_t);
        worker.context->uc_link = &scheduler_;
        makecontext(worker.context, [] { current->work(*current->worker_); }, 0);
    }

    void work(Worker& worker)
    {
        while (next_block_ < grid_.blocks && !*fault_.message) {
            Core state{grid_, next_block_++, worker.memory + kStackEnd};
            std::memset(state.local, kPoison, kLocalBytes);
            running = worker.core = &state;
            try {
                call_(arguments_);
                check_finished();
            } catch (const Fault& fault) {
                blame(state, fault.message);
            } catch (const std::exception& error) {
                blame(state, error.what());
            } catch (...) {
                blame(state, "it threw an exception");
            }
            worker.core = nullptr;
            ++grid_.progress;
        }
    }

    void blame(const Core& state, const char* what)
    {
        fault_.say(", block {} of {}: {}", {state.block, grid_.blocks, what});
    }

    Grid grid_;
    void (*call_)(void*);
    void* arguments_;
    uint32_t next_block_ = 0;
    Worker workers_[kMostCores] = {};
    Worker* worker_ = nullptr;
    ucontext_t scheduler_;
    Fault fault_;
};

}  // namespace opgen::host
