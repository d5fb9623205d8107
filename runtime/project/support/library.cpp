#include "opgen/library.h"

#include <algorithm>

#include "opgen/backward.h"

#ifdef OPGEN_HOST
#include <opgen/served.h>
#endif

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

// For each result, the argument that it is or that it views, or None.
c10::SmallVector<c10::IValue, 2> aliased_arguments(const c10::FunctionSchema& schema, torch::jit::Stack& stack)
{
    const auto& formals = schema.arguments();
    c10::SmallVector<c10::IValue, 2> aliased;
    for (const c10::Argument& result : schema.returns()) {
        const auto is_it = [&](const c10::Argument& formal) {
            if (!result.alias_info() || !formal.alias_info()) {
                return false;
            }
            if (is_written(result)) {
                return *result.alias_info() == *formal.alias_info() && *result.type() == *formal.type();
            }
            // A list of views has its alias on its items.
            const auto& items = result.alias_info()->containedTypes();
            return (items.empty() ? *result.alias_info() : items[0]).beforeSets() == formal.alias_info()->beforeSets();
        };
        const size_t place = std::find_if(formals.begin(), formals.end(), is_it) - formals.begin();
        aliased.push_back(place < formals.size() ? torch::jit::peek(stack, place, formals.size()) : c10::IValue());
    }
    return aliased;
}

// The body made its views below torch.func's wrappers, which know nothing of them.
void mark_views(const at::Tensor& base, c10::IValue& result, bool is_alone)
{
    if (result.isList()) {
        const c10::impl::GenericList list = result.toList();
        for (size_t index = 0; index < list.size(); ++index) {
            c10::IValue item = list.get(index);
            mark_views(base, item, /*is_alone=*/false);
            list.set(index, std::move(item));
        }
    } else if (result.isTensor()) {
        const at::Tensor& view = result.toTensor();
        if (view.key_set().has(c10::DispatchKey::FuncTorchGradWrapper) && !view.is_view() && !view.is_same(base)) {
            result = as_view_of(base, view, is_alone && view.dtype() == base.dtype() && !view.is_complex());
        }
    }
}

void run_with_aliases(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
{
    // This comes before the op, so that an inference tensor is refused while it is still whole.
    for (const Input& input : inputs_of(op, *stack)) {
        for (const at::Tensor& tensor : input.tensors) {
            if (input.is_written()) {
                tensor.unsafeGetTensorImpl()->bump_version();
            }
        }
    }
    const auto& results = op.schema().returns();
    const c10::SmallVector<c10::IValue, 2> aliased = aliased_arguments(op.schema(), *stack);
    {
        // Autograd learns of a returned view from the call that makes it.
        const auto is_view = [](const c10::Argument& result) { return result.alias_info() && !is_written(result); };
        c10::optional<at::AutoDispatchBelowADInplaceOrView> below;
        if (std::none_of(results.begin(), results.end(), is_view)) {
            below.emplace();
        }
        op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
    }
    for (size_t place = 0; place < results.size(); ++place) {
        c10::IValue& result = torch::jit::peek(*stack, place, results.size());
        if (is_written(results[place]) && !aliased[place].isNone()) {
            // torch.func wraps each result anew, and a second wrapper would have a history of its own.
            result = aliased[place];
        } else if (aliased[place].isTensor()) {
            mark_views(aliased[place].toTensor(), result, results.size() == 1);
        }
    }
}

// torch's fallback would run the op whatever `randomness` says.
void refuse_vmap(const c10::OperatorHandle& op, torch::jit::Stack*)
{
    TORCH_CHECK(false, op.schema().name(), " draws random numbers, so vmap cannot run it. Call it on the whole batch");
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

torch::CppFunction track_aliases() { return torch::CppFunction::makeFromBoxedFunction<run_with_aliases>(); }

torch::CppFunction random_under_vmap() { return torch::CppFunction::makeFromBoxedFunction<refuse_vmap>(); }

}  // namespace opgen
