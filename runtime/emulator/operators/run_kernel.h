// What CANN's build puts around an operator's kernel.

#pragma once

#include "kernel_call.h"
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opgen_host_launch.h"
#include "opgen_operand_types.h"

// Real operators keep launchers that no longer match their kernels, so a launch goes together with its arguments.
#define OPGEN_LAUNCH(...) OPGEN_NO_ARGUMENTS
#define OPGEN_NO_ARGUMENTS(...)

namespace opgen::host {

template <class... Addresses, size_t... kAt>
void call_with(void (*kernel)(Addresses...), const std::vector<void*>& addresses, std::index_sequence<kAt...>)
{
    kernel(static_cast<Addresses>(addresses.at(kAt))...);
}

template <class... Addresses>
int run_kernel(const char* name, void (*kernel)(Addresses...), const std::shared_ptr<KernelCall>& call, void* stream)
{
    const auto run = [kernel, call] {
        core().environment.tiling_key = call->tiling_key;
        core().environment.tiling = call->tiling.data();
        core().environment.tiling_bytes = call->tiling.size();
        std::vector<void*> addresses = call->addresses;
        // The kernel's own part of the workspace comes after the system's.
        AscendC::SetSysWorkspaceForce(static_cast<uint8_t*>(addresses.back()));
        addresses.back() = AscendC::GetUserWorkspace(nullptr);
        addresses.push_back(call->tiling.data());
        call_with(on_this_core(kernel), addresses, std::index_sequence_for<Addresses...>());
    };
    return launch(name, call->blocks, stream, call->memory, run, OPGEN_ACCEPTED, call->is_deterministic);
}

}  // namespace opgen::host

#define OPGEN_KERNEL_ENTRY                                                  \
    extern "C" __attribute__((visibility("default"))) int opgen_run_kernel( \
        const std::shared_ptr<opgen::host::KernelCall>& call, void* stream)
