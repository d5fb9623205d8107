#include "opgen/autocast.h"

#include <ATen/autocast_mode.h>
#include <ATen/core/dispatch/Dispatcher.h>

namespace opgen {
namespace {

constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

using Change = c10::function_ref<at::Tensor(const at::Tensor&)>;

// A list is the caller's own, so it is copied.
c10::IValue with_tensors_changed(const c10::IValue& value, Change change)
{
    if (!value.isList()) {
        return value.isTensor() ? change(value.toTensor()) : value;
    }
    c10::impl::GenericList items(value.toList().elementType());
    for (const c10::IValue& item : value.toListRef()) {
        items.push_back(with_tensors_changed(item, change));
    }
    return items;
}

// The arguments of one boxed call.
class CastArguments {
public:
    CastArguments(const c10::FunctionSchema& schema, torch::jit::Stack& stack)
        : schema_(schema), values_(stack.data() + stack.size() - schema.arguments().size())
    {
    }

    void cast(at::ScalarType dtype)
    {
        change_inputs([&](const at::Tensor& tensor) { return at::autocast::cached_cast(dtype, tensor, kNpu); });
    }

    at::ScalarType widest()
    {
        at::ScalarType dtype = at::autocast::get_autocast_dtype(kNpu);
        change_inputs([&](const at::Tensor& tensor) {
            dtype = tensor.defined() ? at::autocast::prioritize(dtype, tensor, kNpu) : dtype;
            return tensor;
        });
        return dtype;
    }

    bool is_first_eligible() const { return at::autocast::is_eligible(values_[0].toTensor(), kNpu); }

    void fill_dtypes(at::ScalarType dtype)
    {
        for (size_t place = 0; place < schema_.arguments().size(); ++place) {
            const auto optional = schema_.arguments()[place].real_type()->cast<c10::OptionalType>();
            if (values_[place].isNone() && optional &&
                optional->getElementType()->kind() == c10::TypeKind::ScalarTypeType) {
                values_[place] = dtype;
            }
        }
    }

private:
    void change_inputs(Change change)
    {
        for (size_t place = 0; place < schema_.arguments().size(); ++place) {
            if (schema_.arguments()[place].alias_info() == nullptr) {
                values_[place] = with_tensors_changed(values_[place], change);
            }
        }
    }

    const c10::FunctionSchema& schema_;
    c10::IValue* values_;
};

struct CastingKernel : c10::OperatorKernel {
    explicit CastingKernel(Autocast policy) : policy(policy) {}

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet, torch::jit::Stack* stack)
    {
        const c10::impl::ExcludeDispatchKeyGuard once(c10::DispatchKey::AutocastPrivateUse1);
        CastArguments arguments(op.schema(), *stack);
        switch (policy) {
            case Autocast::lower_precision_fp:
                arguments.cast(at::autocast::get_autocast_dtype(kNpu));
                break;
            case Autocast::fp32:
                arguments.cast(at::kFloat);
                break;
            case Autocast::fp32_set_opt_dtype:
                if (arguments.is_first_eligible()) {
                    arguments.fill_dtypes(at::kFloat);
                }
                break;
            case Autocast::promote:
                arguments.cast(arguments.widest());
                break;
        }
        op.callBoxed(stack);
    }

    Autocast policy;
};

struct AppendingKernel : c10::OperatorKernel {
    AppendingKernel(const char* target, const char* overload) : target(target), overload(overload) {}

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet, torch::jit::Stack* stack)
    {
        const c10::impl::ExcludeDispatchKeyGuard once(c10::DispatchKey::AutocastPrivateUse1);
        if (!CastArguments(op.schema(), *stack).is_first_eligible()) {
            return op.callBoxed(stack);
        }
        stack->emplace_back(at::kFloat);
        c10::Dispatcher::singleton().findSchemaOrThrow(target, overload).callBoxed(stack);
    }

    const char* target;
    const char* overload;
};

}  // namespace

torch::CppFunction autocast(Autocast policy)
{
    return torch::CppFunction::makeFromBoxedFunctor(std::make_unique<CastingKernel>(policy));
}

torch::CppFunction autocast_to(const char* target, const char* overload)
{
    return torch::CppFunction::makeFromBoxedFunctor(std::make_unique<AppendingKernel>(target, overload));
}

}  // namespace opgen
