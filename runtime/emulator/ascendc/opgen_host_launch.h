// Stands in for `kernel<<<blocks, nullptr, stream>>>(...)`.
#pragma once

#include <utility>

#include "calls/chip.h"
#include "machine/launch.h"

// A build defines it as 0 for `--cce-auto-sync=off`.
#ifndef OPGEN_AUTO_SYNC
#define OPGEN_AUTO_SYNC 1
#endif

namespace opgen::host {

// Runs `call`, which calls the kernel once, for each block. Returns 0, or a status after reporting why not.
template <typename Closure>
int launch(
    const char* kernel,
    uint32_t blocks,
    void* stream,
    std::vector<Memory> buffers,
    Closure call,
    const char* accepted = "") noexcept
{
    const Invocation invocation{
        new Closure(std::move(call)), [](void* call) { (*static_cast<Closure*>(call))(); },
        [](void* call) { delete static_cast<Closure*>(call); }};
    return submit({kernel, blocks, std::move(buffers), invocation, kChip, OPGEN_AUTO_SYNC, accepted}, stream);
}

}  // namespace opgen::host
