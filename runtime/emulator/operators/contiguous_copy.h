// What `AutoContiguous` asks for: CANN gathers a strided input, on the stream, before the kernel starts.

#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

namespace opgen::host {

// A kernel may count on the alignment of a device's memory.
inline std::shared_ptr<void> aligned_memory(size_t bytes)
{
    return {std::aligned_alloc(512, (bytes / 512 + 1) * 512), std::free};
}

struct ContiguousCopy {
    const char* from;
    std::vector<int64_t> sizes, strides;
    int64_t item_bytes;
    std::shared_ptr<void> to;

    // Copies all that lies along `axis` and the later ones, and returns the end of what it wrote.
    char* gather(size_t axis, const char* start, char* next) const
    {
        if (axis == sizes.size()) return static_cast<char*>(std::memcpy(next, start, item_bytes)) + item_bytes;
        for (int64_t at = 0; at < sizes[axis]; ++at)
            next = gather(axis + 1, start + at * strides[axis] * item_bytes, next);
        return next;
    }

    void operator()() const { gather(0, from, static_cast<char*>(to.get())); }
};

}  // namespace opgen::host
