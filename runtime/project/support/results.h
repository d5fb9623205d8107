// The strides and the memory of the results that an entry works out, in its adapter and in Meta. A compiled graph
// reads a result by Meta's strides, and takes it to share memory with nothing unless the schema says so.

#pragma once

#include <algorithm>
#include <vector>

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>
#include <c10/util/strides.h>

#include "tensors.h"

#pragma GCC visibility push(hidden)
namespace opgen {

inline at::Tensor copy_with_strides(const at::Tensor& tensor, at::IntArrayRef strides)
{
    return at::empty_strided(tensor.sizes(), strides, tensor.options()).copy_(tensor);
}

// A clone with the strides that it has on Meta, which torch_npu's does not always keep.
inline at::Tensor cloned(const at::Tensor& tensor)
{
    if (tensor.is_contiguous()) {
        return tensor.clone();
    }
    return copy_with_strides(
        tensor, tensor.is_non_overlapping_and_dense() ? tensor.strides().vec()
                                                      : at::infer_dense_strides(tensor.sizes(), tensor.strides()));
}

// Replaces a result with a copy if it has the wrong strides, or memory that an argument or an earlier result has.
class Results {
public:
    template <class... Values>
    explicit Results(const Values&... taken)
    {
        (taken_.append(tensors_in(taken)), ...);
    }

    // It gets the strides of `like`, or else contiguous ones.
    void settle(at::Tensor& result, const at::Tensor& like = {}, bool is_for_cpu = false)
    {
        if (!result.defined()) {
            return;
        }
        const auto is_on_npu = [](const at::Tensor& other) { return other.defined() && !other.is_cpu(); };
        TORCH_CHECK(
            is_for_cpu || !result.is_cpu() || std::none_of(taken_.begin(), taken_.end(), is_on_npu),
            "a result is on the CPU, where Meta does not expect it; give its output `device: at::kCPU`");
        const at::DimVector strides = like.defined() && like.sizes() == result.sizes()
                                          ? at::DimVector(like.strides())
                                          : c10::contiguous_strides(result.sizes());
        const auto is_shared = [&](const at::Tensor& other) { return other.defined() && other.is_alias_of(result); };
        if (!result.strides().equals(strides) || result.storage_offset() != 0 ||
            std::any_of(taken_.begin(), taken_.end(), is_shared)) {
            result = copy_with_strides(result, strides);
        }
        taken_.push_back(result);
    }

    void settle(c10::optional<at::Tensor>& result, const at::Tensor& like = {})
    {
        if (result) {
            settle(*result, like);
        }
    }

    void settle(std::vector<at::Tensor>& results, at::TensorList likes = {})
    {
        for (size_t index = 0; index < results.size(); ++index) {
            settle(results[index], index < likes.size() ? likes[index] : at::Tensor());
        }
    }

    void settle_on_cpu(at::Tensor& result)
    {
        result = result.defined() ? result.cpu() : result;
        settle(result, {}, /*is_for_cpu=*/true);
    }

    void settle_on_cpu(c10::optional<at::Tensor>& result)
    {
        if (result) {
            settle_on_cpu(*result);
        }
    }

    void settle_on_cpu(std::vector<at::Tensor>& results)
    {
        for (at::Tensor& result : results) {
            settle_on_cpu(result);
        }
    }

private:
    Tensors taken_;
};

// What Meta gives for such a result.
inline at::Tensor settled_meta(const at::Tensor& result, bool keeps_strides = false)
{
    if (!result.defined()) {
        return result;
    }
    return keeps_strides ? at::empty_strided_symint(result.sym_sizes(), result.sym_strides(), result.options())
                         : at::empty_symint(result.sym_sizes(), result.options());
}

inline std::vector<at::Tensor> settled_meta(at::TensorList results)
{
    std::vector<at::Tensor> settled;
    for (const at::Tensor& result : results) {
        settled.push_back(settled_meta(result));
    }
    return settled;
}

}  // namespace opgen
#pragma GCC visibility pop
