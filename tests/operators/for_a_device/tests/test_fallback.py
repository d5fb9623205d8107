"""A kernel that only a device can run stops no other, and its op falls back on its reference."""

import cann_ops  # noqa: F401
import pytest
import torch

ops, x = torch.ops.cann_ops, torch.tensor([[1.0, 2], [3, 4]])


def test_references_stand_in():
    assert torch.equal(ops.product(x.npu(), x.npu()).cpu(), x @ x)
    assert torch.equal(ops.cubed(x.npu()).cpu(), x @ x @ x)


def test_with_no_reference_the_error_says_why():
    with pytest.raises(
        RuntimeError, match=r"no way to run product \(this kernel uses Conv2dParams, which the host lacks\)"
    ):
        ops.product_without_reference(x.npu(), x.npu())
