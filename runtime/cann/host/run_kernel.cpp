// One build of an operator's kernel, with the macros that CANN's build gives it.

#include "graph/types.h"
#include "kernel_call.h"
#include "kernel_operator.h"
#include "opgen_host_launch.h"

using ge::DT_BF16, ge::DT_BOOL, ge::DT_DOUBLE, ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64,
    ge::DT_INT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64, ge::DT_UINT8;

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
