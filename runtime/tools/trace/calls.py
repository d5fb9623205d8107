"""One call of an op, made on the NPU with kernels that do nothing, and on fake tensors for its Meta."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import json
import logging
import math
import os
import re
import sys
from types import FrameType
from typing import Any, Callable, Iterator

import torch
import torch_npu
from opgen_samples import Layout, Random, absent_dtypes, drawing, newer_dtype
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode, UnsupportedOperatorException
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_flatten, tree_map_only

from .launches import Json, decode, is_untyped, plain, signatures, text

# Adapters read only small tensors, such as lengths and indices. The rest are left as they are allocated.
MOST_VALUES = 1 << 16
SEED = 12345
# The dispatcher lists every backend in some of its errors.
MOST_SAID = 400


def find_op(namespace: str, name: str) -> Any:
    """None if there is no such op."""
    namespace, _, name = name.rpartition("::") if "::" in name else (namespace, "", name)
    base, _, overload = name.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), base, None), overload or "default", None)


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
    # torch_npu adds the time and the process to its errors.
    said = re.sub(r"\[ERROR\] \S+ \(PID:.*?\) ", "", str(error))
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    return f"{type(error).__name__}: {lines[0][:MOST_SAID]}" if lines else type(error).__name__


def as_registered(op: Any, values: Json) -> Json:
    """torch_npu registers a custom op's `self` as `input`, and several out arguments as one list, `out`."""
    names = [formal.name for formal in op._schema.arguments]
    if "self" not in names:
        values = {"input" if name == "self" else name: value for name, value in values.items()}
    outs = [name for name in values if name not in names[:-1]]
    if names[-1:] == ["out"] and len(outs) > 1:
        values = {**{name: values[name] for name in values if name not in outs}, "out": [values[name] for name in outs]}
    return values


def read_sample(sample: str) -> Json:
    """`sample` is Python that opgen wrote, the same as in a generated test."""
    return dict(eval(sample, {"torch": torch, "Random": Random, "newer_dtype": newer_dtype}))


def spelt(sample: Json) -> list[Any]:
    """A sample as pairs in JSON. What is spelt as text, and is no string, stands under the key `spelt`."""

    def value(given: Any) -> Any:
        if isinstance(given, (list, tuple)):
            return [value(item) for item in given]
        return {"spelt": str(given)} if isinstance(given, (Random, torch.dtype, float)) else given

    return [[name, value(given)] for name, given in sample.items()]


@functools.lru_cache(maxsize=None)
def fake_mode() -> FakeTensorMode:
    return FakeTensorMode(allow_fallback_kernels=False, shape_env=ShapeEnv())


def fake(random: Random) -> torch.Tensor:
    """Going round the mode's dispatch makes this ten times as quick."""
    bare = torch.empty(random.shape, dtype=random.dtype, device="meta")
    if random.strides is not None:
        bare = torch.empty_strided(random.shape, random.strides, dtype=random.dtype, device="meta")
    device = torch.device("cpu" if random.on_cpu else "npu:0")
    return FakeTensor(fake_mode(), bare.requires_grad_(random.requires_grad), device)


def warm_up() -> None:
    """The first fake call imports much of torch. Done before forking, it is done once."""
    # torch logs a traceback for each Meta that raises, which takes longer than the call.
    logging.getLogger(FakeTensorMode.__module__).disabled = True
    with fake_mode():
        torch.empty(1).exp()


class Call:
    def __init__(self, op: Any, values: Json, kernels: ctypes.CDLL) -> None:
        self.op, self.values, self.kernels = op, as_registered(op, values), kernels
        # A tensor is shown under the name that the call gave it.
        self.shown_as = {"input": "self"} if "self" in values and "self" not in self.values else {}

    def arguments(self, is_fake: bool = False) -> Json:
        if absent := absent_dtypes(self.values):
            raise TypeError(absent)
        draw = drawing()

        def tensor(random: Random) -> torch.Tensor:
            if is_fake:
                return fake(random)
            if random.nz:
                # A program that has such a tensor allows the format, which also decides that of some results.
                torch_npu.npu.config.allow_internal_format = True
            shape = random.stored_shape()
            is_read = random.elements is not None or math.prod(shape) <= MOST_VALUES
            # torch cannot convert numbers to a quantized dtype, or to plain bits.
            if is_read and not str(random.dtype).startswith(("torch.q", "torch.bits")):
                return random.place(draw(random), "npu", Layout.PLAIN)
            blank = torch.empty(shape, dtype=random.dtype, device="cpu" if random.on_cpu else "npu")
            return random.place(blank, "npu", Layout.PLAIN)

        return {name: tree_map_only(Random, tensor, value) for name, value in self.values.items()}

    def results(self, arguments: Json) -> list[Any]:
        # A method's `self` is a name that Python cannot pass by keyword everywhere.
        formals, keywords = self.op._schema.arguments, dict(arguments)
        positional = (
            [keywords.pop(formals[0].name)] if formals and formals[0].name == "self" and "self" in keywords else []
        )
        results, count = self.op(*positional, **keywords), len(self.op._schema.returns)
        return [results] if count == 1 else list(results or [])

    def traits(self, arguments: Json, results: list[Any]) -> list[tuple[str, str, str]]:
        """What the flat list of results does not show. Each is a kind of finding, what it is about, and a value."""
        tensors = [result for result in leaves(results) if isinstance(result, torch.Tensor)]
        devices = ", ".join("cpu" if tensor.device.type == "cpu" else "npu" for tensor in tensors)
        lengths = [len(result) for result in results if isinstance(result, (list, tuple))]
        traits = [
            ("dtype", "the devices of the results", devices),
            ("presence", "the lengths of the lists", str(lengths)),
        ]
        for formal in self.op._schema.arguments:
            if formal.alias_info and formal.alias_info.is_write and arguments.get(formal.name) is not None:
                sizes = [describe(tensor)["size"] for tensor in leaves(arguments[formal.name]) if tensor is not None]
                if None not in leaves(sizes):
                    traits.append(("size", f"the new sizes of `{formal.name}`", ", ".join(map(str, sizes))))
        return traits

    def shared(self, arguments: Json, results: list[Any]) -> list[str]:
        """The arguments whose memory some result has."""

        def storages(value: Any) -> set[int]:
            tensors = [leaf for leaf in leaves(value) if isinstance(leaf, torch.Tensor)]
            return {tensor.untyped_storage()._cdata for tensor in tensors if tensor.layout == torch.strided}

        returned = storages(results)
        return [self.shown_as.get(name, name) for name, value in arguments.items() if returned & storages(value)]

    def take_launches(self) -> list[Json]:
        launches: list[Json] = json.loads(self.kernels.opgenTraceTake())
        return launches

    def run_adapter(self, read_log: Callable[[], str], in_full: bool) -> Json:
        results, error, arguments, traits, shared = None, None, {}, [], []
        try:
            arguments = self.arguments()
            # A kernel that is given a seed gets the same one on every run.
            torch_npu.npu.manual_seed(SEED)
            self.take_launches()
            returned = self.results(arguments)
            traits, shared = self.traits(arguments, returned), self.shared(arguments, returned)
            results = leaves(returned)
        except Exception as raised:
            error = first_line(raised)
        noted, owners = self.take_launches(), {}
        described = None if results is None else [describe(result) for result in results]
        outcome = {"results": described, "traits": traits, "shared": shared, "error": error}
        if not in_full:
            return {**outcome, "kernels": [{"name": text(launch["name"]), "arguments": []} for launch in noted]}
        named = [(self.shown_as.get(name, name), value) for name, value in arguments.items()]
        named += [(f"result {index}", result) for index, result in enumerate(results or [])]
        for name, value in reversed(named):
            for index, tensor in enumerate(leaves(value)):
                if isinstance(tensor, torch.Tensor) and tensor.numel() > 0:
                    owners[tensor.untyped_storage().data_ptr()] = (
                        f"{name}[{index}]" if isinstance(value, list) else name
                    )
        logged = signatures(self.log(read_log)) if is_untyped(noted) else {}
        return {**outcome, "kernels": decode(noted, logged, owners)}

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

    def run_meta(self, in_full: bool) -> Json:
        outcome: Json = {"meta": None, "meta_error": None, "meta_source": None}

        def note_source(frame: FrameType, event: str, _: object) -> None:
            path = frame.f_code.co_filename
            if event == "call" and os.path.isfile(path) and not path.startswith(MACHINERY):
                outcome["meta_source"] = {"path": path, "line": frame.f_code.co_firstlineno}
                sys.setprofile(None)

        try:
            arguments = self.arguments(is_fake=True)
            with fake_mode():
                sys.setprofile(note_source if in_full else None)
                try:
                    returned = self.results(arguments)
                finally:
                    sys.setprofile(None)
                outcome["meta"] = [self.predicted(result) for result in leaves(returned)]
                outcome["meta_traits"] = self.traits(arguments, returned)
                outcome["meta_shared"] = self.shared(arguments, returned)
        except Exception as raised:
            # torch takes a Meta that raises `NotImplementedError`, as reading a tensor's values does, for none at all.
            is_unsupported = isinstance(raised, UnsupportedOperatorException)
            is_registered = torch._C._dispatch_has_kernel_for_dispatch_key(self.op.name(), "Meta")
            if (is_unsupported and not is_registered) or "no fake impl registered" in str(raised):
                outcome["meta_source"] = None
            else:
                outcome["meta_error"] = first_line(is_unsupported and raised.__context__ or raised)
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
