// The way in for Ascend C kernels that were built for the host. They look these up with dlsym and may use
// another C++ ABI, so only C types cross.
#include <memory>

#include "acl/runtime.h"

namespace opgen_host {

// Takes over `task`, and calls `release` on it once no graph can run it again.
EXPORT Status opgenHostSubmit(Stream* stream, void* task, Status (*run)(void*), void (*release)(void*))
{
    return submit(stream, [run, owned = std::shared_ptr<void>(task, release)] { return run(owned.get()); });
}

EXPORT Status opgenHostFail(const char* message) { return fail(kKernelFailed, message); }

EXPORT bool opgenHostIsDeviceMemory(const void* start, size_t bytes) { return is_device_memory(start, bytes); }

}  // namespace opgen_host
