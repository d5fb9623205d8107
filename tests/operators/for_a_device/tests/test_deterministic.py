"""Deterministic mode reaches a tiling function and the check of atomic sums, as it was when the op was called."""

import subprocess
import sys

import pytest

SCRIPT = """
import cann_ops, torch
ops, x = torch.ops.cann_ops, torch.tensor([1, 1e-9, -1]).npu()
before = ops.{0}
torch.use_deterministic_algorithms(True)
print(before.item(), ops.total(x, True).item(), flush=True)
unordered = ops.{0}
torch.use_deterministic_algorithms(False)
unordered.item()
"""


@pytest.mark.parametrize("call", ["total(x, False)", "direct_total(x)"])
def test_an_unordered_sum_raises_only_in_deterministic_mode(call):
    """A kernel's fault spoils its process."""
    done = subprocess.run([sys.executable, "-c", SCRIPT.format(call)], capture_output=True, text=True, check=False)
    assert done.stdout.startswith("0.0 0.0\n") and done.returncode != 0 and "[unordered_sum]" in done.stderr, (
        done.stderr
    )
