// Stands in for `kernel<<<blocks, nullptr, stream>>>(...)`. Under `opgen host` a launch goes to the runtime's
// stream, so that a graph can capture it and a fault reaches Python. Elsewhere it runs at once.
#pragma once

#include <dlfcn.h>

#include <exception>
#include <functional>

#include "opgen_core.h"

namespace opgen::host {

// The C entry points of the host runtime, in its acl/kernels.cpp.
struct Runtime {
    int (*submit)(void* stream, void* task, int (*run)(void*), void (*release)(void*)) = nullptr;
    int (*fail)(const char* message) = nullptr;
    bool (*is_device_memory)(const void* start, size_t bytes) = nullptr;
    // Whether a real CANN is loaded instead, whose memory the CPU cannot touch.
    bool is_cann = false;

    static Runtime find()
    {
        Runtime runtime;
        void* library = dlopen("libascendcl.so", RTLD_LAZY | RTLD_NOLOAD);
        if (!library) return runtime;
        runtime.submit = reinterpret_cast<decltype(submit)>(dlsym(library, "opgenHostSubmit"));
        runtime.fail = reinterpret_cast<decltype(fail)>(dlsym(library, "opgenHostFail"));
        runtime.is_device_memory =
            reinterpret_cast<decltype(is_device_memory)>(dlsym(library, "opgenHostIsDeviceMemory"));
        runtime.is_cann = !runtime.submit;
        dlclose(library);
        return runtime;
    }

    int report(const std::string& message) const
    {
        if (fail) return fail(message.c_str());
        std::fprintf(stderr, "%s\n", message.c_str());
        return 1;
    }
};

// One launch. It owns all that it needs, because a graph runs it again long after.
class Launch {
public:
    Launch(const char* kernel, uint32_t blocks, std::vector<Memory> buffers, std::function<void()> call)
        : kernel_(kernel), blocks_(blocks), buffers_(std::move(buffers)), call_(std::move(call))
    {
        for (const Memory& buffer : buffers_) names_.emplace_back(buffer.name);
        for (size_t i = 0; i < names_.size(); ++i) buffers_[i].name = names_[i].c_str();
    }

    Launch(const Launch&) = delete;

    int run(const Runtime& runtime) const noexcept
    {
        std::string place = "kernel " + kernel_;
        try {
            check_arguments(runtime);
            std::vector<std::string> before;
            for (const Memory& buffer : buffers_) before.push_back(protected_bytes(buffer));
            for (uint32_t block = 0; block < blocks_; ++block) {
                place = "kernel " + kernel_ + ", block " + std::to_string(block) + " of " + std::to_string(blocks_);
                run_block(block);
            }
            // This catches what went through a bare pointer or a reference, which no tensor saw.
            place = "kernel " + kernel_;
            for (size_t i = 0; i < buffers_.size(); ++i) {
                if (before[i] != protected_bytes(buffers_[i]))
                    throw Fault{"it writes to `" + names_[i] + "`, which the op only reads"};
            }
            return 0;
        } catch (const Fault& fault) {
            return runtime.report(place + ": " + fault.message);
        } catch (const std::exception& error) {
            return runtime.report(place + ": " + error.what());
        } catch (...) {
            return runtime.report(place + ": it threw an exception");
        }
    }

private:
    void check_arguments(const Runtime& runtime) const
    {
        constexpr uint32_t kMaxBlocks = 65535;
        if (runtime.is_cann) throw Fault{"it was built for the host, so it runs only under `opgen host`"};
        if (blocks_ == 0 || blocks_ > kMaxBlocks)
            throw Fault{"it is launched on " + std::to_string(blocks_) + " blocks; a device takes 1 to 65535"};
        for (const Memory& buffer : buffers_) {
            if (runtime.is_device_memory && buffer.data && buffer.bytes &&
                !runtime.is_device_memory(buffer.data, buffer.bytes)) {
                throw Fault{std::string("`") + buffer.name + "` is not in device memory"};
            }
        }
    }

    // A copy of a buffer that must not change; empty if it, or another name for its memory, is written.
    std::string protected_bytes(const Memory& buffer) const
    {
        if (!buffer.data) return {};
        const auto start = reinterpret_cast<uintptr_t>(buffer.data);
        for (const Memory& other : buffers_) {
            const auto other_start = reinterpret_cast<uintptr_t>(other.data);
            if (other.is_written && other_start < start + buffer.bytes && start < other_start + other.bytes) return {};
        }
        return {static_cast<const char*>(buffer.data), buffer.bytes};
    }

    void run_block(uint32_t block) const
    {
        Core state(buffers_, block, blocks_);
        struct Running {
            ~Running() { running = nullptr; }
        } until_the_end;
        running = &state;
        call_();
        check_finished();
    }

    std::string kernel_;
    uint32_t blocks_;
    std::vector<Memory> buffers_;
    std::vector<std::string> names_;
    std::function<void()> call_;
};

// Runs `call`, which calls the kernel once, for each block. Returns 0, or a status after reporting why not.
inline int launch(
    const char* kernel, uint32_t blocks, void* stream, std::vector<Memory> buffers, std::function<void()> call) noexcept
{
    const Runtime runtime = Runtime::find();
    if (!runtime.submit) return Launch(kernel, blocks, std::move(buffers), std::move(call)).run(runtime);
    return runtime.submit(
        stream, new Launch(kernel, blocks, std::move(buffers), std::move(call)),
        [](void* task) { return static_cast<Launch*>(task)->run(Runtime::find()); },
        [](void* task) { delete static_cast<Launch*>(task); });
}

}  // namespace opgen::host
