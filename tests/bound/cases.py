"""Autograd through ops that another library owns. test_releases.py runs this on the oldest and a new torch."""

import my_ops  # noqa: F401
import pytest
import torch

OWNER = torch.library.Library("owner", "DEF")
for name in ("bare", "differentiable", "composite"):
    OWNER.define(f"{name}(Tensor x, Tensor? lengths=None) -> Tensor")
for name in ("bare_negated", "differentiable_negated"):
    OWNER.define(f"{name}(Tensor x) -> Tensor")
OWNER.define("multiply(Tensor(a!) state, Tensor factor) -> ()")

# The owner's factors are unlike the package's, so a gradient tells whose code has run.
OWNER.impl("bare", lambda x, lengths=None: x.detach() * 5, "CPU")
OWNER.impl("differentiable", lambda x, lengths=None: x * 7, "Autograd")
OWNER.impl("composite", lambda x, lengths=None: x * 9, "CompositeImplicitAutograd")
OWNER.impl("differentiable_negated", lambda x: x * -3, "Autograd")
OWNER.impl("bare_negated", lambda x: torch.empty_like(x), "Meta")
ops = torch.ops.owner


def by_backward(function, x):
    return torch.autograd.grad(function(x.requires_grad_()).sum(), x)[0].tolist()


def by_torch_func(function, x):
    return torch.func.grad(lambda x: function(x).sum())(x).tolist()


each_way = pytest.mark.parametrize("gradient", [by_backward, by_torch_func])


@each_way
@pytest.mark.parametrize("op", [ops.bare, ops.differentiable, ops.composite])
def test_the_packages_formula_holds_on_an_npu(gradient, op):
    assert gradient(op, torch.ones(2).npu()) == [2, 2]
    assert gradient(lambda x: op(x, torch.ones(4, dtype=torch.int64)), torch.ones(2).npu()) == [6, 6]


@each_way
def test_other_devices_are_left_to_the_owner(gradient):
    assert gradient(ops.differentiable, torch.ones(2)) == [7, 7]
    assert gradient(ops.composite, torch.ones(2)) == [9, 9]
    assert ops.bare(torch.ones(2)).tolist() == [5, 5]


@each_way
def test_with_no_formula_backward_is_the_owners_or_raises(gradient):
    assert gradient(ops.differentiable_negated, torch.ones(2).npu()) == [-3, -3]
    with pytest.raises(RuntimeError, match="derivative for owner::bare_negated is not implemented"):
        gradient(ops.bare_negated, torch.ones(2).npu())


def test_an_op_with_no_formula_still_compiles():
    compiled = torch.compile(lambda x: ops.bare_negated(x), backend="aot_eager", fullgraph=True)
    assert compiled(torch.ones(2).npu()).tolist() == [-1, -1]


def test_a_saved_tensor_that_is_overwritten_is_noticed():
    x, saved = torch.ones(2).npu().requires_grad_(), torch.ones(2).npu()
    loss = (x * saved).sum()
    ops.multiply(saved, saved + 1)
    assert saved.tolist() == [2, 2]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_written_tensor_loses_its_old_history():
    state = torch.ones(2).npu().requires_grad_() * 1
    ops.multiply(state, torch.full([2], 2.0).npu())
    with pytest.raises(RuntimeError, match="derivative for owner::multiply is not implemented"):
        state.sum().backward()
