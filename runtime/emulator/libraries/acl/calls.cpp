// What a kernel's launch cannot tell from its arguments, and learns from the op that makes it.
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "acl/runtime.h"

namespace opgen_host {
namespace {

struct NotedTensor {
    std::string name;
    void* data;
    size_t bytes;
};

// A binding's op launches from any thread, and drains the task queue as it starts and ends.
struct BindingCalls {
    std::mutex mutex;
    int under_way = 0;
    bool is_deterministic = false;
    // Those that have existed at any time since the outermost call began.
    std::deque<NotedTensor> tensors;
    std::map<void*, size_t> allocated;
};

auto& binding_calls = *new BindingCalls;
thread_local bool launches_deterministically = false;

}  // namespace

// A direct launch tells CANN nothing of deterministic mode. It sets this around the call of its launcher instead.
EXPORT void opgenHostSetDeterministic(bool is_on) { launches_deterministically = is_on; }

EXPORT bool opgenHostIsDeterministic()
{
    std::lock_guard lock(binding_calls.mutex);
    return launches_deterministically || (binding_calls.under_way && binding_calls.is_deterministic);
}

EXPORT void opgenHostEnterBinding(bool is_deterministic)
{
    std::lock_guard lock(binding_calls.mutex);
    binding_calls.is_deterministic = is_deterministic;
    if (binding_calls.under_way++ > 0) return;
    for (const auto& [data, bytes] : binding_calls.allocated) binding_calls.tensors.push_back({"", data, bytes});
}

EXPORT void opgenHostLeaveBinding()
{
    std::lock_guard lock(binding_calls.mutex);
    if (--binding_calls.under_way == 0) binding_calls.tensors.clear();
}

// `name` is empty for what the allocator hands out, and `bytes` is 0 when it takes that back.
EXPORT void opgenHostNoteTensor(const char* name, void* data, size_t bytes)
{
    std::lock_guard lock(binding_calls.mutex);
    if (!bytes) return void(binding_calls.allocated.erase(data));
    if (!*name) binding_calls.allocated[data] = bytes;
    if (binding_calls.under_way) binding_calls.tensors.push_back({name, data, bytes});
}

// Gives a noted tensor's name, or null after the last.
EXPORT const char* opgenHostNotedTensor(size_t index, void** data, size_t* bytes)
{
    std::lock_guard lock(binding_calls.mutex);
    if (index >= binding_calls.tensors.size()) return nullptr;
    const NotedTensor& tensor = binding_calls.tensors[index];
    *data = tensor.data, *bytes = tensor.bytes;
    return tensor.name.c_str();
}

}  // namespace opgen_host
