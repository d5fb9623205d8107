// The general helpers that adapters call inside a fork. torch_npu exports few of its own.

#pragma once

#include <ATen/ATen.h>
#include <ATen/native/Resize.h>

#include "opgen/npu_errors.h"
#include "opgen/shapes.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

// There is no graph-compiled implementation to fall back to.
#define DO_COMPATIBILITY(kernel, fallback)

#if __has_include(<ATen/NamedTensorUtils.h>)
#include <ATen/NamedTensorUtils.h>
#define OPGEN_NAMED_TENSORS
#else
// Dimensions have no names from torch 2.13, so an output's `name` has nothing to pass on.
namespace at::namedinference {
inline void propagate_names(const Tensor&, const Tensor&) {}
inline void propagate_names_if_nonempty(const Tensor&, std::nullopt_t) {}
}  // namespace at::namedinference
#endif

namespace opgen {

inline at::TensorOptions on_npu(const at::TensorOptions& options)
{
    return options.device().is_cpu() ? options.device(at::kPrivateUse1) : options;
}

struct Preparation {
    static at::Tensor apply_tensor_without_format(at::IntArrayRef size, const at::TensorOptions& options)
    {
        // As torch_npu's adapters do: a pass through the dispatcher shows in the cost of a small op.
        const at::TensorOptions placed = on_npu(options);
        return placed.device().is_privateuseone()
                   ? at_npu::native::OpPreparation::apply_tensor_without_format(size, placed)
                   : at::empty(size, placed);
    }

    static void check_tensor(at::TensorList inputs, at::Tensor& out, at::ScalarType dtype, at::IntArrayRef size)
    {
        TORCH_CHECK(
            out.scalar_type() == dtype, "expected an out tensor of dtype ", dtype, ", but got ", out.scalar_type());
        for (const at::Tensor& input : inputs) {
            TORCH_CHECK(
                !input.is_same(out) || out.sizes() == size, "a tensor of size ", out.sizes(),
                " cannot hold a result of size ", size);
        }
        if (at::native::resize_output_check(out, size)) {
            out.resize_(size);
        }
    }

    static bool IsCPUScalar(const at::Tensor& tensor) { return tensor.dim() == 0 && tensor.is_cpu(); }

    static at::Tensor copy_scalar_to_device(const at::Scalar& value, at::ScalarType dtype, at::Device device)
    {
        return apply_tensor_without_format({}, at::device(device).dtype(dtype)).fill_(value);
    }

#ifdef OPGEN_NPU
    static at::Tensor apply_tensor_with_format(
        at::IntArrayRef size, const at::TensorOptions& options, int64_t format, bool keep_format = false)
    {
        return at_npu::native::empty_with_format(size, on_npu(options), format, keep_format);
    }

    static aclDataType convert_to_acl_data_type(at::ScalarType dtype)
    {
        return at_npu::native::OpPreparation::convert_to_acl_data_type(dtype);
    }

    static constexpr auto& convert_to_scalar_type = at_npu::native::OpPreparation::convert_to_scalar_type;
    static constexpr auto& get_tensor_npu_format = at_npu::native::get_npu_format;
#endif
};

}  // namespace opgen

namespace op_infer {

constexpr unsigned SIZE = 8;
constexpr unsigned N = 32;

inline c10::SmallVector<int64_t, SIZE> array_to_small_vector(at::IntArrayRef sizes)
{
    return {sizes.begin(), sizes.end()};
}

inline at::IntArrayRef input_same_output_size(const at::Tensor& input) { return input.sizes(); }

inline c10::SmallVector<int64_t, SIZE> broadcast_ops_npu_output_size(at::IntArrayRef a, at::IntArrayRef b)
{
    return array_to_small_vector(at::infer_size_dimvector(a, b));
}

inline c10::SmallVector<int64_t, SIZE> broadcast_ops_npu_output_size(const at::Tensor& a, const at::Tensor& b)
{
    return broadcast_ops_npu_output_size(a.sizes(), b.sizes());
}

inline c10::SmallVector<int64_t, SIZE> reduce_ops_npu_output_size(
    const at::Tensor& input, at::IntArrayRef dims, bool keepdim)
{
    return opgen::concrete(opgen::reduce(input.sizes(), dims, keepdim));
}

}  // namespace op_infer

namespace op_plugin::utils {

inline c10::SmallVector<int64_t, op_infer::SIZE> get_dimlist_for_tensor(const at::Tensor& tensor)
{
    return opgen::concrete(opgen::all_dims(tensor));
}

#ifdef OPGEN_NAMED_TENSORS
inline std::vector<at::Dimname> compute_names_npu(const std::vector<at::Tensor>& tensors)
{
    std::vector<at::Dimname> names;
    if (at::has_names(tensors)) {
        for (const at::Tensor& tensor : tensors) {
            names = at::unify_from_right(names, tensor.names());
        }
    }
    return names;
}
#else
inline std::nullopt_t compute_names_npu(const std::vector<at::Tensor>&) { return std::nullopt; }
#endif

}  // namespace op_plugin::utils
