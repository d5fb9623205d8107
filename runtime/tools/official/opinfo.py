"""Runs PyTorch's OpInfo samples on the CPU, and notes the ATen calls that they make.

A sample cannot be run on the NPU as it is, since one op's unwritten output would feed the next.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import sys
import types
import unittest
from typing import Any, Callable, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from . import unsampled

Listener = Callable[[Any, "dict[str, Any]"], None]
COMPOSITES = ("CompositeImplicitAutograd", "CompositeExplicitAutograd")
# Other dtypes come from changing the calls, which costs far less than a sample does.
DTYPES = (torch.float32, torch.int64, torch.bool, torch.complex64)
# Some OpInfos have thousands of samples.
MOST_SAMPLES = 60


@functools.lru_cache(maxsize=None)
def load() -> list[Any]:
    """torch's test helpers import expecttest for one base class, which no sample uses."""
    stand_in = types.ModuleType("expecttest")
    vars(stand_in).update(TestCase=unittest.TestCase)
    sys.modules.setdefault("expecttest", stand_in)
    try:
        module = importlib.import_module("torch.testing._internal.common_methods_invocations")
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        sys.exit(
            f"PyTorch's OpInfo samples need {package}; install it with `{sys.executable} -m pip install {package}`"
        )
    lists = [name for name in vars(module) if name == "op_db" or (name.startswith("foreach_") and name.endswith("_db"))]
    return [info for name in lists for info in getattr(module, name)]


class Noting(TorchDispatchMode):  # type: ignore[misc]
    """torch_npu may take over an op at any depth, so this also notes the calls that a composite op makes."""

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self.listener = listener

    def __torch_dispatch__(self, op: Any, _: object, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        self.listener(op, {**dict(zip((formal.name for formal in op._schema.arguments), args)), **kwargs})
        has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
        if not op.is_view and not has_kernel(op.name(), "CPU"):
            for key in COMPOSITES:
                if has_kernel(op.name(), key):
                    with self:
                        return op._op_dk(getattr(torch._C.DispatchKey, key), *args, **kwargs)
        return op(*args, **kwargs)


def samples_of(info: Any, requires_grad: bool) -> Iterator[Any]:
    supported = info.supported_backward_dtypes("cpu") if requires_grad else info.supported_dtypes("cpu")
    dtype = next((dtype for dtype in DTYPES if dtype in supported), None)
    # By default a list has twenty tensors, and each would repeat a finding.
    options = {"num_input_tensors": [2]} if info.name.startswith("_foreach") else {}
    # A generator that fails has still given the samples before.
    with contextlib.suppress(Exception):
        if dtype is not None:
            # `sample_inputs` would read the whole stack's source first, which takes longer than the samples do.
            samples = info.sample_inputs_func(info, "cpu", dtype, requires_grad, **options)
            yield from itertools.islice(samples, MOST_SAMPLES)


def of_opinfo(requires_grad: bool) -> Iterator[Callable[[], Any]]:
    for info in load():
        # Samples draw from Python's and NumPy's generators too.
        sys.modules["torch.testing._internal.common_utils"].set_rng_seed(0)
        for sample in samples_of(info, requires_grad):
            yield functools.partial(info.op or info.method_variant, sample.input, *sample.args, **sample.kwargs)


def run_all(listener: Listener) -> None:
    """Composite ops stay whole only in inference mode, and gradient ops show only in a backward pass."""
    for call in itertools.chain(of_opinfo(False), unsampled.calls(lambda *sizes: torch.rand(sizes))):
        with contextlib.suppress(Exception), torch.inference_mode(), Noting(listener):
            call()
    leaves = unsampled.calls(lambda *sizes: torch.rand(sizes, requires_grad=True))
    for call in itertools.chain(of_opinfo(True), leaves):
        with contextlib.suppress(Exception), Noting(listener):
            results = [result for result in tree_leaves(call()) if getattr(result, "requires_grad", False)]
            torch.autograd.backward(results, [torch.ones_like(result) for result in results])
