"""Calls the generated adapters on CPU tensors, and their Meta functions beside them.

test_specs.py runs this in a process of its own, since it defines ops in `npu`. BUILT names the folder
with the generated tree and the library.
"""

import os
import runpy
import sys
import types
from pathlib import Path

import pytest
import torch

BUILT = Path(os.environ["BUILT"])
sys.path.insert(0, str(Path(__file__).parent / "cpu_kernels"))
torch.ops.load_library(BUILT / "adapters.so")
METAS = runpy.run_path(BUILT / "generated/op_plugin/python/meta/_generated_meta_registrations.py")
npu = torch.ops.npu
torch.manual_seed(0)


@pytest.fixture
def calls():
    import kernels

    kernels.calls.clear()
    return kernels.calls


def on_meta(value):
    return torch.utils._pytree.tree_map_only(torch.Tensor, lambda tensor: tensor.to("meta"), value)


def layout(value):
    return torch.utils._pytree.tree_map_only(torch.Tensor, lambda t: (t.shape, t.dtype, t.stride()), value)


def call(op, *args, **kwargs):
    """Runs the adapter, and requires that Meta predicts what it returns."""
    predicted = op(*on_meta(args), **on_meta(kwargs))
    result = op(*args, **kwargs)
    assert layout(result) == layout(predicted)
    return result


def refusal(op, *args, **kwargs):
    """The message with which the adapter and Meta both refuse a call."""
    messages = set()
    for move in (on_meta, lambda value: value):
        with pytest.raises(RuntimeError) as raised:
            op(*move(args), **move(kwargs))
        messages.add(str(raised.value))
    assert len(messages) == 1
    return messages.pop()


@pytest.mark.parametrize("shapes", [((8, 32), (8, 32)), ((3, 1), (2, 1, 4)), ((0, 3), (3,)), ((), (2,))])
def test_add_scales_and_broadcasts(shapes):
    x, y = (torch.randn(shape) for shape in shapes)
    torch.testing.assert_close(call(npu.npu_add_custom, x, y, alpha=0.5), x + 0.5 * y)
    torch.testing.assert_close(call(npu.npu_add_custom, x, y), x + y)


def test_strided_inputs_give_contiguous_outputs():
    x = torch.randn(4, 6).t()
    assert call(npu.npu_add_custom, x, x).is_contiguous()
    grad_x, grad_y = call(npu.npu_add_custom_backward, x, alpha=3)
    torch.testing.assert_close((grad_x, grad_y), (x, 3 * x))


def test_checks_refuse_alike():
    x = torch.ones(2, 3)
    assert refusal(npu.npu_add_custom, x, x.half()) == (
        "npu_add_custom: x and y need the same dtype (x.scalar_type() is float32, y.scalar_type() is float16)"
    )
    assert refusal(npu.npu_add_custom_, x[0], x).startswith(
        "npu_add_custom_: y has to broadcast to the shape of self ("
    )
    assert refusal(npu.npu_top_last, x[0, 0], 1) == "npu_top_last: expected scores.dim() > 0 (scores.dim() is 0)"
    assert refusal(npu.npu_squared_error, x, x, "avg") == "reduction has to be one of none, mean, sum, but is avg"


def test_a_dtype_code_chooses_the_kernel_and_the_dtype(calls):
    x = torch.randn(3, 8)
    assert call(npu.npu_row_quant, x)[0].dtype == torch.int8 and len(calls.pop()) == 4
    y, scale = call(npu.npu_row_quant, x, dst_type=290)
    assert (y.dtype, scale.shape, calls.pop()[3]) == (torch.uint8, (3,), 34)


def test_in_place_and_out_ops_return_their_argument():
    x, out = torch.ones(2, 3), torch.empty(0)
    assert call(npu.npu_add_custom_, x, torch.ones(3), alpha=2) is x
    assert call(npu.npu_scale.out, x, 2, out=out) is out
    torch.testing.assert_close(out, torch.full((2, 3), 6.0))
    torch.testing.assert_close(call(npu.npu_scale, x, 2), out)


@pytest.mark.parametrize("shape", [(5,), (2, 3, 5)])
def test_top_last(shape):
    x = torch.randn(shape)
    torch.testing.assert_close(call(npu.npu_top_last, x, 2), tuple(x.topk(2)))


def test_outputs_exist_on_request():
    x, weight = torch.randn(6, 4).t(), torch.randn(12)[::2]
    expected = torch.native_layer_norm(x, [6], weight, None, 1e-5)
    torch.testing.assert_close(call(npu.npu_layer_norm_last, x, weight, with_statistics=True), expected)
    torch.testing.assert_close(call(npu.npu_layer_norm_last, x, weight), (expected[0], None, None))


def test_lookup_picks_the_shape_and_the_kernel_argument():
    x, target = torch.randn(2, 3), torch.randn(3)
    squared = (x - target) ** 2
    for reduction, expected in {"none": squared, "mean": squared.mean(), "sum": squared.sum()}.items():
        torch.testing.assert_close(call(npu.npu_squared_error, x, target, reduction), expected)


def test_filled_output_starts_at_zero():
    assert call(npu.npu_count_values, torch.tensor([0, 2, 2]), 4).tolist() == [1, 0, 2, 0]


def test_strings_literals_and_casts_reach_the_kernel(calls):
    call(npu.pass_text, torch.ones(2, 2), "模式")
    call(npu.pass_text, torch.ones(2, 2), "", "")
    rest = ('a "b" \\ 算子', ("float", 0.5), ("int32_t", 3), 3, 0.25, 1, None)
    assert calls == [("模式", None, *rest), ("", "", *rest)]


def test_written_tensors_are_copied_back():
    whole = torch.zeros(3, 4)
    call(npu.increment, whole[:, 0], [whole[:, 1], torch.zeros(2)], whole[:, 2])
    call(npu.increment, whole[:, 0], [])
    assert whole.tolist() == [[2, 1, 1, 0]] * 3


def test_locals_reach_the_kernel_as_arguments_do(calls):
    x = torch.ones(1)
    call(npu.pass_locals, x, True, "sum", None, [2, -3])
    assert calls == [(-1, -2, ("int32_t", -1), "sum", None, [2, -3], [x, x], "Float")]


def test_lists_that_op_plugin_does_not_know_become_ones_that_it_does(calls):
    x = torch.ones(1)
    call(npu.pass_lists, x, [True, False], [None, x], None, torch.channels_last)
    assert calls == [(x, [True, False], [None, x], [], 2)]


def test_one_copy_serves_every_name_and_is_what_strides_describe(calls):
    x = torch.zeros(3, 4).t()
    # A size is the caller's business, as it is in Meta.
    assert call(npu.increment_aliases, x, x).shape == (1,)
    assert (x.unique().tolist(), calls[0][2:]) == ([2], (3, True, [3, 1]))


def test_what_would_crash_raises_alike():
    x = torch.ones(4, 3)
    assert call(npu.shard, x, 2, [5, 6, 7]).shape == (2, 1, 6, 7)
    assert refusal(npu.shard, x, 0, [5, 6]) == refusal(npu.shard, x[:, :0], 1, [5, 6]) == "division by zero"
    assert refusal(npu.shard, x, 2, [5]) == "index 1 is out of range for 1 items"


def test_a_symint_op_computes_with_and_passes_plain_numbers(calls):
    a, b = call(npu.takes_symbols, torch.ones(1), 3, [7, 2], None)
    assert (a.shape, b.shape, calls[0][:3]) == ((7, 2), (3, 2, 2), (3, 2, [7, 2]))


def test_scratch_filled_and_absent_outputs(calls):
    x = torch.ones(3, 5)
    filled, grad_bias, placeholder = call(npu.with_extras, x)
    assert (filled.unique().tolist(), grad_bias, placeholder.shape) == ([-1.5], None, (0,))
    assert (calls[0][0].shape, calls[0][0].dtype) == ((3, 4), torch.uint8)
    _, grad_bias, placeholder = call(npu.with_extras, x, torch.ones(5))
    assert (grad_bias.tolist(), placeholder.shape) == ([0] * 5, (2, 3))


def test_text_stays_text(calls, monkeypatch):
    x = torch.ones(1)
    assert call(npu.awkward, x).shape == (2, 3)
    assert call(npu.awkward, x, 4, **{"from": 5}).shape == (4, 5)
    assert calls[0][0] == 'a"b\\c%d'
    assert refusal(npu.awkward, x, 9).startswith('awkward: a "quote", a \\, */ ${x} %s ??/ 算子 (')

    module = types.SimpleNamespace(awkward=lambda: None)
    monkeypatch.setitem(sys.modules, "torch_npu", module)
    runpy.run_path(BUILT / "generated/op_plugin/python/_generated_docs.py")
    assert module.awkward.__doc__.strip().splitlines() == [
        r'torch_npu.awkward(output_size_0, lambda=2, *, from=3, text="a\"b\\c%d") -> Tensor',
        "",
        'Quotes " \' """ and """", a backslash \\n\\, */ ${x} {{ x }} %s 算子"',
    ]
