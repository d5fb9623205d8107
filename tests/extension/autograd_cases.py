"""The corner ops under each of PyTorch's ways to differentiate. test_extension.py runs this under `opgen host`."""

import corner_ops  # noqa: F401
import pytest
import torch
from torch._dynamo import compiled_autograd
from torch._dynamo.utils import counters
from torch.autograd import forward_ad

ops = torch.ops.corner


def ramp(*shape):
    return (torch.arange(torch.Size(shape).numel()).reshape(shape) / 4).npu()


def close(actual, expected):
    torch.testing.assert_close(actual.detach().cpu(), expected.detach().cpu())


def test_func_grad_and_its_own_gradient():
    def loss(x):
        return ops.square(ops.exponential(x)).sum()

    close(torch.func.grad(loss)(ramp(3)), 2 * (2 * ramp(3)).exp())
    close(torch.func.grad(lambda x: torch.func.grad(loss)(x).sum())(ramp(3)), 4 * (2 * ramp(3)).exp())


def test_vjp_and_vmap():
    _, pull_back = torch.func.vjp(lambda x, y: ops.sound(x, y, 3), ramp(3), ramp(3))
    close(pull_back(ramp(3))[1], -3 * ramp(3))
    close(torch.func.vmap(torch.func.grad(lambda x: ops.square(x).sum()))(ramp(2, 3)), 2 * ramp(2, 3))
    close(torch.func.jacrev(ops.square)(ramp(3)), torch.diag(2 * ramp(3).cpu()))


def compiled_gradient(function, *shape):
    x = ramp(*shape).requires_grad_()
    loss = function(x).sum()
    with compiled_autograd._enable(torch.compile(backend="aot_eager")):
        loss.backward()
    return x.grad


def test_compiled_autograd_reuses_a_graph_only_where_it_may():
    captures = counters["compiled_autograd"]["captures"]
    for scale, expected in [(2.0, 2), (2.0, 2), (0.0, 0), (None, 1)]:
        gradient = compiled_gradient(lambda x, scale=scale: ops.both_signs(x, scale)[0], 3)
        close(gradient, torch.full([3], float(expected)))
    assert counters["compiled_autograd"]["captures"] == captures + 3


def test_compiled_autograd_with_saved_tensors_and_sizes():
    close(compiled_gradient(ops.square, 3), 2 * ramp(3))
    close(compiled_gradient(ops.exponential, 3), ramp(3).exp())
    for shape in [(2, 3), (4, 3)]:
        close(compiled_gradient(lambda x: ops.total(x, [0]), *shape), torch.ones(shape))


def test_writing_a_view_that_is_not_the_first_argument():
    def gradients(multiply):
        base, factor = ramp(2, 3).requires_grad_(), (ramp(3) + 1).requires_grad_()
        whole = base * 1
        multiply(factor, whole[1])
        return torch.autograd.grad((whole * whole).sum(), [base, factor])

    for ours, theirs in zip(gradients(ops.multiply_into_), gradients(lambda factor, x: x.mul_(factor)), strict=True):
        close(ours, theirs)


def test_a_result_can_be_written_even_if_its_body_returned_a_view():
    x = ramp(3).requires_grad_()
    ops.both_signs(x)[1].mul_(5).sum().backward()
    close(x.grad, torch.full([3], -5.0))


def test_saved_tensors_are_freed_and_checked():
    x = ramp(3).requires_grad_()
    loss = ops.square(x).sum()
    loss.backward()
    with pytest.raises(RuntimeError, match="a second time"):
        loss.backward()
    result = ops.exponential(x)
    result.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        result.sum().backward()


def test_forward_mode_is_refused():
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="corner::square does not support forward"):
        ops.square(forward_ad.make_dual(ramp(3), ramp(3)))
