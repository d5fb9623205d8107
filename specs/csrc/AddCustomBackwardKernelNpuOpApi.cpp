// A hand-written body. In a fork it belongs in op_plugin/ops/opapi, where the build finds it.

#include "op_plugin/OpApiInterface.h"

namespace op_api {

std::tuple<at::Tensor, at::Tensor> npu_add_custom_backward(const at::Tensor& grad, const at::Scalar& alpha)
{
    // Both are new and contiguous, as `meta` says, so that neither aliases grad or the other.
    at::Tensor grad_x = grad.clone(at::MemoryFormat::Contiguous);
    return {grad_x, grad_x * alpha};
}

}  // namespace op_api
