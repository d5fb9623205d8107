#include "opgen/library.h"

#include <algorithm>

#include "opgen/backward.h"
#include "opgen/served.h"

namespace opgen {
namespace {

void add_tensors(const c10::IValue& value, Tensors& tensors)
{
    if (value.isTensor() && value.toTensor().defined()) {
        tensors.push_back(value.toTensor());
    } else if (value.isList()) {
        for (const c10::IValue& item : value.toListRef()) {
            add_tensors(item, tensors);
        }
    }
}

// The arguments of a boxed call that hold tensors.
c10::SmallVector<Input, 4> inputs_of(const c10::OperatorHandle& op, torch::jit::Stack& stack)
{
    const auto& formals = op.schema().arguments();
    c10::SmallVector<Input, 4> inputs;
    for (size_t place = 0; place < formals.size(); ++place) {
        Tensors tensors;
        add_tensors(torch::jit::peek(stack, place, formals.size()), tensors);
        if (!tensors.empty()) {
            const Role role = is_written(formals[place]) ? kWritten : kRead;
            inputs.emplace_back(formals[place].name().c_str(), at::TensorList(tensors), role);
        }
    }
    return inputs;
}

void add_result(Backward& backward, size_t place, c10::IValue& result)
{
    if (result.isTensor()) {
        backward.add_result(place, result.toTensor());
    } else if (result.isList()) {
        const c10::impl::GenericList list = result.toList();
        for (size_t index = 0; index < list.size(); ++index) {
            c10::IValue item = list.get(index);
            add_result(backward, place, item);
            list.set(index, std::move(item));
        }
    }
}

// torch has a fallback for this, but it overlooks an op that writes a tensor and does not return it.
void run_without_derivative(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
{
    const c10::SmallVector<Input, 4> inputs = inputs_of(op, *stack);
    Backward backward(op, inputs);
    {
        const at::AutoDispatchBelowAutograd below;
        op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
    }
    if (!backward.is_needed()) {
        return;
    }
    const size_t results = op.schema().returns().size();
    for (size_t place = 0; place < results; ++place) {
        add_result(backward, place, torch::jit::peek(*stack, place, results));
    }
    for (const Input& input : inputs) {
        if (input.is_written()) {
            backward.add_written(at::TensorList(input.tensors));
        }
    }
    backward.attach([name = op.schema().name().c_str()](Step&) {
        TORCH_CHECK(false, "the derivative for ", name, " is not implemented: derivatives.yaml has no entry for it");
    });
}

// For each result, the written argument that it is, or None.
c10::SmallVector<c10::IValue, 2> returned_arguments(const c10::FunctionSchema& schema, torch::jit::Stack& stack)
{
    const auto& formals = schema.arguments();
    c10::SmallVector<c10::IValue, 2> returned;
    for (const c10::Argument& result : schema.returns()) {
        const auto is_it = [&](const c10::Argument& formal) {
            return is_written(formal) && result.alias_info() && *result.alias_info() == *formal.alias_info() &&
                   *result.type() == *formal.type();
        };
        const size_t place = std::find_if(formals.begin(), formals.end(), is_it) - formals.begin();
        returned.push_back(place < formals.size() ? torch::jit::peek(stack, place, formals.size()) : c10::IValue());
    }
    return returned;
}

void track_writes(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
{
    // This comes before the op, so that an inference tensor is refused while it is still whole.
    for (const Input& input : inputs_of(op, *stack)) {
        for (const at::Tensor& tensor : input.tensors) {
            if (input.is_written()) {
                tensor.unsafeGetTensorImpl()->bump_version();
            }
        }
    }
    const c10::SmallVector<c10::IValue, 2> returned = returned_arguments(op.schema(), *stack);
    const at::AutoDispatchBelowADInplaceOrView below;
    op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
    // torch.func wraps each result anew, and a second wrapper of a written tensor would have a history of its own.
    for (size_t place = 0; place < returned.size(); ++place) {
        if (!returned[place].isNone()) {
            torch::jit::peek(*stack, place, returned.size()) = returned[place];
        }
    }
}

}  // namespace

c10::optional<at::Device> common_device(const char* op, std::initializer_list<Argument> arguments)
{
    c10::optional<at::Device> device;
    const char* first = nullptr;
    for (const Argument& argument : arguments) {
        for (const at::Tensor& tensor : argument.tensors) {
            if (!tensor.defined() || (argument.place == kOrCpuScalar && tensor.is_cpu() && tensor.dim() == 0)) {
                continue;
            }
            if (argument.place == kAnywhere) {
                device = !device && tensor.device().is_privateuseone() ? tensor.device() : device;
                continue;
            }
            TORCH_CHECK(
                tensor.device().is_privateuseone(), op, ": expected ", argument.name, " on an NPU, but it is on ",
                tensor.device());
            if (!device) {
                device = tensor.device();
                first = argument.name;
            }
            TORCH_CHECK(
                tensor.device() == *device, op, ": ", first, " is on ", *device, ", but ", argument.name, " is on ",
                tensor.device());
        }
    }
    return device;
}

at::Tensor empty_meta(const Shape& size, at::ScalarType dtype)
{
    return at::empty_symint(size, at::device(at::kMeta).dtype(dtype));
}

void resize_meta(const at::Tensor& out, const Shape& size, at::ScalarType dtype)
{
    TORCH_CHECK(out.scalar_type() == dtype, "expected an out tensor of dtype ", dtype, ", but got ", out.scalar_type());
    if (!is_known(same_sizes(out.sym_sizes(), size).value())) {
        out.resize__symint(size);
    }
}

torch::CppFunction no_derivative() { return torch::CppFunction::makeFromBoxedFunction<run_without_derivative>(); }

BoxedFunction* no_derivative_fallback() { return run_without_derivative; }

torch::CppFunction count_writes() { return torch::CppFunction::makeFromBoxedFunction<track_writes>(); }

torch::CppFunction served(const char* library, const char* name, c10::KernelFunction adapter)
{
    return torch::CppFunction::makeFromBoxedFunctor(
        std::make_unique<ServedKernel>(c10::str(library, "_host::serve"), name, std::move(adapter)));
}

}  // namespace opgen
