import torch
from torch.library import Library, impl

m = Library("npu", "IMPL", "Meta")


@impl(m, "npu_by_hand")
def npu_by_hand_meta(x, dim):
    return torch.empty(x.shape, dtype=x.dtype, device="meta")
