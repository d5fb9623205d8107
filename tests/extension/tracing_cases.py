"""The corner ops under autocast, and traced with the Meta of each target. test_extension.py runs this on the host."""

import os
import random
import re
import runpy
import sys

import corner_ops  # noqa: F401
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint
from torch_npu.utils._error_code import ErrCode, _except_handler, ops_error

ops = torch.ops.corner
FORK = torch.library.Library("npu", "FRAGMENT")


@pytest.fixture(scope="module", params=["package", "fork"])
def traced(request):
    """Ops with their C++ Meta, or the same ones with the Python Meta that a fork gets for their entries."""
    if request.param == "package":
        return ops
    for name in os.environ["FORK_OPS"].split():
        for op in (getattr(getattr(ops, name), overload) for overload in getattr(ops, name).overloads()):
            FORK.define(str(op._schema).partition("::")[2])
            FORK.impl(op.name().partition("::")[2], op, "CompositeExplicitAutograd")
    request.config.fork_meta = runpy.run_path(os.environ["FORK_META"])
    return torch.ops.npu


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype).npu()


def exported(function, *counts):
    """`function` gets a tensor to make others like, and sizes that come from data."""

    class Model(torch.nn.Module):
        def forward(self, like, counts):
            sizes = counts.tolist()
            for size in sizes:
                torch._check(size >= 0)
            return function(like, *sizes)

    module = torch.export.export(Model(), (ones(3), torch.tensor(counts)), strict=False).module()
    return lambda *counts: module(ones(3), torch.tensor(counts))


def test_broadcasting_takes_sizes_from_data(traced):
    run = exported(lambda x, a, b: traced.sound(traced.sound(x.new_ones(a, 3), x), x.new_ones(b, 1)), 4, 4)
    assert [run(size, size).shape for size in (6, 1, 0)] == [(6, 3), (1, 3), (0, 3)]
    with pytest.raises(RuntimeError, match="Runtime assertion failed"):
        run(5, 6)


def test_a_check_becomes_an_assertion_in_the_graph(traced):
    def call(x, a, b, c):
        result = traced.conditioned(x.new_ones(a, 3), x.new_ones(b), x.new_ones(c, 3))
        # These are the sizes that Meta gave.
        return tuple(result.shape)

    run = exported(call, 4, 4, 4)
    for counts in [(2, 2, 7), (3, 3, 3), (4, 4, 4), (12, 12, 12), (14, 14, 14)]:
        assert run(*counts) == call(ones(3), *counts)
    for counts in [(4, 6, 4), (1, 1, 1), (5, 5, 5), (8, 8, 8), (2, 2, 13), (2, 2, 11)]:
        with pytest.raises(RuntimeError, match="Runtime assertion failed"):
            run(*counts)
    # torch leaves this one, which has a float in it, to the op.
    with pytest.raises(RuntimeError, match="Runtime assertion failed|unlike"):
        run(4, 4, 6)


def test_an_op_with_no_tensor_is_traced_on_the_npu(traced):
    run = exported(lambda x, count: traced.sevens(2)[0] + x.new_ones(count), 2)
    assert run(3).tolist() == [8, 8, 8]
    compiled = torch.compile(lambda x: x + traced.sevens(3), backend="aot_eager", fullgraph=True)
    assert compiled(ones(3)).tolist() == [8, 8, 8]


def test_a_tensor_may_stay_on_the_cpu(traced):
    x = ones(2).to("npu:1")
    for function in (
        traced.weighted,
        torch.compile(lambda *given: traced.weighted(*given) + x - x, backend="aot_eager"),
    ):
        result = function(torch.tensor([1, 2]), x)
        assert (result.device, result.tolist()) == (x.device, [3, 3])


def test_a_returned_result_is_on_the_device_that_meta_gives(traced):
    x = ones(2).npu()
    assert [result.device.type for result in traced.placed(x, 0)] == ["npu", "cpu"]
    with pytest.raises(RuntimeError, match="a result is on the CPU"):
        traced.placed(x, 1)


SQUARE = torch.tensor([[1.0, 2.0], [4.0, 8.0]])


def test_a_cpu_tensor_is_read_as_a_list_and_results_stay_on_the_cpu(traced):
    def summed(x, dims):
        y, rank, nothing, items = traced.summed_along(x, dims, "mINUS", 0.5)
        return y + y, rank, nothing, *items

    x, mode = SQUARE.to("npu:1"), FakeTensorMode()
    compiled = torch.compile(summed, backend="aot_eager", fullgraph=True)
    for dims in (torch.tensor([0]), torch.tensor([0, 1, 0], dtype=torch.int32)[1::2]):
        sums = -SQUARE.sum(dims.item())
        for y, *others in (summed(x, dims), compiled(x, dims)):
            assert (y.device, y.tolist()) == (x.device, sums.tolist())
            torch.testing.assert_close(others, [torch.tensor(2), torch.empty(0), *sums / 2])
    with mode:
        fakes = summed(mode.from_tensor(x), mode.from_tensor(dims))
    assert [str(fake.device) for fake in fakes] == ["npu:1", "cpu", "cpu", "cpu", "cpu"]


def test_what_is_no_list_no_word_and_no_number_is_refused(traced):
    dims = torch.tensor([0])
    for change, message, devices in [
        ({"dims": dims.npu()}, "expected dims on the CPU, but it is on npu:0", ["npu"]),
        ({"dims": dims.float()}, "expected dims of dtype int32 or int64, but got Float\n.* ERR01002", ["npu"]),
        ({"dims": dims[0]}, "expected dims with 1 dimension, but it has 0", ["npu"]),
        ({"dims": dims[:0]}, r"listed.size\(\) is 0\)\n.* ERR01003", ["npu"]),
        ({"dims": None}, r"listed.size\(\) is 0", ["npu"]),
        ({"scale": float("nan")}, "scale is nan", ["npu", "meta"]),
        ({"scale": -float("inf")}, "scale is -inf", ["npu", "meta"]),
        ({"sign": "MİNUS"}, "sign has to be one of plus, minus, but is mİnus", ["npu", "meta"]),
    ]:
        for device in devices:
            with pytest.raises(RuntimeError, match=message):
                traced.summed_along(SQUARE.to(device), **{"dims": dims, **change})


@pytest.mark.parametrize("device", ["npu", "meta"])
def test_a_refusal_ends_as_torch_npus_own_do(traced, device):
    x = torch.ones(2, device=device)
    calls = [(traced.refusing, (x, code.code), code) for code in ErrCode if 0 < code.code < ErrCode.EXCEPT.code]
    for op, arguments, code in [*calls, (traced.weighted, (x.bool(), x), ErrCode.TYPE)]:
        with pytest.raises(RuntimeError) as raised:
            op(*arguments)
        ending = str(raised.value).splitlines()[1]
        assert re.match(_except_handler.npu_exception, ending)
        assert ending.partition(") ")[2] == ops_error(code).partition(") ")[2]


def test_a_compact_refusal_has_no_code(traced, monkeypatch):
    monkeypatch.setenv("TORCH_NPU_COMPACT_ERROR_OUTPUT", "1")
    with pytest.raises(RuntimeError, match=r"refusing: expected code != 2 \(code is 2\)$"):
        traced.refusing(torch.ones(2, device="meta"), 2)


@pytest.mark.parametrize("low", [torch.float16, torch.bfloat16])
def test_autocast_follows_each_policy(low):
    single, half, whole = ones(2), ones(2, dtype=low), ones(2, dtype=torch.int32)
    with torch.autocast("npu", dtype=low):
        assert [ops.square(x).dtype for x in (single, half, whole)] == [low, low, torch.int32]
        assert ops.exponential(half).dtype == torch.float32
        for promoting in (ops.sound, torch.ops.theirs.defined_by_us.v1):
            assert [promoting(half, y).dtype for y in (half, single)] == [low, torch.float32]
        assert [ops.summed.to(half, dtype).dtype for dtype in (None, low)] == [torch.float32, low]
        assert [ops.summed.default(x).dtype for x in (half, whole)] == [torch.float32, torch.int32]
        assert ops.negate(single).dtype == torch.float32
    assert [op(half).dtype for op in (ops.exponential, ops.summed.default)] == [low, low]


def test_autocast_keeps_gradients_and_what_an_op_writes():
    x, written = ones(2).requires_grad_(), ones(2)
    with torch.autocast("npu", dtype=torch.bfloat16):
        ops.square(x).sum().backward()
        # The factor is rounded, and the product is not.
        assert ops.multiply_into_(ones(2) + 2**-10, written.add_(2**-10)) is written
    assert (x.grad.dtype, x.grad.tolist(), written.tolist()) == (torch.float32, [2, 2], [1 + 2**-10] * 2)


def test_ops_have_their_tags():
    seeded = torch.Tag.nondeterministic_seeded
    for op in (ops.noise, torch.ops.theirs.noise):
        assert op.default.tags == [torch.Tag.pointwise, seeded]
    assert [op.default.tags for op in (ops.shaken, ops.exponential, ops.both_signs)] == [[seeded], [], []]


def test_a_compiled_checkpoint_draws_the_same_numbers_again():
    def scaled(weight):
        return checkpoint(lambda inner: inner * ops.noise(inner.detach()), weight, use_reentrant=False)

    weight = ones(16).requires_grad_()
    drawn = torch.compile(scaled, backend="aot_eager", fullgraph=True)(weight)
    drawn.sum().backward()
    assert weight.grad.tolist() == drawn.tolist() and len(set(drawn.tolist())) > 1


def layouts():
    """Tensors in channels-last, and seeded ones that are permuted, sliced and expanded."""
    yield torch.arange(48.0).npu().view(2, 3, 4, 2).permute(0, 3, 1, 2)
    yield ones(0, 3).view(3, 0)
    rng = random.Random(0)
    for _ in range(40):
        sizes = [rng.randint(1, 4) for _ in range(rng.randint(1, 4))]
        x = torch.arange(float(torch.Size(sizes).numel())).npu().view(sizes)
        x = x[tuple(slice(rng.randrange(min(size, 2)), None, rng.choice([1, 1, 2])) for size in sizes)]
        x = x.permute(rng.sample(range(x.dim()), x.dim()))
        yield x.expand([rng.choice([1, 3]) if size == 1 else size for size in x.shape])


def layout_of(tensor):
    """A stride means nothing along a dimension of one element, or in an empty tensor."""
    strides = [stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]
    return tensor.shape, tensor.storage_offset(), strides if tensor.numel() else None


def are_apart(tensors):
    return not any(torch._C._is_alias_of(a, b) for place, a in enumerate(tensors) for b in tensors[:place])


def test_results_have_metas_strides_and_memory_of_their_own(traced):
    calls = [(traced.left_early, how) for how in range(4)] + [(traced.laid_out, how) for how in range(2)]
    for x in layouts():
        meta = torch.empty(1024, device="meta").as_strided(x.shape, x.stride(), x.storage_offset())
        mode = FakeTensorMode()
        fake = mode.from_tensor(x)
        for op, how in calls:
            real, of_meta = tree_leaves(op(x, how)), tree_leaves(op(meta, how))
            with mode:
                of_fake = tree_leaves(op(fake, how))
            for given, results in ((x, real), (meta, of_meta), (fake, of_fake)):
                call = (op, how, x.shape, x.stride(), given.device)
                assert list(map(layout_of, results)) == list(map(layout_of, real)), call
                assert are_apart([given, *results]), call
            expected = [x.cpu()] * 7 + list(x.cpu())
            assert all(torch.equal(result.cpu(), values) for result, values in zip(real, expected, strict=False))


def test_a_tensor_is_transposed_where_torch_npu_finds_it_so(traced):
    """Its Meta functions have the private test. A refusal of one of its adapters shows what the shared one found."""
    by_strides = sys.modules["torch_npu.op_plugin.meta._meta_registrations"].is_transpose_last_two_dims
    sizes = [(1, 1), (1, 3), (3, 1), (2, 3), (4, 2, 3), (2, 4, 2, 3), (2,) * 6, (2,) * 7]
    whole = [ones(*size).mT for size in sizes]
    parts = [ones(4, 2, 3).mT[::2], ones(4, 2, 3).mT[:2], ones(4, 3).t()[:, :2], ones(6).view(2, 3).t()]
    answers = set()
    for x in [*whole, *parts, *layouts()]:
        with pytest.raises(RuntimeError) as raised:
            torch.ops.npu.npu_weight_quant_batchmatmul(ones(*[999] * min(x.dim(), 2)), x, x)
        by_storage = x.dim() > 1 and x.numel() > 0 and f"weight_k_dim is {8 * x.size(-2)}\n" in str(raised.value)
        assert traced.turned(x).tolist() == [by_storage] * (1 + by_strides(x)), (x.shape, x.stride())
        assert len(traced.turned(torch.empty_strided(x.shape, x.stride(), device="meta"))) == 1 + by_strides(x)
        answers.add((by_strides(x), by_storage))
    assert len(answers) == 4

    graphs = []
    compiled = torch.compile(
        lambda x: traced.turned(x).shape, backend=lambda graph, _: graphs.append(graph) or graph, dynamic=True
    )
    calls = [ones(5, 3, 4).mT, ones(6, 8, 7).mT, ones(5, 3, 4), ones(6, 8, 7)]
    assert [compiled(x)[0] for x in calls] == [2, 2, 1, 1] and len(graphs) <= 2


def test_a_copy_a_reordered_output_and_a_declared_view_keep_their_strides(traced):
    x = ones(2, 3, 4).transpose(0, 1)
    for how in range(2):
        plain, copy, turned = traced.laid_out(x, how)[:3]
        assert (plain.stride(), copy.stride(), turned.stride()) == ((8, 4, 1), (4, 12, 1), (1, 3, 6))
    for given in (x, x.to("meta")):
        view = traced.viewed(given)
        assert view.stride() == (1, 12, 4) and not are_apart([given, view])
