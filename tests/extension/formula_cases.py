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
