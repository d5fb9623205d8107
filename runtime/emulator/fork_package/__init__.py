"""Ops built from a fork's checkout. Importing this puts them where the fork's own torch_npu would have them."""

from __future__ import annotations

import ctypes
import importlib
import json
import os
from pathlib import Path
from typing import Any, Callable, NoReturn

import torch

from . import _metas

_FOLDER = Path(__file__).parent
# What is registered lasts only as long as these do.
_KEPT: list[object] = []


class _Unbuilt:
    """Takes an op's place, so that the installed op of its name is not tested by mistake."""

    def __init__(self, message: str):
        self._message = message

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise RuntimeError(self._message)

    def __getattr__(self, overload: str) -> NoReturn:
        raise (AttributeError if overload.startswith("_") else RuntimeError)(self._message)


@ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)  # type: ignore[untyped-decorator]
def _read_option(name: bytes, buffer: int, capacity: int) -> None:
    value = importlib.import_module("torch_npu")._C._npu_getOption(name.decode()) or b""
    ctypes.memmove(buffer, value, min(len(value), capacity - 1))


def _without_backward(op: Any, reason: str) -> Callable[..., Any]:
    def kernel(*arguments: Any, **keywords: Any) -> Any:
        given = torch.utils._pytree.tree_flatten((arguments, keywords))[0]
        if torch.is_grad_enabled() and any(getattr(value, "requires_grad", False) for value in given):
            raise RuntimeError(f"the derivative of {op} was not built: {reason}")
        with torch._C._AutoDispatchBelowAutograd():
            return op(*arguments, **keywords)

    return kernel


def _load() -> None:
    contents = json.loads((_FOLDER / "contents.json").read_text())
    namespace = contents["namespace"]
    if (_FOLDER / "_host.py").exists():
        importlib.import_module("._host", __name__).prepare(namespace)
    # The library finds the operators' aclnn entries itself, but CANN looks here for their kernels.
    if vendors := [str(vendor) for vendor in sorted(_FOLDER.glob("cann/*/vendors/*"))]:
        os.environ["ASCEND_CUSTOM_OPP_PATH"] = ":".join(filter(None, [*vendors, os.getenv("ASCEND_CUSTOM_OPP_PATH")]))
    torch_npu = importlib.import_module("torch_npu")
    code, library = ctypes.CDLL(str(_FOLDER / "ops.so")), torch.library.Library(namespace, "FRAGMENT")
    _KEPT.extend([code, library])
    code.opgen_read_options_with(_read_option)

    ops = {name: _Unbuilt(f"{name} was not built: {reason}") for name, reason in contents["unbuilt"].items()}
    overloads = {}
    for name, op in contents["built"].items():
        for schema, tags in op["schemas"]:
            library.define(schema, tags=[getattr(torch.Tag, tag) for tag in tags if hasattr(torch.Tag, tag)])
        code[op["entry"]]()
        if not op["schemas"]:
            continue
        packet = ops[name] = getattr(getattr(torch.ops, namespace), name)
        for overload in (getattr(packet, overload) for overload in packet.overloads()):
            overloads[overload.name().partition("::")[2]] = overload
            if name in contents["without_backward"]:
                library.impl(overload, _without_backward(overload, contents["without_backward"][name]), "Autograd")
    for name, op in ops.items():
        setattr(torch_npu, name, op)
        setattr(torch.ops.npu, name, op)
    _metas.register([Path(folder) for folder in contents["meta_folders"]], overloads, library)


_load()
