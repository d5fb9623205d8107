// A package as people write it without opgen: schemas, bodies and Meta, all by hand.

#include <ATen/ATen.h>
#include <torch/library.h>

#include "aclnn_call.h"
#include "aclrtlaunch_flip.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

void launch_negate(void* stream, void* x, void* y, uint32_t count);

namespace {

at::Tensor like(const at::Tensor& x) { return at::empty_like(x, at::MemoryFormat::Contiguous); }

at::Tensor floats(const at::Tensor& x)
{
    TORCH_CHECK(x.scalar_type() == at::kFloat, "x has to be float32");
    return x.contiguous();
}

at::Tensor bounded(const at::Tensor& x, double limit)
{
    const at::Tensor y = like(x);
    CALL_ACLNN(aclnnBounded, floats(x), limit, y);
    return y;
}

at::Tensor root(const at::Tensor& x)
{
    const at::Tensor y = like(x);
    CALL_ACLNN(aclnnSqrt, x, y);
    return y;
}

at::Tensor negated(const at::Tensor& x)
{
    const at::Tensor from = floats(x), y = like(x);
    launch_negate(c10_npu::getCurrentNPUStream().stream(), from.data_ptr(), y.data_ptr(), x.numel());
    return y;
}

at::Tensor flipped(const at::Tensor& x)
{
    const at::Tensor from = floats(x), y = like(x);
    ACLRT_LAUNCH_KERNEL(flip)(1, c10_npu::getCurrentNPUStream().stream(), from.data_ptr(), y.data_ptr(), x.numel());
    return y;
}

}  // namespace

TORCH_LIBRARY(_C_tools, m)
{
    m.def("bounded(Tensor x, float limit=1.0) -> Tensor");
    m.def("root(Tensor x) -> Tensor");
    m.def("negated(Tensor x) -> Tensor");
    m.def("flipped(Tensor x) -> Tensor");
    m.impl("bounded", c10::kPrivateUse1, &bounded);
    m.impl("root", c10::kPrivateUse1, &root);
    m.impl("negated", c10::kPrivateUse1, &negated);
    m.impl("flipped", c10::kPrivateUse1, &flipped);
}

TORCH_LIBRARY_IMPL(_C_tools, Meta, m)
{
    m.impl("bounded", [](const at::Tensor& x, double) { return like(x); });
    m.impl("root", &like);
    m.impl("negated", &like);
}
