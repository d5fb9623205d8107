#include "launch.h"

#include <cstring>
#include <deque>

#include "../checkers/inquiry.h"
#include "reports.h"
#include "runtime.h"

namespace opgen::host {
namespace {

// A recycled block may hold just what the kernel forgets to write. One that is all zeros is left, because generated
// tests zero free memory to find the results that follow it.
void poison_workspace(const Launch& launch)
{
    for (const Memory& buffer : launch.buffers) {
        if (!buffer.is_workspace || !buffer.data || !buffer.bytes) continue;
        auto* const data = static_cast<uint8_t*>(buffer.data);
        if (*data || std::memcmp(data, data + 1, buffer.bytes - 1)) std::memset(data, kPoison, buffer.bytes);
    }
}

// A launch that owns all that it needs, because a graph runs it again long after.
class Task {
public:
    explicit Task(const Launch& launch) : launch_(launch)
    {
        launch_.kernel = kept(launch.kernel), launch_.accepted = kept(launch.accepted);
        // An input that may be written is then watched for races like any output.
        const bool may_write_all = launch_.accepts(kInputWrite);
        for (Memory& buffer : launch_.buffers) buffer.name = kept(buffer.name), buffer.is_written |= may_write_all;
    }

    Task(const Task&) = delete;
    ~Task() { launch_.invocation.release(launch_.invocation.closure); }

    int run() const noexcept
    {
        const Runtime runtime = Runtime::find();
        Reports reports(launch_);
        check_arguments(runtime, reports);
        std::string errors = reports.publish();
        try {
            if (errors.empty()) poison_workspace(launch_), errors = inquire(with_tables(), runtime);
        } catch (const std::exception& error) {
            reports.add_for_launch(nullptr, "{}", {error.what()});
            errors = reports.publish();
        }
        return errors.empty() ? 0 : runtime.report(errors.c_str());
    }

private:
    const char* kept(const char* text) { return texts_.emplace_back(text).c_str(); }

    Launch with_tables() const
    {
        Launch launch = launch_;
        for (const Memory& more : memory_in_tables(launch_)) launch.buffers.push_back(more);
        return launch;
    }

    void check_arguments(const Runtime& runtime, Reports& reports) const
    {
        constexpr uint32_t kMaxBlocks = 65535;
        if (runtime.is_cann)
            reports.add_for_launch(nullptr, "it was built for the host, so it runs only under `opgen host`");
        if (launch_.blocks == 0 || launch_.blocks > kMaxBlocks)
            reports.add_for_launch(nullptr, "it is launched on {} blocks; a device takes 1 to 65535", {launch_.blocks});
        for (const Memory& buffer : launch_.buffers) {
            if (runtime.is_device_memory && buffer.data && buffer.bytes && !buffer.is_canns_own &&
                !runtime.is_device_memory(buffer.data, buffer.bytes)) {
                reports.add_for_launch(nullptr, "`{}` is not in device memory", {buffer.name});
            }
        }
    }

    Launch launch_;
    std::deque<std::string> texts_;
};

}  // namespace

bool Launch::accepts(const FaultKind& kind) const
{
    return filled(" {} ", {accepted}).find(filled(" {} ", {kind.name})) != std::string::npos;
}

bool is_caller_deterministic()
{
    const auto ask = Runtime::find().is_deterministic;
    return ask && ask();
}

int submit(const Launch& launch, void* stream) noexcept
{
    Task* const task = new Task(launch);
    const auto run = [](void* task) { return static_cast<Task*>(task)->run(); };
    const auto release = [](void* task) { delete static_cast<Task*>(task); };
    if (const auto submit = Runtime::find().submit) return submit(stream, task, run, release);
    const int status = run(task);
    release(task);
    return status;
}

}  // namespace opgen::host
