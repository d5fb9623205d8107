// The tensors of an op that are on the CPU: arguments that it reads as lists, and results that it copies there.

#pragma once

#include <string_view>
#include <vector>

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/npu/NPUException.h"

namespace opgen {

// An absent tensor has no integers.
inline std::vector<int64_t> cpu_integers(std::string_view name, const c10::optional<at::Tensor>& tensor)
{
    if (!tensor || !tensor->defined()) {
        return {};
    }
    const bool has_integers = tensor->scalar_type() == at::kLong || tensor->scalar_type() == at::kInt;
    TORCH_CHECK(
        tensor->is_cpu(), "expected ", name, " on the CPU, but it is on ", tensor->device(), OPS_ERROR(ErrCode::PARAM));
    TORCH_CHECK(
        has_integers, "expected ", name, " of dtype int32 or int64, but got ", tensor->scalar_type(),
        OPS_ERROR(ErrCode::TYPE));
    TORCH_CHECK(
        tensor->dim() == 1, "expected ", name, " with 1 dimension, but it has ", tensor->dim(),
        OPS_ERROR(ErrCode::PARAM));
    const at::Tensor dense = tensor->to(at::kLong).contiguous();
    const int64_t* const first = dense.const_data_ptr<int64_t>();
    return {first, first + dense.numel()};
}

inline at::Tensor on_cpu(const at::Tensor& tensor) { return tensor.defined() ? tensor.cpu() : tensor; }

inline std::vector<at::Tensor> on_cpu(at::TensorList tensors)
{
    std::vector<at::Tensor> copies;
    for (const at::Tensor& tensor : tensors) {
        copies.push_back(on_cpu(tensor));
    }
    return copies;
}

}  // namespace opgen
