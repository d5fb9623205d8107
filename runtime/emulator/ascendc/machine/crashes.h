// Turns a kernel's wild pointer into a fault of its launch. It would otherwise end the process.
#pragma once

#include <signal.h>
#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace opgen::host {

// While one exists, a crash on its thread resumes `resumed`.
class CrashCatcher {
public:
    explicit CrashCatcher(ucontext_t& resumed) : resumed_(resumed)
    {
        // It stays for good, since another library's handler may come to pass signals on to it.
        [[maybe_unused]] static const int installed = [] {
            struct sigaction action = {};
            action.sa_sigaction = handle, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
            return sigaction(SIGSEGV, &action, &previous);
        }();
        current = this;
    }

    CrashCatcher(const CrashCatcher&) = delete;
    ~CrashCatcher() { current = nullptr; }

    // What the crash tried to reach, if there was one.
    std::optional<uintptr_t> address() const
    {
        return has_crashed_ ? std::optional(uintptr_t(address_)) : std::nullopt;
    }

private:
    static void handle(int signal, siginfo_t* info, void* context)
    {
        // A signal that was sent has no code of its own, and is no pointer's fault.
        if (current && !current->has_crashed_ && info->si_code > 0) {
            current->has_crashed_ = true, current->address_ = reinterpret_cast<uintptr_t>(info->si_addr);
            setcontext(&current->resumed_);
        }
        if (previous.sa_flags & SA_SIGINFO) return previous.sa_sigaction(signal, info, context);
        sigaction(signal, &previous, nullptr);
        raise(signal);
    }

    static inline thread_local CrashCatcher* current = nullptr;
    static inline struct sigaction previous;

    ucontext_t& resumed_;
    volatile bool has_crashed_ = false;
    volatile uintptr_t address_ = 0;
};

}  // namespace opgen::host
