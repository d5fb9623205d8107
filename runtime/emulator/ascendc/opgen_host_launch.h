// Stands in for `kernel<<<blocks, nullptr, stream>>>(...)`. Under `opgen host` a launch goes to the runtime's
// stream, so that a graph can capture it and a fault reaches Python. Elsewhere it runs at once.
#pragma once

#include <dlfcn.h>

#include "opgen_blocks.h"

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
    Launch(const char* kernel, uint32_t blocks, std::vector<Memory>&& buffers)
        : kernel_(kernel), blocks_(blocks), buffers_(std::move(buffers)), names_(buffers_.size())
    {
        for (size_t i = 0; i < buffers_.size(); ++i) buffers_[i].name = names_[i].assign(buffers_[i].name).c_str();
    }

    Launch(const Launch&) = delete;
    virtual ~Launch() = default;

    int run() noexcept
    {
        const Runtime runtime = Runtime::find();
        try {
            check_arguments(runtime);
            std::vector<std::string> before(buffers_.size());
            for (size_t i = 0; i < buffers_.size(); ++i) {
                if (is_protected(buffers_[i]))
                    before[i].assign(static_cast<const char*>(buffers_[i].data), buffers_[i].bytes);
            }
            Blocks(buffers_, blocks_, [](void* launch) { static_cast<Launch*>(launch)->call_kernel(); }, this).run();
            // This catches what went through a bare pointer or a reference, which no tensor saw.
            for (size_t i = 0; i < buffers_.size(); ++i) {
                if (!before[i].empty() && std::memcmp(before[i].data(), buffers_[i].data, before[i].size()))
                    refuse(": it writes to `{}`, which the op only reads", buffers_[i].name);
            }
            return 0;
        } catch (const Fault& fault) {
            return runtime.report(Fault().say("kernel {}{}", {kernel_.c_str(), fault.message}).message);
        } catch (const std::exception& error) {
            return runtime.report(Fault().say("kernel {}: {}", {kernel_.c_str(), error.what()}).message);
        }
    }

private:
    virtual void call_kernel() = 0;

    [[noreturn]] OPGEN_SHARED static void refuse(const char* why, Piece piece) { throw Fault().say(why, {piece}); }

    void check_arguments(const Runtime& runtime) const
    {
        constexpr uint32_t kMaxBlocks = 65535;
        if (runtime.is_cann) refuse(": it was built for the host, so it runs only under `{}`", "opgen host");
        if (blocks_ == 0 || blocks_ > kMaxBlocks)
            refuse(": it is launched on {} blocks; a device takes 1 to 65535", blocks_);
        for (const Memory& buffer : buffers_) {
            if (runtime.is_device_memory && buffer.data && buffer.bytes &&
                !runtime.is_device_memory(buffer.data, buffer.bytes)) {
                refuse(": `{}` is not in device memory", buffer.name);
            }
        }
    }

    // Whether neither it nor another name for its memory is written.
    bool is_protected(const Memory& buffer) const
    {
        for (const Memory& other : buffers_) {
            if (other.is_written && start_of(other) < start_of(buffer) + buffer.bytes &&
                start_of(buffer) < start_of(other) + other.bytes) {
                return false;
            }
        }
        return buffer.data;
    }

    std::string kernel_;
    uint32_t blocks_;
    std::vector<Memory> buffers_;
    std::vector<std::string> names_;
};

// Runs `call`, which calls the kernel once, for each block. Returns 0, or a status after reporting why not.
template <typename Call>
int launch(const char* kernel, uint32_t blocks, void* stream, std::vector<Memory> buffers, Call call) noexcept
{
    struct Calling final : Launch {
        Calling(const char* kernel, uint32_t blocks, std::vector<Memory>&& buffers, Call& call)
            : Launch(kernel, blocks, std::move(buffers)), call(std::move(call))
        {
        }

        void call_kernel() override { call(); }
        Call call;
    };

    Launch* task = new Calling(kernel, blocks, std::move(buffers), call);
    const auto run = [](void* task) { return static_cast<Launch*>(task)->run(); };
    const auto release = [](void* task) { delete static_cast<Launch*>(task); };
    if (const auto submit = Runtime::find().submit) return submit(stream, task, run, release);
    const int status = run(task);
    release(task);
    return status;
}

}  // namespace opgen::host
