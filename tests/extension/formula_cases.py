"""Optionals and division in a package's formulas. test_extension.py runs this under `opgen host`."""

import corner_ops  # noqa: F401
import pytest
import torch
from formula_values import CASES, check


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_formula_gives_its_value(case):
    check(torch.ops.corner, "npu", *case)


@pytest.mark.parametrize(("count", "expected"), [(None, 1), (0, 2), (1, 3)])
def test_an_empty_list_is_not_an_absent_one(count, expected):
    a = torch.ones(1).npu().requires_grad_()
    torch.ops.corner.listed(a, None if count is None else [a.detach()] * count).sum().backward()
    assert a.grad.tolist() == [expected]


def test_all_of_a_lambda_is_guarded():
    def gradient(dims, k):
        a = torch.ones(1).npu().requires_grad_()
        return torch.autograd.grad(torch.ops.corner.looped(a, dims, k).sum(), a)[0].tolist()

    assert gradient([3, 5], 0) == [150]
    faults = [([], 0, "out of range"), ([3], 0, "out of range"), ([2**62], 2, "and 2 overflows")]
    for dims, k, message in [*faults, ([3, 1], -(2**63), "and 1 overflows"), ([3, 2**31], 0, "2147483648 overflows")]:
        with pytest.raises(RuntimeError, match=message):
            gradient(dims, k)
