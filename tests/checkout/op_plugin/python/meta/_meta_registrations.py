import torch
from torch.library import Library, impl

m = Library("npu", "IMPL", "Meta")


@impl(m, "npu_hidden")
def npu_hidden_meta(x, asks=torch.no_such_default):
    return torch.empty_like(x)


@impl(m, "npu_row_sums")
def npu_row_sums_meta(self):
    return self.new_empty(self.shape[:-1])


@impl(m, "npu_row_means")
def npu_row_means_meta(x):
    return x.new_empty(x.shape[:-1])


@impl(m, "npu_pack")
def npu_pack_meta(x, dst_type=290):
    return torch.empty_like(x, dtype=torch.uint8)


@torch.library.register_fake("npu::npu_fast_gelu")
def npu_fast_gelu_fake(self):
    return torch.empty_like(self, dtype=torch.float16)
