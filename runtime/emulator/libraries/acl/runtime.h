// What the parts of the stand-in share. CANN's own headers are not included: their contents change with
// the torch-npu wheel, while the C interface, which is all that torch_npu sees, does not.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))
#define SHARED __attribute__((visibility("default")))

// Defines a function that succeeds, and ignores its arguments.
#define ACCEPT(name) \
    EXPORT Status name() { return kOk; }

#include "../../../project/support/acl_dtypes.h"

namespace opgen_host {

// CANN's status codes. torch_npu acts on some of them, and explains the others.
enum Status : int {
    kOk = 0,
    kInvalidParameter = 100000,
    kOpNotFound = 100024,
    kInvalidDevice = 107001,
    kNoContext = 107002,
    kStreamCaptured = 107027,
    kNullArgument = 161001,
    kInvalidArgument = 161002,
    kUnsupported = 200006,
    kOutOfMemory = 207001,
    kKernelFailed = 561000,
};

constexpr int kDeviceCount = 2;

struct Stream;
using Task = std::function<Status()>;

// Keeps `message` for aclGetRecentErrMsg, and returns `status`.
SHARED Status fail(Status status, const std::string& message);

// The failure of a CANN function that has no stand-in.
Status unsupported(const char* function);

// Runs `task` now, or at every replay if `stream` is being captured. So a task owns all that it reads.
SHARED Status submit(Stream* stream, Task task);

// The bytes that one device has.
size_t capacity();

// Whether one device allocation holds all of these bytes.
SHARED bool is_device_memory(const void* start, size_t bytes);

// Fails if torch_npu's task queue has stopped for the calling thread's device.
Status check_queue();

// The calling thread's device, or -1.
int current_device();
// The same, but a thread that has none first takes the default device, if there is one.
int device_to_use();

// Gives a caller of the C interface a copy of `shape`, which it frees with delete[].
inline Status hand_over(const std::vector<int64_t>& shape, int64_t** sizes, uint64_t* rank)
{
    *rank = shape.size();
    *sizes = new int64_t[*rank];
    std::copy(shape.begin(), shape.end(), *sizes);
    return kOk;
}

}  // namespace opgen_host
