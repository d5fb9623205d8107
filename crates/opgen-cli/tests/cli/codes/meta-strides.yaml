all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x) -> Tensor
    op_api: all_version
#> /op_plugin/python/meta/_meta_registrations.py
import torch
from torch.library import impl
@impl(m, "npu_gain")
def gain_meta(x):
    return torch.empty_like(x)
#> /op_plugin/ops/opapi/Gain.cpp
namespace op_api {
at::Tensor npu_gain(const at::Tensor& x) {
    at::Tensor y = npu_preparation::apply_tensor_without_format(x);
    EXEC_NPU_CMD(aclnnGain, x, y);
    return y;
}
}
