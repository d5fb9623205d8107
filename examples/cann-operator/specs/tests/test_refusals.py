"""What the entries, CANN's combinations and the tiling function each refuse."""

import cann_ops
import pytest
import torch


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype).npu()


def test_a_check_and_a_dtype():
    with pytest.raises(RuntimeError, match="has to be even"):
        cann_ops.gated_halves(ones(3))
    with pytest.raises(RuntimeError, match="x has to be float16 or float32"):
        cann_ops.gated_halves(ones(4, dtype=torch.int32))


def test_dtypes_that_do_not_go_together():
    with pytest.raises(RuntimeError, match="aclnnGatedHalves refused the call"):
        cann_ops.gated_halves(ones(4), ones(2, dtype=torch.float16))


def test_the_tiling_function():
    with pytest.raises(RuntimeError, match="aclnnAccumulate refused the call"):
        cann_ops.accumulate(ones(4), [ones(5)], [1.0])


def test_nothing_to_compute():
    assert cann_ops.gated_halves(ones(0, 6)).shape == (0, 3)
