// In a host build, an op's `reference` stands in for a kernel that the host runtime lacks.

#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include "opgen/aclnn.h"

namespace opgen {

// Runs an op's real adapter. If that wanted a kernel which the host runtime lacks, the op's
// `reference` then fills the outputs that the adapter allocated.
struct ServedKernel : c10::OperatorKernel {
    ServedKernel(std::string server, std::string name, c10::KernelFunction adapter)
        : server(std::move(server)), name(std::move(name)), adapter(std::move(adapter))
    {
    }

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
    {
        const auto as_list = [](at::ArrayRef<c10::IValue> values) {
            c10::impl::GenericList list(c10::AnyType::get());
            std::for_each(values.begin(), values.end(), [&](const c10::IValue& value) { list.push_back(value); });
            return list;
        };
        const auto arguments = torch::jit::last(*stack, op.schema().arguments().size()).vec();
        // A hand-written body may call another op after it has missed a kernel of its own.
        const char* const outer = std::exchange(missing_kernel(), nullptr);
        adapter.callBoxed(op, keys, stack);
        if (const char* const kernel = std::exchange(missing_kernel(), outer)) {
            const auto results = torch::jit::last(*stack, op.schema().returns().size());
            torch::jit::Stack call{name, std::string(kernel), as_list(arguments), as_list(results)};
            c10::Dispatcher::singleton().findSchemaOrThrow(server.c_str(), "").callBoxed(call);
        }
    }

    std::string server;
    std::string name;
    c10::KernelFunction adapter;
};

// One source of each library includes this file.
torch::CppFunction served(const char* library, const char* name, c10::KernelFunction adapter)
{
    return torch::CppFunction::makeFromBoxedFunctor(
        std::make_unique<ServedKernel>(c10::str(library, "_host::serve"), name, std::move(adapter)));
}

}  // namespace opgen
