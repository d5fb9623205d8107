// Bodies that show how the generated tests lay out their tensors.

#include "ops.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"

// A clone keeps the strides of a transposed tensor, which this op's Meta does not.
at::Tensor corner::keeps_strides(const at::Tensor& x)
{
    return at::empty_strided(
               x.sizes(), x.is_non_overlapping_and_dense() ? x.strides() : x.contiguous().strides(), x.options())
        .copy_(x);
}

// This takes a contiguous tensor to start where its storage does.
at::Tensor corner::from_the_start(const at::Tensor& x)
{
    const at::Tensor dense = x.contiguous();
    return at::empty(x.sizes(), x.options()).copy_(dense.as_strided(dense.sizes(), dense.strides(), 0));
}

at::Tensor corner::as_sampled(const at::Tensor& x, const at::Tensor& repeated, const at::Tensor& factor)
{
    TORCH_CHECK(x.strides() == at::IntArrayRef({1, 8}));
    TORCH_CHECK(factor.is_cpu());
    return at::empty(x.sizes(), x.options()).copy_(x * repeated * factor.item());
}

at::Tensor corner::format_of(const at::Tensor& weight)
{
    return at::empty({1}, weight.options()).fill_(at_npu::native::get_npu_format(weight) + weight.requires_grad());
}

at::Tensor corner::weighted(const at::Tensor& weights, const at::Tensor& x)
{
    return at::empty(x.sizes(), x.options()).copy_(x * weights.sum().item());
}
