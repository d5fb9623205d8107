"""What the generated tests check about one call of one op."""

import os
from dataclasses import dataclass

import pytest
import torch
from opgen_references import expected_values, reference_values, written_tensors
from torch.utils._pytree import tree_flatten, tree_map, tree_map_only

# An NPU rounds otherwise than the CPU does, so these are wider than torch's own.
TOLERANCES = {torch.float16: 4e-3, torch.bfloat16: 3e-2, torch.float32: 1e-4}


@dataclass(frozen=True)
class Random:
    """A tensor of random values, from the first bound to below the second."""

    dtype: torch.dtype
    shape: list
    bounds: tuple = ()

    def make(self, generator):
        is_fraction = self.dtype.is_floating_point or self.dtype.is_complex
        low, high = self.bounds or ((-2, 2) if is_fraction else (0, 2 if self.dtype == torch.bool else 10))
        wide = torch.complex128 if self.dtype.is_complex else torch.float64
        values = low + (high - low) * torch.rand(self.shape, dtype=wide, generator=generator)
        return (values if is_fraction else values.floor()).to(self.dtype)


class Call:
    def __init__(self, name, sample, differentiable=()):
        namespace, _, self.name = name.partition("::")
        base, _, overload = self.name.partition(".")
        self.op = getattr(getattr(getattr(torch.ops, namespace), base), overload or "default")
        self.formals = self.op._schema.arguments
        self.sample = sample
        self.differentiable = differentiable

    def arguments(self, device, seed=0):
        """All of the op's arguments, in order. A seed gives the same values on every device."""
        generator = torch.Generator().manual_seed(seed)
        given = [self.sample.get(formal.name, formal.default_value) for formal in self.formals]
        return tree_map_only(Random, lambda random: random.make(generator).to(device), given)

    def split(self, arguments):
        pairs = list(zip(self.formals, arguments))
        keywords = {formal.name: value for formal, value in pairs if formal.kwarg_only}
        return tuple(value for formal, value in pairs if not formal.kwarg_only), keywords

    def run(self, arguments):
        positional, keywords = self.split(arguments)
        results = self.op(*positional, **keywords)
        return [results] if self.op._schema.returns else []

    def outcome(self, arguments):
        return written_tensors(self.op, arguments, self.run(arguments))

    def require_grads(self, arguments):
        """Makes leaves of the differentiable arguments, and returns those. One that the op writes is
        replaced by a copy of its leaf."""
        leaves = []
        for at, formal in enumerate(self.formals):
            if formal.name in self.differentiable:
                leaves += [tensor.requires_grad_() for tensor in tensors_in(arguments[at]) if has_gradient(tensor)]
                if formal.alias_info:
                    arguments[at] = tree_map_only(torch.Tensor, torch.clone, arguments[at])
        return leaves

    def is_served_by_reference(self):
        host = getattr(torch.ops, f"{self.op.namespace}_host")
        return hasattr(host, "was_served") and host.was_served(self.name)


def tensors_in(value):
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]


def has_gradient(tensor):
    return tensor.is_floating_point() or tensor.is_complex()


def assert_same(actual, expected, what):
    assert len(actual) == len(expected), f"{len(actual)} {what}s, where {len(expected)} were expected"
    for at, pair in enumerate(zip(actual, expected)):
        ours, theirs = tree_map_only(torch.Tensor, lambda tensor: tensor.detach().cpu(), pair)
        tolerance = TOLERANCES.get(getattr(theirs, "dtype", None))
        torch.testing.assert_close(
            ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True, msg=lambda text, at=at: f"{what} {at}: {text}"
        )


def skip_on_other_chips(call):
    """An op with a `soc` list says so when the chip is not on it."""
    try:
        call.run(call.arguments("npu"))
    except NotImplementedError as error:
        if "does not run on this chip" not in str(error):
            raise
        pytest.skip(str(error).splitlines()[0])


def values(call, lay_out=lambda tensor: tensor):
    """The op computes what its `reference` does."""
    arguments = tree_map_only(torch.Tensor, lay_out, call.arguments("npu"))
    results = call.run(arguments)
    # The reference has to see the arguments as they were before the call.
    before = call.arguments("cpu")
    earlier = {id(now): then for now, then in zip(tensors_in(arguments), tensors_in(before))}
    expected = expected_values(call.op, before, tree_map(lambda result: earlier.get(id(result), result), results))
    assert_same(written_tensors(call.op, arguments, results), expected, "result")


def strided_values(call):
    """The same, with gaps between the elements of every tensor."""
    values(call, lambda tensor: tensor.new_zeros((*tensor.shape, 2))[..., 1].copy_(tensor))


def gradients(call):
    """The formulas of derivatives.yaml agree with autograd on the `reference`."""
    on_npu, on_cpu = call.arguments("npu"), call.arguments("cpu")
    npu_leaves, cpu_leaves = call.require_grads(on_npu), call.require_grads(on_cpu)
    if not npu_leaves:
        pytest.skip("this sample has no floating-point argument with a formula")
    results = zip(call.outcome(on_npu), reference_values(call.op, on_cpu))
    pairs = [(ours, theirs) for ours, theirs in results if isinstance(ours, torch.Tensor) and ours.requires_grad]
    assert pairs, "no result requires grad"
    generator = torch.Generator().manual_seed(1)
    weights = [Random(ours.dtype, list(ours.shape)).make(generator) for ours, _ in pairs]

    def gradients_of(outputs, leaves):
        moved = [weight.to(output.device) for weight, output in zip(weights, outputs)]
        found = torch.autograd.grad(outputs, leaves, moved, allow_unused=True)
        return [torch.zeros_like(leaf) if gradient is None else gradient for gradient, leaf in zip(found, leaves)]

    npu_outputs, cpu_outputs = zip(*pairs)
    assert_same(gradients_of(npu_outputs, npu_leaves), gradients_of(cpu_outputs, cpu_leaves), "gradient")


def meta(call):
    """The Meta function predicts the sizes, dtypes and strides of the real results."""

    def layouts(device):
        outcome = call.outcome(call.arguments(device))
        return [
            (
                each.shape,
                each.dtype,
                [step for size, step in zip(each.shape, each.stride()) if size > 1 and each.numel()],
            )
            for each in tensors_in(outcome)
        ]

    assert layouts("meta") == layouts("npu")


def opcheck(call):
    """torch's own checks of a custom op, less the one that refuses the `npu` device."""
    arguments = call.arguments("npu")
    call.require_grads(arguments)
    utilities = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")
    torch.library.opcheck(call.op, *call.split(arguments), test_utils=utilities)


def dynamic_compile(call):
    """The op goes through torch.compile in one graph, with symbolic sizes."""
    arguments = call.arguments("npu")
    positional, keywords = call.split(arguments)
    op = call.op
    torch.compiler.reset()
    compiled = torch.compile(lambda: op(*positional, **keywords), backend="aot_eager", dynamic=True, fullgraph=True)
    results = compiled()
    actual = written_tensors(op, arguments, [results] if op._schema.returns else [])
    assert_same(actual, call.outcome(call.arguments("npu")), "result")


def graph_replay(call):
    """A captured graph computes from the values that its inputs have when it is replayed."""
    if os.environ.get("TASK_QUEUE_ENABLE") == "2":
        pytest.skip("torch_npu refuses graphs with TASK_QUEUE_ENABLE=2")
    expected = call.outcome(call.arguments("npu", seed=1))
    if call.is_served_by_reference():
        pytest.skip("a `reference` stands in for this op's kernel, and cannot be captured")
    arguments = call.arguments("npu")
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        actual = call.outcome(arguments)
    for tensor, fresh in zip(tensors_in(arguments), tensors_in(call.arguments("npu", seed=1))):
        if tensor.shape == fresh.shape:
            tensor.copy_(fresh)
    graph.replay()
    torch.npu.synchronize()
    assert_same(actual, expected, "result")
