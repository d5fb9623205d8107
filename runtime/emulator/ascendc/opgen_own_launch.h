// Gives a meaning on the host to the `kernel<<<blocks, nullptr, stream>>>(...)` of a source's own launcher. In the
// source's copy that is `kernel OPGEN_LAUNCH(blocks, nullptr, stream)(...)`.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>

#include "machine/runtime.h"
#include "opgen/dry.h"
#include "opgen_host_launch.h"

namespace opgen::host {

template <typename... Values>
struct Launched {
    uint32_t blocks;
    void* stream;
    std::tuple<Values...> values;

    // Among kernels of one name, this picks the one that takes just these types.
    friend void operator*(void (*kernel)(Values...), const Launched& launched) { start(kernel, launched); }
};

struct Chevrons {
    Chevrons(uint32_t blocks, const void* = nullptr, void* stream = nullptr) : blocks(blocks), stream(stream) {}

    template <typename... Values>
    Launched<Values...> operator()(Values... values) const
    {
        return {blocks, stream, {values...}};
    }

    uint32_t blocks;
    void* stream;
};

inline std::string name_of(const void* kernel)
{
    Dl_info found{};
    const std::string symbol = dladdr(kernel, &found) && found.dli_sname ? found.dli_sname : "<unnamed>";
    char* const readable = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
    const std::string name = readable ? readable : symbol;
    std::free(readable);
    return name.substr(0, name.find('('));
}

// bisheng's launch takes any pointer for any other.
template <typename Parameter, typename Value>
Parameter passed(Value value)
{
    if constexpr (std::is_pointer_v<Parameter>) {
        return (Parameter)value;
    } else {
        return static_cast<Parameter>(value);
    }
}

template <typename Value>
void add_pointers(std::vector<PointerArgument>& pointers, size_t parameter, const Value& value)
{
    if constexpr (std::is_pointer_v<Value>) {
        pointers.push_back({parameter, (const void*)value, true});
    } else if constexpr (std::is_class_v<Value> && alignof(Value) >= alignof(void*)) {
        // Libraries such as catlass keep their pointers in a struct.
        void* words[sizeof(Value) / sizeof(void*)];
        std::memcpy(words, static_cast<const void*>(&value), sizeof words);
        for (void* word : words) pointers.push_back({parameter, word, false});
    }
}

// A launch has no result, and on a device its fault is raised by some later call. Here that is at once.
template <typename... Parameters, typename... Values>
void start(void (*kernel)(Parameters...), const Launched<Values...>& launched)
{
    const std::string name = name_of(reinterpret_cast<const void*>(kernel));
    if (dry::tracer()) return dry::launch(name.c_str());
    const auto convert = [](Values... values) { return std::tuple(passed<Parameters>(values)...); };
    const auto arguments = std::apply(convert, launched.values);
    std::vector<PointerArgument> pointers;
    [[maybe_unused]] size_t parameter = 0;
    std::apply([&](const auto&... each) { (add_pointers(pointers, parameter++, each), ...); }, arguments);
    const auto run = [=] { std::apply(on_this_core(kernel), arguments); };
    if (launch(name.c_str(), launched.blocks, launched.stream, memory_behind(pointers), run) != 0)
        throw std::runtime_error(Runtime::find().last_error());
}

template <typename... Parameters, typename... Values>
void operator*(void (*kernel)(Parameters...), const Launched<Values...>& launched)
{
    start(kernel, launched);
}

}  // namespace opgen::host

#define OPGEN_LAUNCH(...) *::opgen::host::Chevrons(__VA_ARGS__)
