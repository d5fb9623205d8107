// Turns a wild pointer or a division by zero in a user's code into an error. It would otherwise end the process.
#pragma once

#include <signal.h>
#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace opgen::host {

struct Crash {
    bool is_division;
    // What a pointer tried to reach.
    uintptr_t address;
};

// While one exists, a crash on its thread resumes `resumed`.
class CrashCatcher {
public:
    explicit CrashCatcher(ucontext_t& resumed) : resumed_(resumed)
    {
        // It stays for good, since another library's handler may come to pass signals on to it.
        [[maybe_unused]] static const int installed = [] {
            struct sigaction action = {};
            action.sa_sigaction = handle, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
            return sigaction(SIGSEGV, &action, &previous(SIGSEGV)) | sigaction(SIGFPE, &action, &previous(SIGFPE));
        }();
        current = this;
    }

    CrashCatcher(const CrashCatcher&) = delete;
    ~CrashCatcher() { current = nullptr; }

    std::optional<Crash> crash() const
    {
        return signal_ ? std::optional(Crash{signal_ == SIGFPE, address_}) : std::nullopt;
    }

private:
    static void handle(int signal, siginfo_t* info, void* context)
    {
        // A signal that was sent has no code of its own, and is no kernel's fault.
        if (current && !current->signal_ && info->si_code > 0) {
            current->signal_ = signal, current->address_ = reinterpret_cast<uintptr_t>(info->si_addr);
            setcontext(&current->resumed_);
        }
        if (previous(signal).sa_flags & SA_SIGINFO) return previous(signal).sa_sigaction(signal, info, context);
        sigaction(signal, &previous(signal), nullptr);
        raise(signal);
    }

    static struct sigaction& previous(int signal)
    {
        static struct sigaction actions[2];
        return actions[signal == SIGFPE];
    }

    static inline thread_local CrashCatcher* current = nullptr;

    ucontext_t& resumed_;
    volatile int signal_ = 0;
    volatile uintptr_t address_ = 0;
};

}  // namespace opgen::host
