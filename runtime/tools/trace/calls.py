"""One call of an op, made on the NPU with kernels that do nothing, and on fake tensors for its Meta."""

from __future__ import annotations

import contextlib
import ctypes
import json
import logging
import os
import sys
from types import FrameType
from typing import Any, Callable, Iterator

import torch
import torch_npu
from torch._subclasses.fake_tensor import FakeTensorMode, UnsupportedOperatorException
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_flatten

from .launches import Json, decode, is_untyped, plain, signatures

# Adapters read only small tensors, such as lengths and indices. The rest are left as they are allocated.
MOST_VALUES = 1 << 16
FRACTAL_NZ = 29
SEED = 12345


def find_op(namespace: str, name: str) -> Any:
    """None if there is no such op."""
    namespace, _, name = name.rpartition("::") if "::" in name else (namespace, "", name)
    base, _, overload = name.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), base, None), overload or "default", None)


def make(value: Any, is_fake: bool) -> Any:
    if isinstance(value, list):
        return [make(item, is_fake) for item in value]
    if not isinstance(value, dict):
        return value
    if "float" in value:
        return float(value["float"])
    dtype = getattr(torch, value["dtype"], None)
    if dtype is None:
        raise TypeError(f"torch {torch.__version__} has no dtype {value['dtype']}")
    return make_tensor(value, dtype, is_fake) if "size" in value else dtype


def make_tensor(sample: Json, dtype: torch.dtype, is_fake: bool) -> torch.Tensor:
    size, strides, device = sample["size"], sample["strides"], "cpu" if sample["on_cpu"] else "npu"
    if sample["nz"] and not is_fake:
        torch_npu.npu.config.allow_internal_format = True
        memory = torch_npu.empty_with_format(size, dtype=dtype, device=device, acl_format=FRACTAL_NZ)
    elif strides is None or 0 in size:
        memory = torch.empty(size, dtype=dtype, device=device)
    else:
        extent = 1 + sum((length - 1) * step for length, step in zip(size, strides))
        memory = torch.empty([extent], dtype=dtype, device=device)
    if not is_fake and sample["elements"]:
        store(memory, torch.tensor(make(sample["elements"], is_fake), dtype=dtype))
    elif not is_fake and 0 < memory.numel() <= MOST_VALUES:
        fill(memory, *(sample["range"] or (1, 2)))
    tensor: torch.Tensor = memory if strides is None else memory.as_strided(size, strides).detach()
    return tensor.requires_grad_(sample["requires_grad"])


def fill(memory: torch.Tensor, low: float, high: float) -> None:
    """With rising values that are the same on every run."""
    values = torch.linspace(low, high, memory.numel() + 1, dtype=torch.float64)[:-1]
    with contextlib.suppress(RuntimeError):  # torch cannot convert to a packed dtype.
        store(memory, (values if memory.is_floating_point() else values.floor()).to(memory.dtype))


def store(memory: torch.Tensor, values: torch.Tensor) -> None:
    """No kernel could copy them, but this memory is the host's."""
    ctypes.memmove(memory.data_ptr(), values.data_ptr(), values.nbytes)


def describe(value: Any) -> Any:
    """A size or a number that depends on data is None."""
    if not isinstance(value, torch.Tensor):
        return None if value is None else {"value": plain(value) if isinstance(value, (int, float, str)) else None}

    def known(numbers: Any) -> list[int | None]:
        return [number if isinstance(number, int) else None for number in numbers]

    return {"size": known(value.shape), "dtype": str(value.dtype)[len("torch.") :], "stride": known(value.stride())}


def leaves(value: Any) -> list[Any]:
    return list(tree_flatten(value)[0])


def first_line(error: BaseException) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__


def as_registered(op: Any, values: Json) -> Json:
    """torch_npu registers a custom op's `self` as `input`, and several out arguments as one list, `out`."""
    names = [formal.name for formal in op._schema.arguments]
    if "self" not in names:
        values = {"input" if name == "self" else name: value for name, value in values.items()}
    outs = [name for name in values if name not in names[:-1]]
    if names[-1:] == ["out"] and len(outs) > 1:
        values = {**{name: values[name] for name in values if name not in outs}, "out": [values[name] for name in outs]}
    return values


class Call:
    def __init__(self, op: Any, values: Json, kernels: ctypes.CDLL) -> None:
        self.op, self.values, self.kernels = op, as_registered(op, values), kernels
        # A tensor is shown under the name that the call gave it.
        self.shown_as = {"input": "self"} if "self" in values and "self" not in self.values else {}

    def arguments(self, is_fake: bool = False) -> Json:
        return {name: make(value, is_fake) for name, value in self.values.items()}

    def results(self, arguments: Json) -> list[Any]:
        # A method's `self` is a name that Python cannot pass by keyword everywhere.
        formals, keywords = self.op._schema.arguments, dict(arguments)
        positional = (
            [keywords.pop(formals[0].name)] if formals and formals[0].name == "self" and "self" in keywords else []
        )
        results = self.op(*positional, **keywords)
        return leaves(results) if self.op._schema.returns else []

    def take_launches(self) -> list[Json]:
        launches: list[Json] = json.loads(self.kernels.opgenTraceTake())
        return launches

    def run_adapter(self, read_log: Callable[[], str]) -> Json:
        results, error, arguments = None, None, {}
        try:
            arguments = self.arguments()
            # A kernel that is given a seed gets the same one on every run.
            torch_npu.npu.manual_seed(SEED)
            self.take_launches()
            results = self.results(arguments)
        except Exception as raised:
            error = first_line(raised)
        noted, owners = self.take_launches(), {}
        named = [(self.shown_as.get(name, name), value) for name, value in arguments.items()]
        named += [(f"result {index}", result) for index, result in enumerate(results or [])]
        for name, value in reversed(named):
            for index, tensor in enumerate(leaves(value)):
                if isinstance(tensor, torch.Tensor) and tensor.numel() > 0:
                    owners[tensor.untyped_storage().data_ptr()] = (
                        f"{name}[{index}]" if isinstance(value, list) else name
                    )
        logged = signatures(self.log(read_log)) if is_untyped(noted) else {}
        described = None if results is None else [describe(result) for result in results]
        return {"kernels": decode(noted, logged, owners), "results": described, "error": error}

    def log(self, read_log: Callable[[], str]) -> str:
        """op-plugin's log names each argument's type. Writing it can launch kernels, so it gets its own run."""
        read_log()
        with contextlib.suppress(Exception), logging_op_plugin():
            self.results(self.arguments())
        self.take_launches()
        return read_log()

    def predicted(self, result: Any) -> Any:
        """Meta cannot know what a random op draws, such as a seed."""
        is_drawn = isinstance(result, (int, float)) and torch.Tag.nondeterministic_seeded in self.op.tags
        return {"value": None} if is_drawn else describe(result)

    def run_meta(self) -> Json:
        outcome: Json = {"meta": None, "meta_error": None, "meta_source": None}

        def note_source(frame: FrameType, event: str, _: object) -> None:
            path = frame.f_code.co_filename
            if event == "call" and os.path.isfile(path) and not path.startswith(MACHINERY):
                outcome["meta_source"] = {"path": path, "line": frame.f_code.co_firstlineno}
                sys.setprofile(None)

        try:
            with FakeTensorMode(allow_fallback_kernels=False, shape_env=ShapeEnv()):
                arguments = self.arguments(is_fake=True)
                sys.setprofile(note_source)
                try:
                    outcome["meta"] = [self.predicted(result) for result in self.results(arguments)]
                finally:
                    sys.setprofile(None)
        except UnsupportedOperatorException:
            outcome["meta_source"] = None
        except Exception as raised:
            outcome["meta_error"] = first_line(raised)
        return outcome


def folder_of(module: Any) -> str:
    return os.path.join(os.path.dirname(str(module.__file__)), "")


# The first function that a fake call enters outside these is the op's Meta.
MACHINERY = (
    folder_of(torch),
    *(os.path.join(folder_of(os), name) for name in os.listdir(folder_of(os)) if "-packages" not in name),
    os.path.dirname(os.path.abspath(__file__)),
    os.path.join(folder_of(torch_npu), "npu"),
    os.path.join(folder_of(torch_npu), "utils"),
)


@contextlib.contextmanager
def logging_op_plugin() -> Iterator[None]:
    context = torch_npu._C._logging._LogContext.GetInstance()
    context.setLogs({"torch_npu.op_plugin": logging.INFO})
    try:
        yield
    finally:
        context.setLogs({"torch_npu.op_plugin": logging.WARNING})
