"""A kernel that only a device can run stops no other, and its op falls back on its reference."""

import subprocess
import sys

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


def test_a_kernel_with_a_product_and_no_type_is_mixed():
    square = torch.arange(256.0).view(16, 16)
    assert torch.equal(ops.summed_by_cube(square.npu()).cpu(), square @ torch.ones(16, 16))


def test_a_parameter_that_the_host_lacks_is_not_checked():
    """A launch that is cut short spoils its process."""
    script = "import cann_ops, torch; torch.ops.cann_ops.summed_by_cube(torch.ones(16, 16).npu(), True).cpu()"
    raise RuntimeError(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr)
