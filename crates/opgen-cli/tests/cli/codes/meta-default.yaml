all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
#> /op_plugin/python/meta/_meta_registrations.py
import torch
from torch.library import impl
@impl(m, "npu_gain")
def gain_meta(x, gain=2.0):
    return torch.empty_like(x) if gain else x
