// Bodies that need more than one kernel. Their declarations, checks, Meta and backward are generated.

#include "ops.h"

namespace example_ops {

at::Tensor affine(const at::Tensor& x, const at::Tensor& weight, const c10::optional<at::Tensor>& bias)
{
    at::Tensor y = at::empty(x.sizes(), x.options());
    EXEC_NPU_CMD(aclnnMul, x, weight, y);
    if (bias.has_value()) {
        EXEC_NPU_CMD(aclnnInplaceAdd, y, bias, at::Scalar(1));
    }
    return y;
}

std::tuple<at::Tensor, at::Tensor, at::Tensor> affine_backward(
    const at::Tensor& grad, const at::Tensor& x, const at::Tensor& weight, std::array<bool, 3> wanted)
{
    return {
        wanted[0] ? (grad * weight).contiguous() : at::Tensor(),
        wanted[1] ? (grad * x).contiguous() : at::Tensor(),
        wanted[2] ? grad.clone(at::MemoryFormat::Contiguous) : at::Tensor(),
    };
}

std::tuple<at::Tensor, at::Tensor> sum_and_mean(at::TensorList terms)
{
    at::Tensor total = terms[0].clone(at::MemoryFormat::Contiguous);
    for (const at::Tensor& term : terms.slice(1)) {
        total.add_(term);
    }
    return {total, total / static_cast<double>(terms.size())};
}

}  // namespace example_ops
