// Joins a checkout's ops to the dispatcher. The work is done on boxed arguments, in ops.cpp, because each template
// that is instantiated for every op adds to the build.

#pragma once

#include <ATen/core/boxing/KernelFunction.h>
#include <ATen/core/boxing/impl/boxing.h>

// What the Python package calls.
#define OPGEN_EXPORT extern "C" __attribute__((visibility("default")))

namespace opgen::fork {

struct Registration {
    const char* library;
    const char* name;
    c10::DispatchKey key;
    bool checks_devices;
    // How many out arguments the schema has gathered into its last one, if any.
    size_t listed_outs;
};

void implement(const Registration& registration, c10::KernelFunction kernel);

void call_boxed(const char* op, const char* overload, torch::jit::Stack& stack);

// Calls an op through the dispatcher, whichever C++ signature its kernels have.
template <class Result, class... Arguments>
Result call(const char* op, const char* overload, const Arguments&... arguments)
{
    torch::jit::Stack stack{c10::IValue(arguments)...};
    call_boxed(op, overload, stack);
    if constexpr (!std::is_void_v<Result>) {
        return c10::impl::PopResult<Result>::call(stack);
    }
}

}  // namespace opgen::fork
