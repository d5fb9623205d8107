// The library that `opgen trace` loads as libopapi.so. Its kernels do nothing, and note what they are given
// as JSON, which the tracer takes after each call. Nothing else ever loads it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "acl/runtime.h"

namespace opgen_host::dry {

// What is behind a tensor, a scalar, an array or a list.
struct Handle {
    std::string json;
    std::vector<int64_t> sizes;
    std::vector<const Handle*> items;
    int dtype = 0;
};

// Null if `pointer` is no handle that is alive.
const Handle* find_handle(const void* pointer);

void note_launch(const std::string& json);

// Each byte is one character, and the tracer decodes them.
std::string quoted(const std::string& bytes);

// A number goes as its bits, so that nothing is rounded.
std::string hex(const void* bytes, size_t count);

template <class Item, class Print>
std::string list(const Item* items, size_t count, Print print)
{
    std::string json = "[";
    for (size_t index = 0; index < count; ++index) json += (index == 0 ? "" : ",") + print(items[index]);
    return json + "]";
}

template <class Integer>
std::string integers(const Integer* items, size_t count)
{
    return list(items, count, [](Integer item) { return std::to_string(item); });
}

inline std::string joined(const std::vector<std::string>& items)
{
    return list(items.data(), items.size(), [](const std::string& json) { return json; });
}

inline std::string dtype_name(int code)
{
    const auto* const known = opgen::acl_dtype(code);
    return quoted(known ? known->name : std::to_string(code));
}

inline std::string address(const void* pointer) { return std::to_string(reinterpret_cast<uintptr_t>(pointer)); }

}  // namespace opgen_host::dry
