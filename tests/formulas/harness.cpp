// Stands in for the rest of torch_npu, around the autograd code that its build generates. It runs on the CPU.

#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torch/library.h>

#include <ATen/ATen.h>
#include <ATen/core/TorchDispatchUtils.h>

// The ops that formulas call. Only the first is run.
namespace at_npu::native::custom_ops {

at::Tensor boost(const at::Tensor& x, const std::optional<at::Tensor>& bias) { return x * (bias.has_value() ? 5 : 2); }

at::Tensor scale_by(const at::Tensor&, const std::optional<at::Tensor>& = {}, double = 1.0) { return {}; }

std::tuple<at::Tensor, at::Tensor> spread(
    const at::Tensor&, at::IntArrayRef, at::OptionalIntArrayRef = {}, std::optional<c10::string_view> = {})
{
    return {};
}

at::Tensor gather_up(at::TensorList, const c10::List<std::optional<at::Tensor>>&, c10::SymInt, const at::Scalar&)
{
    return {};
}

}  // namespace at_npu::native::custom_ops

#include "torch_npu/csrc/aten/Functions.cpp"

namespace at_npu::autograd::generated::details {

bool any_variable_defined(const variable_list& variables) { return variables[0].defined(); }
void copy_range(variable_list& out, IndexRange range, const Tensor& gradient) { out[range.first] = gradient; }
Tensor maybe_multiply(const Tensor& tensor, const Scalar& factor) { return tensor * factor; }

}  // namespace at_npu::autograd::generated::details

using namespace at;
using namespace at_npu::autograd::generated;

template <class Value>
const Value& unpack(const Value& value, const char*, int)
{
    return value;
}

std::vector<Tensor> unpack(TensorList tensors, const char*, int) { return tensors.vec(); }

template <class Value>
bool isFwGradDefined(const Value&)
{
    return false;
}

template <class Value>
bool isFwGradDefinedTensorList(const Value&)
{
    return false;
}

template <class... Others>
Tensor copy_first(c10::DispatchKeySet, const Tensor& first, const Others&...)
{
    return first.clone();
}

std::tuple<Tensor, Tensor> copy_first_twice(c10::DispatchKeySet, const Tensor& first)
{
    return {first.clone(), first.clone()};
}

#include "kernels.inc"
