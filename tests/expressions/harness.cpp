// Runs numbered expressions as the ops `expressions::adapter` and `expressions::printed`.
// The test writes the three .inc files.

#include <numeric>

#include <ATen/ATen.h>
#include <torch/library.h>

#include "op_plugin/OpgenShapes.h"

// op-plugin's helpers cannot be linked. These have their signatures, and ask torch for the answers.
constexpr int SIZE = 8;
using Sizes = c10::SmallVector<int64_t, SIZE>;

namespace op_infer {
Sizes array_to_small_vector(at::IntArrayRef shape) { return Sizes(shape); }
at::IntArrayRef input_same_output_size(const at::Tensor& tensor) { return tensor.sizes(); }
Sizes broadcast_ops_npu_output_size(at::IntArrayRef a, at::IntArrayRef b) { return Sizes(at::infer_size(a, b)); }
Sizes broadcast_ops_npu_output_size(const at::Tensor& a, const at::Tensor& b) { return Sizes(at::mul(a, b).sizes()); }

Sizes reduce_ops_npu_output_size(const at::Tensor& tensor, at::IntArrayRef dims, bool keepdim)
{
    return Sizes(tensor.sum(dims, keepdim).sizes());
}
}  // namespace op_infer

namespace op_plugin::utils {
c10::SmallVector<int64_t, 32> get_dimlist_for_tensor(const at::Tensor& tensor)
{
    c10::SmallVector<int64_t, 32> dims(tensor.dim());
    std::iota(dims.begin(), dims.end(), 0);
    return dims;
}
}  // namespace op_plugin::utils

using namespace op_infer;
using Numbers = std::vector<c10::SymInt>;

template <class Value>
Numbers numbers(const Value& value)
{
    if constexpr (std::is_same_v<Value, c10::SymInt>) {
        return {value};
    } else if constexpr (std::is_same_v<Value, caffe2::TypeMeta>) {
        return numbers(c10::typeMetaToScalarType(value));
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
        return {static_cast<int64_t>(value)};
    } else {
        return Numbers(value.begin(), value.end());
    }
}

#define PARAMETERS                                                                                                \
    int64_t which, const at::Tensor &x, const at::Tensor &y, const at::Tensor &z,                                 \
        const c10::optional<at::Tensor>&bias, at::TensorList parts, int64_t k, int64_t m, double f, bool flag,    \
        c10::string_view mode, at::IntArrayRef dims, at::ArrayRef<double> scales, std::array<bool, 2> mask,       \
        const at::Scalar &alpha, at::ScalarType kind, c10::optional<int64_t> limit, c10::optional<double> gain,   \
        c10::optional<c10::string_view> layout, at::OptionalIntArrayRef axes,                                     \
        c10::optional<at::ScalarType> wanted, const c10::optional<at::Scalar>&beta

Numbers adapter(PARAMETERS)
{
#include "adapter.inc"
    TORCH_CHECK(false, "no expression has the number ", which);
}

Numbers printed(PARAMETERS)
{
#include "printed.inc"
    TORCH_CHECK(false, "no expression has the number ", which);
}

// With no dispatch key the kernels are composite, and so are given fake tensors as they are.
TORCH_LIBRARY(expressions, library)
{
    const std::string signature =
#include "signature.inc"
        ;
    library.def(("adapter" + signature).c_str(), adapter);
    library.def(("printed" + signature).c_str(), printed);
}
