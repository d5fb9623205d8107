"""PyTorch's other ways to differentiate and to trace, each with no compiler behind it, so that it costs little."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

# vmap runs an op once for each item, but not one that writes a tensor, takes a list of them, or returns anything else.
NO_BATCHING = ("Batching rule not implemented", "vmap: inplace arithmetic")


def compiled_autograd() -> Any:
    """Backward is captured as a graph, which then runs as it is."""
    from torch._dynamo import compiled_autograd

    enable = getattr(compiled_autograd, "_enable", None)
    return contextlib.nullcontext() if enable is None else enable(lambda graph: graph)


def transformed_gradients(
    function: Callable[..., list[torch.Tensor]], primals: list[torch.Tensor], weights: list[torch.Tensor]
) -> Iterator[tuple[str, list[torch.Tensor]]]:
    """The gradients of a weighted sum of the function's results, by each transform, with its name."""
    _, pull_back = torch.func.vjp(function, *primals)
    yield "torch.func.vjp", list(pull_back(weights))
    batch = [torch.stack([torch.zeros_like(weight.cpu()), weight.cpu()]).to(weight.device) for weight in weights]
    try:
        gradients = torch.func.vmap(pull_back)(batch)
    except RuntimeError as error:
        if not any(refusal in str(error) for refusal in NO_BATCHING):
            raise
    else:
        yield "torch.func.vmap", [gradient[1] for gradient in gradients]


def sizes_from_data(function: Callable[[Any], list[torch.Tensor]], arguments: Any) -> list[list[int]]:
    """Traces a function as torch.export does where no size is known, and gives its results' sizes for these tensors."""
    from torch._subclasses import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    shapes, values = ShapeEnv(), {}

    def unknown(size: int) -> Any:
        # Broadcasting takes an unknown size not to be 1.
        if size < 2:
            return size
        symbol = shapes.create_unbacked_symint()
        values[symbol.node.expr] = size
        torch._check(symbol >= 0)
        return symbol

    def fake(tensor: torch.Tensor) -> torch.Tensor:
        sizes = [unknown(size) for size in tensor.shape]
        return torch.empty(sizes, dtype=tensor.dtype, device="cpu" if tensor.is_cpu else "npu")

    def value_of(size: Any) -> int:
        return size if isinstance(size, int) else int(size.node.expr.subs(values))

    with FakeTensorMode(shape_env=shapes):
        results = function(tree_map_only(torch.Tensor, fake, arguments))
    for deferred in shapes.deferred_runtime_asserts.values():
        for assertion in deferred:
            assert assertion.expr.subs(values), f"the traced graph asserts {assertion.expr}, but the sizes are {values}"
    return [[value_of(size) for size in result.shape] for result in results]
