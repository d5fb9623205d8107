"""What the generated tests check about one call of one op."""

import os
from contextlib import contextmanager

import opgen_samples
import pytest
import torch
from opgen_calls import Call, is_written
from opgen_comparing import assert_same, differing, has_gradient, is_narrow, skip_if_meaningless, tensors_in
from opgen_isolation import RefusedError
from opgen_poison import Poisoned, fully_written
from opgen_references import reference_values, written_tensors
from opgen_samples import Layout, Random, fetch, is_four_bit, is_on_host, storage_of
from opgen_stand_ins import StandIns
from opgen_transforms import compiled_autograd, sizes_from_data, transformed_gradients
from opgen_variations import Variations
from torch.utils._pytree import tree_map_only


@contextmanager
def naming(layout):
    try:
        yield
    except AssertionError as error:
        if layout is Layout.PLAIN:
            raise
        raise AssertionError(f"{error}\nThe tensors were passed {layout.value}.") from None


@contextmanager
def needing_kernels():
    """What a `reference` filled in has not been checked. A failure still counts, since sizes and dtypes are real."""
    stand_ins = StandIns()
    yield
    if reason := stand_ins.reason():
        pytest.skip(reason)


def accepted_layouts(call):
    """All of them, unless the op itself says that it takes only contiguous tensors."""
    yield from (Layout.PLAIN, Layout.OFFSET)
    for layout in (Layout.GAPS, Layout.TRANSPOSED):
        try:
            call.run(call.arguments("npu", layout=layout))
        except (RuntimeError, ValueError) as error:
            if "contiguous" not in str(error).partition("\n")[0].lower():
                raise
        else:
            yield layout


def poisoned_results(call, layout):
    outputs = call.outputs()

    def run(byte):
        arguments = call.arguments("npu", layout=layout, filled=dict.fromkeys(outputs, byte))
        with Poisoned(byte):
            return call.outcome(arguments)

    return fully_written(run, "result", differing)


def weights_of(outputs):
    """They are the same on every device."""
    draw = opgen_samples.drawing(seed=1)
    return [draw(Random(output.dtype, list(output.shape))).to(output.device) for output in outputs]


def gradients_of(outputs, leaves):
    """Of a weighted sum of the outputs."""
    found = torch.autograd.grad(outputs, leaves, weights_of(outputs), allow_unused=True)
    return [torch.zeros_like(leaf) if gradient is None else gradient for gradient, leaf in zip(found, leaves)]


def requires_grad(result):
    return isinstance(result, torch.Tensor) and result.requires_grad


def poisoned_gradients(call):
    """Gives the gradients, and the reason for which a `reference` computed some of them, if one did."""
    reasons = []

    def run(byte):
        arguments = call.arguments("npu")
        leaves = call.require_grads(arguments)
        with Poisoned(byte):
            outputs = list(filter(requires_grad, call.outcome(arguments)))
            assert outputs, "no result requires grad"
            stand_ins = StandIns()
            found = gradients_of(outputs, leaves)
        reasons.append(stand_ins.reason())
        return found

    return fully_written(run, "gradient", differing), reasons[0]


def assert_autograd_composes(call, expected):
    """Compiled autograd, torch.func.vjp, and vmap over that all give the gradients that plain autograd does."""
    arguments = call.arguments("npu")
    leaves = call.require_grads(arguments)
    results = call.outcome(arguments)
    outputs = list(filter(requires_grad, results))
    with compiled_autograd():
        found = gradients_of(outputs, leaves)
    assert_same(found, expected, "compiled autograd's gradient")

    arguments = call.arguments("npu")
    named = [value for formal, value in zip(call.formals, arguments) if formal.name in call.differentiable]
    primals = list(filter(has_gradient, tensors_in(named)))

    def function(*inputs):
        traced = dict(zip(map(id, primals), inputs))
        values = tree_map_only(torch.Tensor, lambda tensor: traced.get(id(tensor), tensor), arguments)
        # A transformed function may write only what it has made.
        for at, formal in enumerate(call.formals):
            values[at] = tree_map_only(torch.Tensor, torch.clone, values[at]) if is_written(formal) else values[at]
        return [ours for ours, theirs in zip(call.outcome(values), results) if requires_grad(theirs)]

    for name, found in transformed_gradients(function, primals, weights_of(outputs)):
        assert_same(found, expected, f"{name}'s gradient")


def skip_on_other_chips(call):
    """An op with a `soc` list says so when the chip is not on it."""
    try:
        call.run(call.arguments("npu"))
    except NotImplementedError as error:
        if "does not run on this chip" not in str(error):
            raise
        pytest.skip(str(error).splitlines()[0])


def assert_offset_is_heeded(call):
    """With no `reference` to say what the results are, they still cannot depend on where a tensor starts."""

    def results(layout):
        torch.manual_seed(0)
        return [fetch(tensor) for tensor in tensors_in(call.outcome(call.arguments("npu", layout=layout)))]

    def differs_from_usual(layout):
        return any(differing(*pair).any() for pair in zip(results(layout), usual))

    usual = results(Layout.PLAIN)
    # A result that changes from run to run anyway says nothing about the offset.
    if differs_from_usual(Layout.OFFSET) and not any(differs_from_usual(Layout.PLAIN) for _ in range(8)):
        with naming(Layout.OFFSET):
            assert_same(results(Layout.OFFSET), usual, "result")


def assert_values(call, layout):
    with naming(layout):
        arguments = call.arguments("npu", layout=layout)
        results = call.run(arguments)
        expected = call.expected(arguments, results)
        if not expected:
            pytest.skip(f"{call.name} neither returns nor writes anything that could be compared")
        assert_same(poisoned_results(call, layout), expected, "result")
        assert_same(written_tensors(call.op, arguments, results), expected, "result")
    return expected


def written(call):
    """Every element of every result and gradient is written. With a `reference`, its checks see to that."""
    with needing_kernels():
        for layout in accepted_layouts(call):
            with naming(layout):
                poisoned_results(call, layout)
        assert_offset_is_heeded(call)
        arguments = call.arguments("npu")
        if call.require_grads(arguments) and any(map(requires_grad, call.outcome(arguments))):
            assert_autograd_composes(call, poisoned_gradients(call)[0])


def values(call):
    """The op computes what its `reference` does, wherever its tensors start in their storage."""
    with needing_kernels():
        expected = assert_values(call, Layout.PLAIN)
        assert_values(call, Layout.OFFSET)
    skip_if_meaningless(expected, "result")


def strided_values(call):
    """The same, on tensors that are not contiguous."""
    with needing_kernels():
        expected = assert_values(call, Layout.GAPS)
        if Layout.TRANSPOSED in accepted_layouts(call):
            assert_values(call, Layout.TRANSPOSED)
    skip_if_meaningless(expected, "result")


def gradients(call):
    """The formulas of derivatives.yaml agree with autograd on the `reference`."""
    on_npu, on_cpu = call.arguments("npu"), call.arguments("cpu")
    npu_leaves, cpu_leaves = call.require_grads(on_npu), call.require_grads(on_cpu)
    if not npu_leaves:
        pytest.skip("this sample has no floating-point argument with a formula")
    actual, stood_in = poisoned_gradients(call)
    results = list(zip(call.outcome(on_npu), reference_values(call.op, on_cpu)))
    for at, (ours, theirs) in enumerate(results[: len(call.op._schema.returns)]):
        assert call.names_constants or requires_grad(ours) or not requires_grad(theirs), (
            f"result {at} has a gradient in the reference, and the formulas drop it. Read it as grads[{at}], "
            "or give it `false` in output_differentiability"
        )
    cpu_outputs = [theirs for ours, theirs in results if requires_grad(ours)]
    expected = gradients_of(cpu_outputs, cpu_leaves)
    assert_same(actual, expected, "gradient")
    assert_autograd_composes(call, actual)
    # The formulas are checked even if a reference stands in for the forward, but not if one does for the backward.
    if stood_in:
        pytest.skip(stood_in)
    skip_if_meaningless(expected, "gradient")


def assert_predicted(call, predicted, real):
    """Meta has to predict all but the elements of tensors."""

    def essence(result):
        if not isinstance(result, torch.Tensor):
            # Meta cannot know what a random op draws, such as a seed.
            return type(result) if torch.Tag.nondeterministic_seeded in call.op.tags else result
        strides = [stride for size, stride in zip(result.shape, result.stride()) if size > 1 and result.numel()]
        return result.shape, result.dtype, strides

    def spelled(result):
        is_tensor = isinstance(result, torch.Tensor)
        return f"{result.dtype}{list(result.shape)} with strides {list(result.stride())}" if is_tensor else repr(result)

    assert len(predicted) == len(real), f"Meta gives {len(predicted)} results, but the op gives {len(real)}"
    for index, (ours, theirs) in enumerate(zip(predicted, real)):
        wanted = essence(theirs)
        assert essence(ours) == (pytest.approx(wanted, nan_ok=True) if isinstance(wanted, float) else wanted), (
            f"result {index}: Meta gives {spelled(ours)}, but the op gives {spelled(theirs)}"
        )


def meta(call):
    """The Meta function predicts the real results, whatever the inputs' strides."""

    def results(device, layout):
        return call.outcome(call.arguments(device, layout=layout))

    for layout in accepted_layouts(call):
        predicted, real = results("meta", layout), results("npu", layout)
        with naming(layout):
            assert_predicted(call, predicted, real)
    if call.takes_unknown_sizes:
        traced = sizes_from_data(lambda arguments: tensors_in(call.outcome(arguments)), call.arguments("meta"))
        real = [list(tensor.shape) for tensor in tensors_in(results("meta", Layout.PLAIN))]
        assert traced == real, f"on sizes that come from data, Meta gives {traced}, and not {real}"


def explored_meta(call):
    """Meta also predicts the calls that differ from the sample in one thing, and are very probably legal too."""
    if not is_on_host():
        pytest.skip("a made-up call may be illegal, so only the host's kernels get one")
    samples = Variations(call.op._schema).harmless(call.sample)
    return [(made_up_meta, Call(call.given[0], sample)) for sample in samples]


def made_up_meta(call):
    """If either side refuses the call, it is taken to be illegal."""
    try:
        real = call.outcome(call.arguments("npu"))
        torch.npu.synchronize()
    except Exception as error:
        raise RefusedError from error
    made_up = "\nThe call was made up: " + ", ".join(f"{name}={value}" for name, value in call.sample.items())
    try:
        predicted = call.outcome(call.arguments("meta"))
    except Exception as error:
        # Beside another optional, an error about None often means that the two belong together.
        needs_optional = "'NoneType'" in str(error) and Variations(call.op._schema).is_bare(call.sample)
        if isinstance(error, (NameError, TypeError)) or needs_optional:
            raise AssertionError(f"Meta raises {error!r}{made_up}") from None
        raise RefusedError from error
    try:
        assert_predicted(call, predicted, real)
    except AssertionError as error:
        raise AssertionError(f"{error}{made_up}") from None


def opcheck(call):
    """torch's own checks of a custom op, less the one that refuses the `npu` device."""
    arguments = call.arguments("npu")
    if any(is_four_bit(tensor.dtype) for tensor in tensors_in(arguments)):
        pytest.skip("opcheck copies its arguments, which torch cannot do for a 4-bit dtype")
    call.require_grads(arguments)
    utilities = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")
    if any(is_narrow(tensor.dtype) for tensor in tensors_in([arguments, call.outcome(call.arguments("npu"))])):
        # The other two compare tensors on the device, which has no kernel for that.
        utilities = ("test_faketensor",)
    with call.grad_mode():
        torch.library.opcheck(call.op, *call.split(arguments), test_utils=utilities)


def dynamic_compile(call):
    """The op goes through torch.compile in one graph, with symbolic sizes."""
    arguments = call.arguments("npu")
    positional, keywords = call.split(arguments)
    if any(str(tensor.dtype) == "torch.int4" for tensor in tensors_in(arguments)):
        pytest.skip("torch.compile does not take int4 tensors")
    op = call.op
    torch.compiler.reset()
    compiled = torch.compile(lambda: op(*positional, **keywords), backend="aot_eager", dynamic=True, fullgraph=True)
    torch.manual_seed(0)
    with call.grad_mode():
        results = compiled()
    actual = written_tensors(op, arguments, [results] if op._schema.returns else [])
    torch.manual_seed(0)
    assert_same(actual, call.outcome(call.arguments("npu")), "result")


def assert_draws_nothing(call):
    """opgen tags the ops that it sees draw, and torch.compile may merge two calls of any other."""
    arguments = call.arguments("npu")
    before = torch.get_rng_state(), torch.npu.get_rng_state()
    call.run(arguments)
    assert all(map(torch.equal, before, (torch.get_rng_state(), torch.npu.get_rng_state()))), (
        "it draws random numbers, so its entry needs `tags: nondeterministic_seeded`"
    )


def graph_replay(call):
    """A captured graph computes from the values that its inputs have when it is replayed."""
    if torch.Tag.nondeterministic_seeded in call.op.tags:
        pytest.skip("a random op gives other numbers at each replay")
    assert_draws_nothing(call)
    if os.environ.get("TASK_QUEUE_ENABLE") == "2":
        pytest.skip("torch_npu refuses graphs with TASK_QUEUE_ENABLE=2")
    with needing_kernels():
        expected = call.outcome(call.arguments("npu", seed=1))
    if any(tensor.is_cpu for tensor in tensors_in(expected)):
        pytest.skip("a graph does not replay what an op writes on the CPU")
    arguments = call.arguments("npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        actual = call.outcome(arguments)
    for tensor, fresh in zip(tensors_in(arguments), tensors_in(call.arguments("npu", seed=1))):
        # Whole storages, since a tensor whose elements overlap cannot be copied into.
        if tensor.shape == fresh.shape and tensor.stride() == fresh.stride():
            storage_of(tensor).copy_(storage_of(fresh))
    graph.replay()
    torch.npu.synchronize()
    assert_same(actual, expected, "result")
