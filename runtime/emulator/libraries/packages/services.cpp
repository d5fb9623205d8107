// The small services of CANN that packages use and torch_npu does not: logs, profiling and checked copies.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "acl/runtime.h"

namespace opgen_host {
namespace {

// aclrtMemcpyKind.
enum Direction { kHostToDevice = 1, kDeviceToHost = 2, kDeviceToDevice = 3 };

int copy(void* to, size_t room, const void* from, size_t bytes)
{
    if (!to || !from) return EINVAL;
    if (bytes > room) return ERANGE;
    std::memmove(to, from, bytes);
    return 0;
}

}  // namespace

// Ends a call that has reached something with no stand-in. An exception might be caught, or might not be allowed.
// The tracer knows this status and these words, since the loader uses them for a symbol that it cannot bind.
EXPORT void opgenTraceGiveUp(const char* function)
{
    std::fprintf(stderr, "\nundefined symbol: %s\n", function);
    _exit(127);
}

// A made-up offset may lead outside the device's memory. On an NPU that is an error, and does not harm the process.
EXPORT Status aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, Direction direction)
{
    if (bytes == 0) return kOk;
    const auto fits = [&](const void* start, Direction only) {
        return (direction != only && direction != kDeviceToDevice) || is_device_memory(start, bytes);
    };
    if (fits(to, kHostToDevice) && fits(from, kDeviceToHost) && copy(to, room, from, bytes) == 0) return kOk;
    return fail(kInvalidParameter, "a copy leaves the memory that it was given");
}

EXPORT int memcpy_s(void* to, size_t room, const void* from, size_t bytes) { return copy(to, room, from, bytes); }

EXPORT int memmove_s(void* to, size_t room, const void* from, size_t bytes) { return copy(to, room, from, bytes); }

EXPORT int memset_s(void* to, size_t room, int value, size_t bytes)
{
    if (!to) return EINVAL;
    std::memset(to, value, std::min(room, bytes));
    return bytes > room ? ERANGE : 0;
}

// Zero says both that a report was taken, and that a level of logging is off.
ACCEPT(AlogCheckDebugLevel)
ACCEPT(AlogRecord)
ACCEPT(CheckLogLevel)
ACCEPT(DlogRecord)
ACCEPT(MsprofSysCycleTime)
ACCEPT(AdumpPrintWorkSpace)
ACCEPT(mmGetTid)

}  // namespace opgen_host
