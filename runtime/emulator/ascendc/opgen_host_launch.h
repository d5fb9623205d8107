// Stands in for `kernel<<<blocks, nullptr, stream>>>(...)`.
#pragma once

#include <utility>

#include "calls/chip.h"
#include "machine/launch.h"

// A build defines it as 0 for `--cce-auto-sync=off`.
#ifndef OPGEN_AUTO_SYNC
#define OPGEN_AUTO_SYNC 1
#endif

// And this for `--cce-no-dcache-flush`.
#ifndef OPGEN_FLUSHES_CACHE
#define OPGEN_FLUSHES_CACHE 1
#endif

// The kinds of fault that an entry's `accept` names.
#ifndef OPGEN_ACCEPTED
#define OPGEN_ACCEPTED ""
#endif

namespace opgen::host {

// Only the vector side's launcher is called, so a cube core has to be given its own build of the kernel.
template <typename Kernel>
Kernel* on_this_core(Kernel* kernel)
{
    if constexpr (kHasCubeSide) {
        if (core().kind == CoreKind::kCube)
            return reinterpret_cast<Kernel*>(cube_side_of(reinterpret_cast<void*>(kernel)));
    }
    return kernel;
}

// This also takes a name that needs its arguments to choose a function, if there is only one side.
#ifdef OPGEN_CUBE_SIDE
#define OPGEN_ON_THIS_CORE(...) ::opgen::host::on_this_core(__VA_ARGS__)
#else
#define OPGEN_ON_THIS_CORE(...) __VA_ARGS__
#endif

// Runs `call`, which calls the kernel once, for each core of each block. Returns 0, or a status after reporting why
// not.
template <typename Closure>
int launch(
    const char* kernel,
    uint32_t blocks,
    void* stream,
    std::vector<Memory> buffers,
    Closure call,
    const char* accepted = OPGEN_ACCEPTED,
    bool is_deterministic = is_caller_deterministic()) noexcept
{
    const Invocation invocation{
        new Closure(std::move(call)), [](void* call) { (*static_cast<Closure*>(call))(); },
        [](void* call) { delete static_cast<Closure*>(call); }, sizeof(Closure)};
    return submit(
        {kernel,
         blocks,
         std::move(buffers),
         invocation,
         kChip,
         {OPGEN_AUTO_SYNC, OPGEN_FLUSHES_CACHE},
         accepted,
         kHasCubeSide,
         is_deterministic},
        stream);
}

}  // namespace opgen::host
