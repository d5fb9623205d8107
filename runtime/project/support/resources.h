// What a kernel's work is split by: the cores that it may use, and the size of a core's buffer.

#pragma once

#include "soc.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

#pragma GCC visibility push(hidden)
namespace opgen {

// As both of CANN's functions below number them.
enum class CoreKind { kCube, kVector };

// The current stream's limit, where this CANN has limits, or else all that the device has.
inline int64_t core_count(CoreKind kind)
{
    static const auto of_stream = cann_function<int(void*, CoreKind, uint32_t*)>("aclrtGetStreamResLimit");
    static const auto of_device = cann_function<int(uint32_t, CoreKind, int64_t*)>("aclGetDeviceCapability");
    const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
    if (uint32_t limit = 0; of_stream != nullptr && of_stream(stream.stream(false), kind, &limit) == 0 && limit > 0) {
        return limit;
    }
    int64_t count = 0;
    TORCH_CHECK(
        of_device != nullptr && of_device(stream.device_index(), kind, &count) == 0,
        "CANN does not say how many cores this chip has");
    return count;
}

inline int64_t cube_core_count() { return core_count(CoreKind::kCube); }

inline int64_t vector_core_count() { return core_count(family().is_coupled ? CoreKind::kCube : CoreKind::kVector); }

// In bytes, of one vector core's unified buffer.
inline int64_t ub_size() { return family().ub_bytes; }

}  // namespace opgen
#pragma GCC visibility pop

// Adapters use this namespace, so an expression that opgen passes on as it is finds them too.
namespace op_plugin::utils {
using opgen::cube_core_count, opgen::ub_size, opgen::vector_core_count;
}
