"""What a fork's own tests would see of its ops. test_checkout.py runs this through `opgen test`."""

import pytest
import torch
import torch_npu
from torch._subclasses.fake_tensor import FakeTensorMode

X = torch.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize("home", [torch_npu, torch.ops.npu])
def test_the_forks_op_and_meta_replace_the_installed_ones(home):
    torch.testing.assert_close(home.npu_fast_gelu(input=X.npu()).cpu(), (X * 2).half())
    with FakeTensorMode():
        assert home.npu_fast_gelu(torch.empty(3, device="npu")).dtype == torch.float16


def test_an_op_calls_the_forks_other_ops():
    torch.testing.assert_close(torch_npu.npu_twice_the_sums(X.npu()).cpu(), (X.sum(-1) * 2).half())


def test_an_adapters_check_raises():
    with pytest.raises(RuntimeError, match="a scalar has no rows\n.* ERR01001 OPS invalid parameter"):
        torch_npu.npu_row_sums(torch.ones(()).npu())


def test_several_outs_are_one_list_on_one_device():
    low, high = torch.empty(0).npu(), torch.empty(0).npu()
    torch_npu.npu_bounds(X.npu(), out=[low, high])
    torch.testing.assert_close([low.cpu(), high.cpu()], [X - 1, X + 1])
    with pytest.raises(RuntimeError, match="same device"):
        torch_npu.npu_bounds(X, out=[low, high])


def test_a_function_that_torch_npu_hides_raises_only_when_it_is_called():
    torch.testing.assert_close(torch_npu.npu_hidden(X.npu(), False).cpu(), X)
    with pytest.raises(NotImplementedError, match="IsGteDriverVersion"):
        torch_npu.npu_hidden(X.npu(), True)


def test_a_meta_that_does_not_load_says_why():
    with pytest.raises(RuntimeError, match=r"_meta_registrations.py:\d+: AttributeError"):
        torch_npu.npu_hidden(X.to("meta"), True)


def test_a_derivative_that_does_not_compile_costs_only_the_backward():
    with pytest.raises(RuntimeError, match="derivative.*was not built.*no_such_helper"):
        torch_npu.npu_hidden(X.npu().requires_grad_(), False)


def test_an_op_that_was_not_built_says_why():
    with pytest.raises(RuntimeError, match="npu_misspelt was not built.*clnoe"):
        torch_npu.npu_misspelt(X.npu())


def leaf():
    return X.npu().requires_grad_()


def test_a_write_that_would_keep_its_old_history_is_refused():
    for term, total, culprit in [(X.npu(), leaf() * 1, "total"), (leaf(), X.npu(), "term")]:
        with pytest.raises(RuntimeError, match=f"writes total, .* but {culprit} requires grad"):
            torch_npu.npu_add_into(term, total)
        with torch.no_grad():
            torch_npu.npu_add_into(term, total)
        assert torch.equal(total.detach().cpu(), X * 2)


@pytest.mark.parametrize("compiles", [False, True])
def test_a_buffer_stays_outside_the_graph(compiles):
    def tally(x, total):
        return torch.ops.npu.npu_tally(x, total)

    tally = torch.compile(tally, backend="aot_eager", fullgraph=True) if compiles else tally
    x, total = leaf(), X.npu()
    (tally(x, total) + tally(x, total)).sum().backward()
    assert torch.equal(x.grad.cpu(), torch.full_like(X, 2)) and torch.equal(total.cpu(), X * 3)
    assert not total.requires_grad
    with pytest.raises(RuntimeError, match="total requires grad"):
        tally(x, leaf() * 1)


def test_a_write_is_guarded_as_that_of_add_is():
    memory = torch.ones(4).npu()
    with pytest.raises(RuntimeError, match="partly overlaps"):
        torch_npu.npu_add_into(memory[:3], memory[1:])
    with torch.inference_mode():
        frozen = X.npu()
        torch_npu.npu_add_into(frozen, frozen)
    with pytest.raises(RuntimeError, match="inference tensor"):
        torch_npu.npu_add_into(X.npu(), frozen)
    assert torch.equal(frozen.cpu(), X * 2)
    factor = X.npu()
    product = leaf() * factor
    torch_npu.npu_add_into(X.npu(), factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_an_undefined_tensor_is_an_absent_one():
    assert torch.equal(torch_npu.npu_tally_alone(X.npu(), X.npu()).cpu(), X)


def test_what_would_be_undefined_in_the_forks_build_raises():
    rows = list(X.npu())
    assert torch.equal(torch_npu.npu_stacked(rows, 0).cpu(), X)
    for parts, k, message in [(rows[:1], 0, "index 1 is out of range"), (rows, 2**62, "overflows")]:
        with pytest.raises(RuntimeError, match=message):
            torch_npu.npu_stacked(parts, k)
