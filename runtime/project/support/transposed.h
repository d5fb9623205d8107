// For a package, op-plugin's shared test for a transposed tensor, which torch_npu does not export.

#pragma once

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/NPUStorageImpl.h"

namespace op_plugin::utils {

// Whether it is the whole of a matrix, or of a batch of them, that was allocated with rows and columns swapped.
inline bool is_transpose_last_two_dims(const at::Tensor& tensor)
{
    const int64_t rank = tensor.dim();
    if (rank != 2 && rank != 3) {
        return false;
    }
    TORCH_CHECK(tensor.device().is_privateuseone(), "expected a tensor on an NPU, but it is on ", tensor.device());
    const auto& storage = static_cast<torch_npu::NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl())->npu_desc_;
    const at::IntArrayRef allocated = storage.base_sizes_;
    return tensor.stride(-2) == 1 && tensor.stride(-1) == tensor.size(-2) &&
           tensor.numel() == c10::multiply_integers(storage.storage_sizes_) &&
           allocated.size() == tensor.sizes().size() &&
           allocated.slice(rank - 2).equals({tensor.size(-1), tensor.size(-2)});
}

}  // namespace op_plugin::utils
