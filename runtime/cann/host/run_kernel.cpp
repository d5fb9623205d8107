// One build of an operator's kernel, with the macros that CANN's build gives it.

#include "kernel_call.h"
#include "kernel_operator.h"
#include "opgen_host_launch.h"
#include "opgen_operand_types.h"

namespace opgen::host {

template <class... Addresses, size_t... kAt>
void call_with(void (*kernel)(Addresses...), const std::vector<void*>& addresses, std::index_sequence<kAt...>)
{
    kernel(static_cast<Addresses>(addresses.at(kAt))...);
}

template <class... Addresses>
void call_with(void (*kernel)(Addresses...), const std::vector<void*>& addresses)
{
    call_with(kernel, addresses, std::index_sequence_for<Addresses...>());
}

}  // namespace opgen::host

#include OPGEN_KERNEL_SOURCE

#define OPGEN_QUOTE(text) #text
#define OPGEN_NAME(kernel) OPGEN_QUOTE(kernel)

extern "C" __attribute__((visibility("default"))) int opgen_run_kernel(
    const std::shared_ptr<opgen::host::KernelCall>& call, void* stream)
{
    return opgen::host::launch(OPGEN_NAME(OPGEN_KERNEL), call->blocks, stream, call->memory, [call] {
        opgen::host::Core& core = opgen::host::core();
        core.tiling_key = call->tiling_key;
        core.tiling = call->tiling.data();
        core.tiling_bytes = call->tiling.size();
        std::vector<void*> addresses = call->addresses;
        addresses.push_back(call->tiling.data());
        opgen::host::call_with(OPGEN_KERNEL, addresses);
    });
}
