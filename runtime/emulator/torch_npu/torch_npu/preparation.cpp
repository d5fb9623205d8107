// The part of OpPreparation that torch_npu does not export: allocating results, and checking out arguments.

#include <ATen/MemoryOverlap.h>
#include <ATen/ScalarOps.h>
#include <ATen/native/Resize.h>

#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/framework/FormatHelper.h"

namespace at_npu::native {

using Inputs = const std::initializer_list<at::Tensor>&;

bool OpPreparation::IsCPUScalar(const at::Tensor& tensor)
{
    return tensor.dim() == 0 && !torch_npu::utils::is_npu(tensor);
}
bool OpPreparation::is_scalar_wrapped_to_tensor(const at::Tensor& tensor) { return IsCPUScalar(tensor); }

at::Tensor OpPreparation::copy_tensor_host_to_device(const at::Tensor& tensor)
{
    return tensor.to(at::Device(at::kPrivateUse1, c10_npu::current_device()), tensor.scalar_type(), false, true);
}

at::Tensor OpPreparation::copy_scalar_to_device(const c10::Scalar& value, at::ScalarType dtype)
{
    return copy_tensor_host_to_device(c10::scalar_to_tensor(value).to(dtype));
}

at::Tensor OpPreparation::copy_scalar_to_device(
    const c10::Scalar& value, at::ScalarType dtype, const c10::Device device)
{
    const c10::DeviceGuard guard(device);
    return copy_scalar_to_device(value, dtype);
}

void OpPreparation::check_memory(Inputs inputs, Inputs outputs)
{
    for (const at::Tensor& output : outputs) {
        if (!output.defined()) {
            continue;
        }
        at::assert_no_internal_overlap(output);
        for (const at::Tensor& input : inputs) {
            if (input.defined()) {
                at::assert_no_partial_overlap(output, input);
            }
        }
    }
}

void OpPreparation::check_tensor(Inputs inputs, at::Tensor& out, c10::IntArrayRef size)
{
    check_memory(inputs, {out});
    TORCH_CHECK(torch_npu::utils::is_npu(out), "expected an out tensor on an NPU, but it is on ", out.device());
    for (const at::Tensor& input : inputs) {
        TORCH_CHECK(
            !input.is_same(out) || out.sizes() == size, "a tensor of size ", out.sizes(),
            " cannot hold a result of size ", size);
    }
    if (at::native::resize_output_check(out, size)) {
        out.resize_(size);
    }
}

void OpPreparation::check_tensor(Inputs inputs, at::Tensor& out, at::ScalarType dtype, c10::IntArrayRef size)
{
    TORCH_CHECK(out.scalar_type() == dtype, "expected an out tensor of dtype ", dtype, ", but got ", out.scalar_type());
    check_tensor(inputs, out, size);
}

void OpPreparation::check_tensor(Inputs inputs, at::Tensor& out, const at::Tensor& like, c10::IntArrayRef size)
{
    check_tensor(inputs, out, like.scalar_type(), size);
}

void OpPreparation::check_tensor(Inputs inputs, at::Tensor& out, const at::Tensor& like)
{
    check_tensor(inputs, out, like, like.sizes());
}

void OpPreparation::CheckOut(
    Inputs inputs, at::Tensor& out, int64_t format, at::ScalarType dtype, c10::IntArrayRef size)
{
    check_tensor(inputs, out, dtype, size);
    if (get_npu_format(out) != format) {
        const auto is_out = [&](const at::Tensor& input) { return input.is_same(out); };
        TORCH_CHECK(std::none_of(inputs.begin(), inputs.end(), is_out), "an input cannot be given another format");
        custom_ops::npu_format_cast_(out, format);
    }
}

void OpPreparation::CheckOut(Inputs inputs, at::Tensor& out, at::Tensor like, c10::IntArrayRef size)
{
    CheckOut(inputs, out, get_npu_format(like), like.scalar_type(), size);
}

void OpPreparation::CheckOut(Inputs inputs, at::Tensor& out, at::Tensor like)
{
    CheckOut(inputs, out, like, like.sizes());
}
void OpPreparation::CheckMemory(Inputs inputs, Inputs outputs) { check_memory(inputs, outputs); }

at::Tensor OpPreparation::apply_tensor_with_format(
    c10::IntArrayRef size, const c10::TensorOptions& options, int64_t format, bool keep_format)
{
    // No internal format holds doubles.
    if (options.dtype_opt() == at::kDouble) {
        format = FormatHelper::GetBaseFormat(static_cast<aclFormat>(format));
    }
    return empty_with_format(size, options, format, keep_format);
}

at::Tensor OpPreparation::apply_tensor_with_format(
    const at::Tensor& like, c10::IntArrayRef size, int64_t format, bool keep_format)
{
    return apply_tensor_with_format(size, like.options(), format, keep_format);
}

at::Tensor OpPreparation::apply_tensor_with_format(const at::Tensor& like, int64_t format, bool keep_format)
{
    return apply_tensor_with_format(like, like.sizes(), format, keep_format);
}

at::Tensor OpPreparation::apply_tensor_with_sizes(c10::IntArrayRef size, const c10::TensorOptions& options)
{
    // torch_npu turns this into NCHW for four dimensions, and into ND for any other number but five.
    return empty_with_format(size, options, ACL_FORMAT_NCDHW, true);
}

at::Tensor OpPreparation::apply_tensor(c10::IntArrayRef size, const c10::TensorOptions& options, const at::Tensor& like)
{
    return apply_tensor_with_format(size, options, get_npu_format(like));
}

at::Tensor OpPreparation::apply_tensor(const at::Tensor& like, const c10::TensorOptions& options)
{
    return apply_tensor(like.sizes(), options, like);
}

at::Tensor OpPreparation::apply_tensor(const at::Tensor& like, c10::IntArrayRef size)
{
    return apply_tensor(size, like.options(), like);
}

at::Tensor OpPreparation::apply_tensor(const at::Tensor& like) { return apply_tensor(like, like.sizes()); }

at::Tensor OpPreparation::unsafe_empty_workspace(uint64_t size)
{
    return at::empty({static_cast<int64_t>(size)}, at::device(at::kPrivateUse1).dtype(at::kByte));
}

// The older names of the same.

at::Tensor OpPreparation::ApplyTensor(const at::Tensor& like) { return apply_tensor(like); }
at::Tensor OpPreparation::ApplyTensor(const at::Tensor& like, c10::IntArrayRef size)
{
    return apply_tensor(like, size);
}

at::Tensor OpPreparation::ApplyTensor(const at::Tensor& like, const c10::TensorOptions& options)
{
    return apply_tensor(like, options);
}

at::Tensor OpPreparation::ApplyTensor(c10::IntArrayRef size, const c10::TensorOptions& options, const at::Tensor& like)
{
    return apply_tensor(size, options, like);
}

at::Tensor OpPreparation::ApplyTensorWithFormat(const at::Tensor& like, int64_t format, bool keep_format)
{
    return apply_tensor_with_format(like, format, keep_format);
}

at::Tensor OpPreparation::ApplyTensorWithFormat(
    const at::Tensor& like, c10::IntArrayRef size, int64_t format, bool keep_format)
{
    return apply_tensor_with_format(like, size, format, keep_format);
}

at::Tensor OpPreparation::ApplyTensorWithFormat(
    c10::IntArrayRef size, const c10::TensorOptions& options, int64_t format, bool keep_format)
{
    return apply_tensor_with_format(size, options, format, keep_format);
}

at::Tensor OpPreparation::ApplyTensorWithSizes(c10::IntArrayRef size, const c10::TensorOptions& options)
{
    return apply_tensor_with_sizes(size, options);
}

}  // namespace at_npu::native
