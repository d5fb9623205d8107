// What the registrations of library.cpp are made of.

#pragma once

#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include "opgen/aclnn.h"
#include "opgen/shapes.h"
#include "opgen/tensors.h"

namespace opgen {

// The NPU that all of an op's tensors are on, if it was given any.
inline c10::optional<at::Device> common_device(const char* op, std::initializer_list<Argument> arguments)
{
    c10::optional<at::Device> device;
    const char* first = nullptr;
    for (const Argument& argument : arguments) {
        for (const at::Tensor& tensor : argument.tensors) {
            if (!tensor.defined() || (argument.may_be_cpu_scalar && tensor.is_cpu() && tensor.dim() == 0)) {
                continue;
            }
            TORCH_CHECK(tensor.device().is_privateuseone(), op, ": expected ", argument.name, " on an NPU, but it is on ", tensor.device());
            if (!device) {
                device = tensor.device();
                first = argument.name;
            }
            TORCH_CHECK(tensor.device() == *device, op, ": ", first, " is on ", *device, ", but ", argument.name, " is on ", tensor.device());
        }
    }
    return device;
}

// A contiguous tensor, as the adapter allocates, whatever the strides of the inputs.
inline at::Tensor empty_meta(const Shape& size, at::ScalarType dtype)
{
    return at::empty_symint(size, at::device(at::kMeta).dtype(dtype));
}

inline void resize_meta(const at::Tensor& out, const Shape& size, at::ScalarType dtype)
{
    TORCH_CHECK(out.scalar_type() == dtype, "expected an out tensor of dtype ", dtype, ", but got ", out.scalar_type());
    if (Shape(out.sym_sizes()) != size) {
        out.resize__symint(size);
    }
}

// Backward through the op raises an error that names it.
inline torch::CppFunction no_derivative() { return torch::autograd::autogradNotImplementedFallback(); }

inline void bump_versions(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
{
    const auto& arguments = op.schema().arguments();
    for (size_t at = 0; at < arguments.size(); ++at) {
        const c10::IValue& value = torch::jit::peek(*stack, at, arguments.size());
        if (arguments[at].alias_info() == nullptr || !arguments[at].alias_info()->isWrite()) {
            continue;
        }
        for (const c10::IValue& item : value.isList() ? value.toListRef() : at::ArrayRef<c10::IValue>(value)) {
            if (item.isTensor() && item.toTensor().defined() && !item.toTensor().is_inference()) {
                item.toTensor().unsafeGetTensorImpl()->bump_version();
            }
        }
    }
    const at::AutoDispatchBelowADInplaceOrView below;
    op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
}

// Lets autograd notice that a tensor which it has saved was overwritten.
inline torch::CppFunction count_writes() { return torch::CppFunction::makeFromBoxedFunction<bump_versions>(); }

#ifdef OPGEN_HOST

// Runs an op's real adapter. If that wanted a kernel which the host runtime lacks, the op's
// `reference` then fills the outputs that the adapter allocated.
struct ServedKernel : c10::OperatorKernel {
    ServedKernel(std::string server, std::string name, c10::KernelFunction adapter)
        : server(std::move(server)), name(std::move(name)), adapter(std::move(adapter))
    {
    }

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
    {
        const auto top = [&](size_t count) {
            c10::impl::GenericList values(c10::AnyType::get());
            std::for_each(stack->end() - count, stack->end(), [&](const c10::IValue& value) { values.push_back(value); });
            return values;
        };
        const auto arguments = top(op.schema().arguments().size());
        // A hand-written body may call another op after it has missed a kernel of its own.
        const char* const outer = std::exchange(missing_kernel(), nullptr);
        adapter.callBoxed(op, keys, stack);
        if (const char* const kernel = std::exchange(missing_kernel(), outer)) {
            torch::jit::Stack call{name, std::string(kernel), arguments, top(op.schema().returns().size())};
            c10::Dispatcher::singleton().findSchemaOrThrow(server.c_str(), "").callBoxed(call);
        }
    }

    std::string server;
    std::string name;
    c10::KernelFunction adapter;
};

template <class Function>
torch::CppFunction npu_kernel(const std::string& library, const char* name, Function function)
{
    auto adapter = c10::KernelFunction::makeFromUnboxedFunction(function);
    return torch::CppFunction::makeFromBoxedFunctor(std::make_unique<ServedKernel>(library + "_host::serve", name, adapter));
}

#else

template <class Function>
Function npu_kernel(const char*, const char*, Function function)
{
    return function;
}

#endif

}  // namespace opgen
