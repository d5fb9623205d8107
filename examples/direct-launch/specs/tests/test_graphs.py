"""The ops in a model: in order with torch_npu's own, and in each kind of graph."""

import op_extension
import pytest
import torch


class Model(torch.nn.Module):
    def forward(self, x, y):
        return op_extension.ascendc_add(x * 2, y) * 2


def inputs(seed, requires_grad=False):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(8, 2048, generator=generator).npu().requires_grad_(requires_grad) for _ in range(2)]


def assert_right(result, x, y):
    torch.testing.assert_close(result.detach().cpu(), (x.detach().cpu() * 2 + y.detach().cpu()) * 2)


def test_a_launch_keeps_its_place_in_the_queue():
    x, y = inputs(0)
    assert_right(Model()(x, y), x, y)


def test_graphed_callables():
    graphed = torch.npu.make_graphed_callables(Model(), tuple(inputs(0, requires_grad=True)))
    x, y = inputs(1, requires_grad=True)
    result = graphed(x, y)
    assert_right(result, x, y)
    result.sum().backward()
    assert (x.grad.cpu() == 4).all() and (y.grad.cpu() == 2).all()


@pytest.mark.parametrize("backend", ["aot_eager", "npugraph_ex"])
def test_compile(backend):
    torch.compiler.reset()
    compiled = torch.compile(Model(), backend=backend, fullgraph=True)
    # A graph backend captures at the first call, and replays at the second.
    for seed in (2, 3):
        x, y = inputs(seed)
        assert_right(compiled(x, y), x, y)


def test_the_kernel_is_given_only_the_dtype_that_it_was_written_for():
    x, y = inputs(3)
    with pytest.raises(RuntimeError, match="expected y of dtype Float, but got Half"):
        op_extension.ascendc_add(x, y.half())
    with pytest.raises(RuntimeError, match="x has to be float16 or float32 or int32"):
        op_extension.ascendc_add(x.long(), y.long())
