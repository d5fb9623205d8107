// Launches that run no kernel: under `opgen trace`, which is shown each of them, and where the host lacks the kernel.

#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace opgen {

// The last kernel that this thread wanted to launch and did not find.
inline const char*& missing_kernel()
{
    thread_local const char* name = nullptr;
    return name;
}

}  // namespace opgen

namespace opgen::dry {

// As the tracer reads it: a number is in `integer` or `real`, and a descriptor or a string in `pointer`.
struct Argument {
    const char* type;
    int64_t integer;
    double real;
    const void* pointer;
};

using Tracer = void (*)(const char* kernel, const Argument* arguments, size_t count);

// Null, unless this process is `opgen trace`.
inline Tracer tracer()
{
    static const auto found = reinterpret_cast<Tracer>(dlsym(RTLD_DEFAULT, "opgenTraceLaunch"));
    return found;
}

template <class Value>
Argument argument(Value value)
{
    if constexpr (std::is_convertible_v<Value, const char*>) {
        return {"char*", 0, 0, value};
    } else if constexpr (std::is_pointer_v<Value>) {
        return {"descriptor", 0, 0, value};
    } else if constexpr (std::is_floating_point_v<Value>) {
        return {sizeof(Value) == 4 ? "float" : "double", 0, value, nullptr};
    } else if constexpr (std::is_enum_v<Value>) {
        return argument(static_cast<std::underlying_type_t<Value>>(value));
    } else {
        constexpr const char* kSigned[] = {"int8_t", "int16_t", "int32_t", "", "int64_t"};
        constexpr const char* kUnsigned[] = {"uint8_t", "uint16_t", "uint32_t", "", "uint64_t"};
        const char* const sized = (std::is_signed_v<Value> ? kSigned : kUnsigned)[sizeof(Value) / 2];
        return {std::is_same_v<Value, bool> ? "bool" : sized, static_cast<int64_t>(value), 0, nullptr};
    }
}

template <class... Values>
void launch(const char* kernel, Values... values)
{
    const std::initializer_list<Argument> arguments{argument(values)...};
    tracer()(kernel, arguments.begin(), arguments.size());
}

}  // namespace opgen::dry
