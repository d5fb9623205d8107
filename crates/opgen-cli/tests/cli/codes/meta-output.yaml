all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
    gen_opapi:
      out:
        size: '{x.size(0), 4}'
        dtype: x
      exec: aclnnGain, x, gain, out
#> /op_plugin/python/meta/_meta_registrations.py
import torch
from torch.library import impl
@impl(m, "npu_gain")
def gain_meta(x, gain=1.0):
    rows = x.size(1)
    return x.new_empty((rows, 4))
