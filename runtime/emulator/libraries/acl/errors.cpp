// Error messages, and what follows an error in torch_npu's task queue.
//
// torch_npu raises such an error once. From then on it drops every op for that device without a word, so
// their results are memory that nothing wrote. The runtime therefore refuses to hand any more of them over.
#include <dlfcn.h>
#include <sys/prctl.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "acl/runtime.h"

namespace opgen_host {
namespace {

thread_local std::string recent_error;
thread_local Status recent_status = kOk;

auto& error_mutex = *new std::mutex;
// For each device, why its queue stopped; empty while it runs.
auto* const stopped_by = new std::string[kDeviceCount];

bool is_queue_thread()
{
    char name[16] = {};
    return prctl(PR_GET_NAME, name) == 0 && std::strcmp(name, "acl_thread") == 0;
}

void note_stop(const std::string& message)
{
    if (const int device = current_device(); device >= 0 && is_queue_thread()) {
        std::lock_guard lock(error_mutex);
        if (stopped_by[device].empty()) stopped_by[device] = message.empty() ? "raised earlier" : message;
    }
}

}  // namespace

Status fail(Status status, const std::string& message)
{
    // torch_npu empties its queue before it asks for the message, and a reader may get through in between.
    if (status == kOpNotFound || status == kKernelFailed) note_stop(message);
    recent_error = message;
    return recent_status = status;
}

Status unsupported(const char* function)
{
    // A package that is being traced may ignore the status, and then crash for want of an answer.
    if (void* const give_up = dlsym(RTLD_DEFAULT, "opgenTraceGiveUp")) {
        reinterpret_cast<void (*)(const char*)>(give_up)(function);
    }
    return fail(kUnsupported, std::string(function) + " is not supported");
}

Status check_queue()
{
    const int device = current_device();
    if (device < 0) return kOk;
    std::unique_lock lock(error_mutex);
    const std::string cause = stopped_by[device];
    lock.unlock();
    if (cause.empty()) return kOk;
    return fail(
        kKernelFailed,
        "torch_npu has dropped every op on this device since an earlier error in its "
        "task queue. With TASK_QUEUE_ENABLE=0 a process can go on after an error. "
        "The error was: " +
            cause);
}

// Reading the message clears it.
EXPORT const char* aclGetRecentErrMsg()
{
    const std::string message = std::exchange(recent_error, {});
    const Status status = std::exchange(recent_status, kOk);
    // The queue's thread asks whenever a task has failed, even in an extension's own code. Only a failed
    // allocation is tried again.
    if (status != kOutOfMemory) note_stop(message);
    thread_local std::string handed_out;
    handed_out = "opgen host runtime: " + message;
    return message.empty() ? nullptr : handed_out.c_str();
}

}  // namespace opgen_host
