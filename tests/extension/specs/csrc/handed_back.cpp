#include "ops.h"

// The schemas promise new tensors, and these bodies break that promise.
std::tuple<at::Tensor, at::Tensor, at::Tensor> corner::handed_back(const at::Tensor& x, const at::Tensor& constant)
{
    return {x, x, constant};
}

at::Tensor corner::handed_back_bare(const at::Tensor& x) { return x; }
