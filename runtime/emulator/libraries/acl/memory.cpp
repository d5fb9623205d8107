// Device memory is host memory that is kept track of, so that a stray pointer is an error and not a crash.
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "acl/runtime.h"

namespace opgen_host {
namespace {

// NaN in every floating-point type and -1 in the signed integers: zeros would pass for a result.
constexpr int kPoison = 0xFF;
constexpr size_t kAlignment = 512;

struct Block {
    size_t bytes;
    int device;
};

auto& memory_mutex = *new std::mutex;
auto& blocks = *new std::map<uintptr_t, Block>;
size_t used[kDeviceCount];

Status check_room(size_t bytes, size_t room)
{
    if (bytes <= room) return kOk;
    return fail(kInvalidParameter, "cannot write " + std::to_string(bytes) + " bytes into " + std::to_string(room));
}

}  // namespace

// Poisoning touches every page, so a request beyond this has to be refused before the system kills us.
size_t capacity() { return size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / kDeviceCount; }

bool is_device_memory(const void* start, size_t bytes)
{
    const auto address = reinterpret_cast<uintptr_t>(start);
    std::lock_guard lock(memory_mutex);
    auto after = blocks.upper_bound(address);
    if (after == blocks.begin()) return false;
    const auto& [base, block] = *std::prev(after);
    return bytes <= block.bytes && address - base <= block.bytes - bytes;
}

// How many bytes are left of the allocation that `start` is in, or 0.
EXPORT size_t opgenHostRoomAfter(const void* start)
{
    const auto address = reinterpret_cast<uintptr_t>(start);
    std::lock_guard lock(memory_mutex);
    const auto after = blocks.upper_bound(address);
    if (after == blocks.begin()) return 0;
    const auto& [base, block] = *std::prev(after);
    return address - base < block.bytes ? block.bytes - (address - base) : 0;
}

EXPORT Status aclrtMalloc(void** memory, size_t bytes, int)
{
    const int device = device_to_use();
    if (device < 0) return fail(kNoContext, "this thread has set no device");
    std::lock_guard lock(memory_mutex);
    if (bytes > capacity() - used[device] || posix_memalign(memory, kAlignment, bytes) != 0) {
        return fail(kOutOfMemory, "no room for " + std::to_string(bytes) + " more bytes");
    }
    std::memset(*memory, kPoison, bytes);
    blocks[reinterpret_cast<uintptr_t>(*memory)] = {bytes, device};
    used[device] += bytes;
    return kOk;
}

EXPORT Status aclrtMallocAlign32(void** memory, size_t bytes, int policy) { return aclrtMalloc(memory, bytes, policy); }

EXPORT Status aclrtFree(void* memory)
{
    std::lock_guard lock(memory_mutex);
    auto found = blocks.find(reinterpret_cast<uintptr_t>(memory));
    if (found == blocks.end()) return fail(kInvalidParameter, "aclrtFree was not given a device allocation");
    used[found->second.device] -= found->second.bytes;
    blocks.erase(found);
    std::free(memory);
    return kOk;
}

EXPORT Status aclrtGetMemInfo(int, size_t* available, size_t* total)
{
    const int device = device_to_use();
    if (device < 0) return fail(kNoContext, "this thread has set no device");
    std::lock_guard lock(memory_mutex);
    *total = capacity();
    *available = *total - used[device];
    return kOk;
}

EXPORT Status aclrtMallocHost(void** memory, size_t bytes)
{
    return posix_memalign(memory, kAlignment, bytes) == 0 ? kOk : fail(kOutOfMemory, "no host memory");
}

EXPORT Status aclrtMallocHostWithCfg(void** memory, uint64_t bytes, void*) { return aclrtMallocHost(memory, bytes); }

EXPORT Status aclrtFreeHost(void* memory)
{
    std::free(memory);
    return kOk;
}

EXPORT Status aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, int, Stream* stream)
{
    if (Status status = check_room(bytes, room)) return status;
    return submit(stream, [=] {
        if (bytes != 0) std::memmove(to, from, bytes);
        return kOk;
    });
}

EXPORT Status aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, int kind)
{
    if (Status status = check_queue()) return status;
    return aclrtMemcpyAsync(to, room, from, bytes, kind, nullptr);
}

EXPORT Status aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, Stream* stream)
{
    if (Status status = check_room(bytes, room)) return status;
    return submit(stream, [=] {
        if (bytes != 0) std::memset(to, value, bytes);
        return kOk;
    });
}

EXPORT Status aclrtMemset(void* to, size_t room, int32_t value, size_t bytes)
{
    return aclrtMemsetAsync(to, room, value, bytes, nullptr);
}

}  // namespace opgen_host
