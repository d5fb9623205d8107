#include "fork/ops.h"

#include <list>

#include <ATen/core/op_registration/adaption.h>
#include <torch/library.h>

#ifdef OPGEN_HOST
#include <opgen/served.h>
#endif

namespace opgen::fork {
namespace {

// Does what torch_npu's registration of a custom op does before it calls the fork's wrapper.
struct Guarded : c10::OperatorKernel {
    Guarded(const Registration& registration, c10::KernelFunction kernel)
        : registration(registration), kernel(std::move(kernel))
    {
    }

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
    {
        const c10::OptionalDeviceGuard guard(device_of(op.schema(), *stack));
        if (registration.listed_outs > 0) {
            const std::vector<at::Tensor> outs = torch::jit::pop(*stack).toTensorVector();
            TORCH_CHECK(
                outs.size() == registration.listed_outs, registration.name, ": expected ", registration.listed_outs,
                " tensors in out, but got ", outs.size());
            stack->insert(stack->end(), outs.begin(), outs.end());
        }
        kernel.callBoxed(op, keys, stack);
    }

    // That of the first tensor on an NPU.
    c10::optional<at::Device> device_of(const c10::FunctionSchema& schema, torch::jit::Stack& stack) const
    {
        c10::optional<at::Device> first;
        c10::optional<at::Device> common;
        const auto& formals = schema.arguments();
        for (size_t place = 0; place < formals.size(); ++place) {
            const c10::IValue& given = torch::jit::peek(stack, place, formals.size());
            // torch_npu does not check a `Tensor[]?`.
            const bool is_checked =
                registration.checks_devices && !(given.isList() && formals[place].type()->cast<c10::OptionalType>());
            for (const c10::IValue& value : given.isList() ? given.toListRef() : c10::ArrayRef<c10::IValue>(given)) {
                if (!value.isTensor() || !value.toTensor().defined()) {
                    continue;
                }
                const at::Tensor& tensor = value.toTensor();
                if (is_checked) {
                    c10::impl::check_and_update_common_device(
                        common, tensor, registration.name, formals[place].name().c_str());
                }
                if (!first && tensor.device().is_privateuseone()) {
                    first = tensor.device();
                }
            }
        }
        return first;
    }

    Registration registration;
    c10::KernelFunction kernel;
};

}  // namespace

void implement(const Registration& registration, c10::KernelFunction kernel)
{
    static std::list<torch::Library> libraries;
    auto guarded = std::make_unique<Guarded>(registration, std::move(kernel));
#ifdef OPGEN_HOST
    torch::CppFunction function = served(
        registration.library, registration.name,
        c10::KernelFunction::makeFromBoxedKernel(c10::BoxedKernel::makeFromFunctor(std::move(guarded))));
#else
    torch::CppFunction function = torch::CppFunction::makeFromBoxedFunctor(std::move(guarded));
#endif
    libraries.emplace_back(torch::Library::IMPL, registration.library, registration.key, __FILE__, __LINE__)
        .impl(registration.name, std::move(function));
}

void call_boxed(const char* op, const char* overload, torch::jit::Stack& stack)
{
    c10::Dispatcher::singleton().findSchemaOrThrow(op, overload).callBoxed(stack);
}

}  // namespace opgen::fork

// What the build puts in the place of a function that it has no definition of.
extern "C" void opgen_unavailable(const char* reason) { C10_THROW_ERROR(NotImplementedError, reason); }
