"""What the corner ops save, and the history that they give. test_extension.py runs this under `opgen host`."""

import gc
import random
import weakref

import corner_ops  # noqa: F401
import pytest
import torch
from torch.utils.checkpoint import checkpoint

ops = torch.ops.corner


def leaf(*values):
    return torch.tensor(values, dtype=torch.float32).npu().requires_grad_()


def saved_by(function, *arguments):
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.tolist()) or tensor, lambda t: t):
        function(*arguments)
    return saved


def derivatives(function, *leaves):
    """The first and second derivatives of the sum of the squares of all that the function gives."""
    loss = sum((value * value).sum() for value in function(*leaves))
    first = torch.autograd.grad(loss, leaves, create_graph=True, materialize_grads=True)
    second = torch.autograd.grad(sum(each.sum() for each in first), leaves, materialize_grads=True)
    return [each.tolist() for each in (*first, *second)]


def test_a_tensor_is_saved_only_for_a_gradient_that_is_needed():
    a, b = leaf(1, 2), leaf(3, 4)
    assert saved_by(ops.product, a, b.detach()) == [[3, 4]]
    assert saved_by(ops.product, a.detach(), b) == [[1, 2]]
    assert saved_by(ops.scale_, a * 1, b.detach()) == [[3, 4]]
    assert saved_by(ops.square_into_, a * 1, b) == [[3, 4]]
    assert saved_by(ops.square_into_, a * 1, b.detach()) == []
    hidden = a * 1
    result = ops.product(hidden, b.detach())
    hidden.add_(1)
    assert torch.autograd.grad(result.sum(), a)[0].tolist() == [3, 4]


@pytest.mark.parametrize("alias", [lambda z: z, lambda z: z.view(2), lambda z: z[:]])
@pytest.mark.parametrize("run", [lambda f, x: f(x), lambda f, x: checkpoint(f, x, use_reentrant=False)])
def test_a_formula_sees_an_input_as_it_was_before_the_op(alias, run):
    def squared(x):
        z = x * 1
        return ops.multiply_into_(alias(z), z)

    x = leaf(3, 4)
    assert torch.autograd.grad(run(squared, x).sum(), x)[0].tolist() == [6, 8]


def step(x, state):
    result = x - state
    state.mul_(x)
    return result


@pytest.mark.parametrize("part", [lambda whole: whole, lambda whole: whole[1:3], lambda whole: whole[::2]])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ops.stepped, step),
        (lambda x, state: ops.scale_(state, x) or x, lambda x, state: (state.mul_(x), x)[1]),
        (lambda x, state: ops.overwrite_(state, x), lambda x, state: state.copy_(x)),
    ],
)
def test_a_written_tensor_gets_new_history(part, ours, theirs):
    def through(op):
        def function(x, start):
            whole = start * 1
            state = part(whole)
            return op(part(x), state), state, whole

        return derivatives(function, leaf(1, 2, 3, 4), leaf(5, 6, 7, 8))

    assert through(ours) == through(theirs)


@pytest.mark.parametrize("part", [lambda whole: whole, lambda whole: whole[:]])
@pytest.mark.parametrize("has_history", [True, False])
def test_backward_raises_through_a_new_value_that_no_formula_covers(part, has_history):
    x, state = leaf(3, 4), leaf(1, 2).requires_grad_(has_history) * 1
    result = ops.stepped_in_secret(x, part(state))
    assert torch.autograd.grad(result.sum(), x)[0].tolist() == [1, 1]
    with pytest.raises(RuntimeError, match="not implemented for the new value of state.*grad_state"):
        torch.autograd.grad(state.sum(), x)


def test_a_buffer_stays_outside_the_graph_but_never_keeps_an_old_history():
    x, buffer = leaf(3, 4), torch.ones(2).npu()
    compiled = torch.compile(ops.stepped_with_buffer, backend="aot_eager", fullgraph=True)
    for op in (ops.stepped_with_buffer, compiled):
        assert torch.autograd.grad(op(x, buffer).sum(), x)[0].tolist() == [1, 1]
    assert (buffer.requires_grad, buffer.tolist()) == (False, [9, 16])
    state = leaf(1, 2) * 1
    assert not ops.stepped_with_buffer(x.detach(), state).requires_grad
    with pytest.raises(RuntimeError, match="new value of state"):
        state.sum().backward()


@pytest.mark.parametrize("part", [lambda whole: whole, lambda whole: whole[:]])
def test_compiled_backward_sees_a_graphs_input_as_it_was_before_the_op(part):
    def twice(x, buffer):
        return ops.weighed_by_buffer(x, part(buffer)) + ops.weighed_by_buffer(x, part(buffer))

    def scaled(x, buffer):
        ops.scale_(part(buffer), x)
        return buffer * 1

    for function, gradient, written in [(twice, [8, 25], [18, 80]), (scaled, [2, 5], [6, 20])]:
        torch.compiler.reset()
        x, buffer = leaf(3, 4), leaf(2, 5).detach()
        result = torch.compile(function, backend="aot_eager", fullgraph=True)(x, buffer)
        assert (torch.autograd.grad(result.sum(), x)[0].tolist(), buffer.tolist()) == (gradient, written)


def test_a_compiled_second_derivative_follows_an_old_value():
    def loss(x):
        state = x * x
        ops.scale_(state, x)
        return state.sum()

    second = torch.func.grad(lambda x: torch.func.grad(loss)(x).sum())
    assert torch.compile(second, backend="aot_eager", fullgraph=True)(leaf(3, 4).detach()).tolist() == [18, 24]


def test_a_returned_argument_gets_its_formula():
    x, constant = leaf(1, 2), torch.ones(2).npu()
    hidden = x * 1
    first, second, _ = ops.handed_back(hidden, constant)
    assert torch.autograd.grad((first + 10 * second).sum(), x, retain_graph=True)[0].tolist() == [32, 32]
    assert torch.autograd.grad(hidden.sum(), x)[0].tolist() == [1, 1]
    assert not constant.requires_grad
    with pytest.raises(RuntimeError, match="derivative for corner::handed_back is not implemented"):
        ops.handed_back.bare(x).sum().backward()


@pytest.mark.parametrize("has_history", [True, False])
def test_a_written_argument_is_returned_as_itself_under_torch_func(has_history):
    def loss(x):
        z = torch.ones_like(x)
        returned = ops.multiply_into_(x if has_history else x.detach(), z)
        returned.mul_(x)
        return z.sum()

    assert torch.func.grad(loss)(leaf(3, 4)).tolist() == ([6, 8] if has_history else [3, 4])


def wave_loss(x):
    return (ops.wave(x)[0] * x).sum()


def by_autograd(function):
    return lambda x: torch.autograd.grad(function(x), x, create_graph=True)[0]


@pytest.mark.parametrize(
    ("outer", "inner"), [(by_autograd, by_autograd), (by_autograd, torch.func.grad), (torch.func.grad, torch.func.grad)]
)
def test_a_second_derivative_does_not_take_a_saved_result_for_a_constant(outer, inner):
    x = leaf(0.5, 1)
    assert [result.requires_grad for result in ops.wave(x)] == [True, False]
    torch.testing.assert_close(inner(wave_loss)(x).cpu(), (x.cos() * x + x.sin()).cpu())
    with pytest.raises(RuntimeError, match="second derivative of corner::wave is not implemented"):
        outer(lambda x: inner(wave_loss)(x).sum())(x)


def test_a_saved_result_with_no_gradient_is_checked_for_writes():
    result, slope = ops.wave(leaf(1, 2))
    slope.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        result.sum().backward()


def test_no_graph_keeps_a_written_tensor_alive():
    gc.disable()
    for write in (lambda z: ops.multiply_into_(z, z), lambda z: ops.stepped(z[:1], z[1:]), lambda z: ops.wave(z)):
        z = leaf(1, 2) * 1
        write(z)
        storage = weakref.ref(z.untyped_storage())
        del z
        assert storage() is None
    gc.enable()


def test_an_inference_tensor_is_written_only_in_inference_mode():
    with torch.inference_mode():
        x = torch.ones(2).npu()
        ops.double_(x)
    with pytest.raises(RuntimeError, match="inference tensor outside InferenceMode"):
        ops.double_(x)
    assert x.tolist() == [2, 2]


def test_one_tensor_cannot_be_written_twice_where_a_gradient_is_needed():
    z = leaf(1, 2) * 1
    with pytest.raises(RuntimeError, match="would write b twice"):
        ops.add_to_both(z, z.view(2))


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_a_write_is_refused_just_where_it_partly_overlaps(mode):
    chance = random.Random(0)

    def some_part(whole):
        cuts = []
        for _ in range(2):
            start, step = chance.randrange(4), chance.choice([1, 1, 2])
            cuts.append(slice(start, start + 2 * step, step))
        return (whole.t() if chance.random() < 0.3 else whole)[tuple(cuts)]

    seen = set()
    with mode():
        places = torch.arange(49.0).reshape(7, 7)
        for _ in range(300):
            whole = places.npu()
            written, read = some_part(whole), some_part(whole)
            ours, theirs = written.cpu().contiguous(), read.cpu().contiguous()
            is_partial = bool(torch.isin(ours, theirs).any()) and not torch.equal(ours, theirs)
            seen.add(is_partial)
            if is_partial:
                with pytest.raises(RuntimeError, match="writes x, which partly overlaps factor"):
                    ops.scale_(written, read)
            else:
                ops.scale_(written, read)
                assert torch.equal(written.cpu(), ours * theirs)
        with pytest.raises(RuntimeError, match="more than one element"):
            ops.scale_(whole[0].expand(2, 7), torch.ones(2, 7).npu())
    assert seen == {True, False}


@pytest.mark.parametrize("writes_the_view", [True, False])
def test_a_view_stays_one_under_torch_func(writes_the_view):
    def gradients(viewed):
        def loss(x, y):
            whole = x * 1
            view = viewed(whole)
            (view if writes_the_view else whole).mul_(y)
            return whole.sum() + 10 * view.sum()

        return [each.tolist() for each in torch.func.grad(loss, (0, 1))(leaf([1, 2], [3, 4]), leaf([5, 6], [7, 8]))]

    assert gradients(ops.viewed) == gradients(torch.t)


def test_each_call_of_a_random_op_draws_anew():
    x = torch.ones(2, 8).npu()
    compiled = torch.compile(lambda y: y * (ops.noise(x) - ops.noise(x)), backend="aot_eager", fullgraph=True)
    assert compiled(x.clone().requires_grad_()).cpu().any()
    for function, randomness in [(ops.noise, "same"), (ops.noise, "error"), (lambda _: ops.noise(x), "different")]:
        with pytest.raises(RuntimeError, match="draws random numbers"):
            torch.vmap(function, randomness=randomness)(x)


def test_a_division_that_overflows_raises():
    with pytest.raises(RuntimeError, match="division overflows"):
        ops.faint(leaf(1), 1, -(2**63), -1).sum().backward()
