"""What `opgen record` puts first on PYTHONPATH. Once torch is imported, each call of a custom op is noted.

Each process appends its calls and its machine to a file of its own in OPGEN_RECORD_FOLDER, at once, so that a crash
loses nothing. Nothing here may change what the program does.
"""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import json
import math
import os
import sys
from types import ModuleType
from typing import Any, Iterator

# The namespaces of torch itself.
NOT_CUSTOM = "aten prim prims c10d c10d_functional _c10d_functional profiler quantized inductor _torch_testing".split()
FRACTAL_NZ = 29
seen: set[str] = set()
# The processes that have noted their machine. A fork has a file of its own, and notes it again.
located: set[int] = set()


class UnspellableError(Exception):
    """A value that a file of calls has no spelling for."""


def number(value: Any) -> Any:
    """A symbolic number stands for the value that it was traced with. Asking in any other way would add a guard."""
    value = value.node.hint if hasattr(value, "node") else value
    if not isinstance(value, (int, float)):
        raise UnspellableError
    return value


def dtype_name(dtype: Any) -> str:
    return str(dtype)[len("torch.") :]


def is_fake(value: Any) -> bool:
    """Whether a tensor has no memory of its own, as while torch traces a program. A parameter has."""
    torch = sys.modules["torch"]
    return type(value) not in (torch.Tensor, torch.nn.Parameter)


def tensor(value: Any, notes_cpu: bool) -> str:
    torch = sys.modules["torch"]
    sizes, strides = ([number(item) for item in items] for items in (value.shape, value.stride()))
    words = [f"{dtype_name(value.dtype)}{sizes}"]
    dense = [math.prod(sizes[index + 1 :]) for index in range(len(sizes))]
    if 0 not in sizes and any(size > 1 and own != other for size, own, other in zip(sizes, strides, dense)):
        words.append(f"strides {strides}")
    if value.device.type == "cpu" and notes_cpu:
        words.append("on cpu")
    if value.device.type == "npu" and not is_fake(value) and torch.ops.npu.get_npu_format(value) == FRACTAL_NZ:
        words.append("nz")
    return "'" + " ".join(words + ["requires_grad"] * value.requires_grad) + "'"


def spell(value: Any, ty: Any, length: int | None, notes_cpu: bool) -> str:
    torch = sys.modules["torch"]
    kind = ty.kind()
    if value is None:
        return "null"
    if kind == "OptionalType":
        return spell(value, ty.getElementType(), length, notes_cpu)
    if kind == "ListType":
        items = value if isinstance(value, (list, tuple)) else [value] * (length or 1)
        return "[" + ", ".join(spell(item, ty.getElementType(), None, notes_cpu) for item in items) + "]"
    if kind == "TensorType":
        return tensor(value, notes_cpu)
    if isinstance(value, torch.dtype):
        return dtype_name(value)
    if kind in ("StringType", "DeviceObjType"):
        return json.dumps(str(value), ensure_ascii=False)
    value = number(value)
    if kind == "BoolType" or (kind == "NumberType" and isinstance(value, bool)):
        return "true" if value else "false"
    return repr(float(value) if kind == "FloatType" or isinstance(value, float) else int(value))


def overload(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    torch = sys.modules["torch"]
    if not isinstance(op, torch._ops.OpOverloadPacket):
        return op
    names = op.overloads()
    return getattr(op, torch._C._jit_resolve_packet(op._qualified_op_name, *args, **kwargs) if names[1:] else names[0])


def arguments(formals: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[str]:
    """Those that are not their defaults, as `name: value`."""
    torch = sys.modules["torch"]
    given = {**dict(zip((formal.name for formal in formals), args)), **kwargs}
    if len(given) != len(args) + len(kwargs) or not set(given) <= {formal.name for formal in formals}:
        raise TypeError("the call does not fit its schema")
    # A test of a Meta often leaves all its fake tensors on the CPU, where no adapter would be reached.
    tensors = [leaf for leaf in torch.utils._pytree.tree_flatten(given)[0] if isinstance(leaf, torch.Tensor)]
    notes_cpu = any(leaf.device.type == "npu" for leaf in tensors) or not any(map(is_fake, tensors))
    for formal in formals:
        default = spell(formal.default_value, formal.type, formal.N, notes_cpu) if formal.has_default_value() else None
        text = spell(given[formal.name], formal.type, formal.N, notes_cpu) if formal.name in given else default
        if text is None or (text == "null" != default and formal.type.kind() != "OptionalType"):
            raise TypeError("the call lacks an argument")
        if text != default:
            yield f"{formal.name}: {text}"


def write(**note: dict[str, str]) -> None:
    with open(os.path.join(os.environ["OPGEN_RECORD_FOLDER"], f"{os.getpid():010}.calls"), "a") as file:
        file.write(json.dumps(note) + "\n")


def note_call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    name = op.name().partition("::")[2] if op.namespace in ("npu", "opgen_host") else op.name()
    try:
        values = "{" + ", ".join(arguments(op._schema.arguments, args, kwargs)) + "}"
        note = {"call": {"op": name, "with": values}}
    except UnspellableError:
        note = {"unspellable": {"op": name}}
    if repr(note) not in seen:
        seen.add(repr(note))
        write(**note)


def note_machine() -> None:
    """Asking a real NPU that the program has not opened could open it. A process with none names no machine."""
    torch_npu = sys.modules.get("torch_npu")
    if torch_npu is None or os.getpid() in located:
        return
    if os.environ.get("OPGEN_HOST_RUNTIME") == "1" or torch_npu.npu.is_initialized():
        located.add(os.getpid())
        write(machine={"chip": torch_npu._C._npu_getDeviceName(), "cann": torch_npu._C._get_cann_version("CANN")})


def watch(kind: Any) -> None:
    original = kind.__call__

    def call(op: Any, /, *args: Any, **kwargs: Any) -> Any:
        qualified = op._qualified_op_name if hasattr(op, "_qualified_op_name") else op._name
        if qualified.partition("::")[0] in NOT_CUSTOM or qualified == "npu::get_npu_format":
            return original(op, *args, **kwargs)
        # A call that does not fit its schema is the op's to refuse.
        with contextlib.suppress(Exception):
            note_call(overload(op, args, kwargs), args, kwargs)
        with contextlib.suppress(Exception):
            note_machine()
        results = original(op, *args, **kwargs)
        # An op that takes no tensor may be what opens the NPU.
        with contextlib.suppress(Exception):
            note_machine()
        return results

    kind.__call__ = call


class Watcher:
    """Runs `torch._ops` as Python would have, and then watches its two kinds of op."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == "torch._ops" else None
        if spec is not None:
            loader: Any = spec.loader
            run = loader.exec_module

            def run_and_watch(module: ModuleType) -> None:
                run(module)
                watch(module.OpOverload)
                watch(module.OpOverloadPacket)

            loader.exec_module = run_and_watch
        return spec


def run_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    spec = importlib.machinery.PathFinder.find_spec(
        "sitecustomize", [path for path in sys.path if os.path.abspath(path) != here]
    )
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, Watcher())
run_hidden_sitecustomize()
