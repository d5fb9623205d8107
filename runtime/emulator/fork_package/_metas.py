"""Registers the fork's Meta functions, hand-written and generated, for the ops that were built.

The files are written to be imported by a torch_npu that has all of the fork's ops and no Meta functions yet. So they
are run one statement at a time, with what they register caught on the way. A statement that fails may only
need another torch_npu, and costs only its op. A syntax error would stop any import, and so costs all of them.
"""

from __future__ import annotations

import ast
import re
import sys
import tokenize
import types
from pathlib import Path
from typing import Any, Callable, NoReturn
from unittest import mock

import torch

PACKAGE = f"{__package__}.meta"
# The installed torch_npu has run its own copy of the files. Other namespaces are those of modules that they import.
REGISTERED_ALREADY = ("npu", "aten")
REGISTER_FAKE = torch.library.register_fake
REGISTERED_NAME = re.compile(r"^\s*@.*[\"'](?:npu::)?([\w.]+)[\"']", re.M)


class Caught:
    """The functions that the files register for ops of `npu`, by the op's name with its overload."""

    def __init__(self) -> None:
        self.metas: dict[str, Callable[..., Any]] = {}
        self.fakes: dict[str, Callable[..., Any]] = {}
        self.rules: dict[str, tuple[type, Callable[..., Any]]] = {}
        self.failures: dict[str, str] = {}

    def library_class(self) -> type:
        metas = self.metas

        class Library(torch.library.Library):  # type: ignore[misc]
            def __init__(self, ns: str, kind: str, dispatch_key: str = ""):
                self.ns, self.kind, self.dispatch_key = ns, kind, dispatch_key
                if ns not in REGISTERED_ALREADY:
                    super().__init__(ns, kind, dispatch_key)

            def impl(self, op: Any, function: Callable[..., Any], dispatch_key: str = "", **options: object) -> None:
                if self.ns not in REGISTERED_ALREADY:
                    super().impl(op, function, dispatch_key, **options)
                elif self.ns == "npu" and (dispatch_key or self.dispatch_key) == "Meta":
                    metas[name_of(op)] = function

        return Library

    def register_fake(self, op: Any, function: Any = None, **options: object) -> Any:
        def register(function: Any) -> Any:
            if isinstance(op, str) and not op.startswith("npu::"):
                return REGISTER_FAKE(op, function, **options)
            self.fakes[name_of(op)] = function
            return function

        return register if function is None else register(function)

    def register_torch_dispatch(self, op: Any, kind: type, rule: Callable[..., Any]) -> None:
        self.rules[name_of(op)] = kind, rule

    def fail(self, text: str, place: str, error: BaseException) -> None:
        """`text` is the statement at `place`."""
        self.failures.update(dict.fromkeys(REGISTERED_NAME.findall(text), f"{place}: {type(error).__name__}: {error}"))


def name_of(op: Any) -> str:
    return str(op if isinstance(op, str) else op.name()).rpartition("::")[2]


def run(path: Path, caught: Caught) -> None:
    module = sys.modules[f"{PACKAGE}.{path.stem}"] = types.ModuleType(f"{PACKAGE}.{path.stem}")
    module.__file__, module.__package__ = str(path), PACKAGE
    with tokenize.open(path) as file:
        lines = file.readlines()
    for statement in ast.parse("".join(lines), str(path)).body:
        try:
            exec(compile(ast.Module([statement], []), str(path), "exec"), vars(module))
        except Exception as error:
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            caught.fail("".join(lines[first - 1 : statement.end_lineno]), f"{path}:{first}", error)


def refusal(message: str) -> Callable[..., NoReturn]:
    def meta(*arguments: object, **keywords: object) -> NoReturn:
        raise RuntimeError(message)

    return meta


def register(folders: list[Path], ops: dict[str, Any], library: Any) -> None:
    """Of two files of one name, that of the earlier folder is run."""
    package = sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    package.__path__ = list(map(str, folders))
    files = {path.name: path for folder in reversed(folders) for path in sorted(folder.glob("*.py"))}
    caught = Caught()
    catchers: dict[str, Any] = {
        "Library": caught.library_class(),
        "register_torch_dispatch": caught.register_torch_dispatch,
        **dict.fromkeys(["register_fake", "impl_abstract"], caught.register_fake),
    }
    try:
        with mock.patch.multiple(torch.library, create=True, **catchers):
            for path in files.values():
                run(path, caught)
    except SyntaxError as error:
        caught = Caught()
        caught.failures = dict.fromkeys(ops, f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}")
    for name, op in ops.items():
        if name in caught.rules:
            torch.library.register_torch_dispatch(op, *caught.rules[name], lib=library)
        if name in caught.fakes:
            REGISTER_FAKE(op, caught.fakes[name], lib=library)
        elif name in caught.metas:
            library.impl(op, caught.metas[name], "Meta")
        elif name in caught.failures:
            library.impl(op, refusal(f"the Meta function of {name} does not load: {caught.failures[name]}"), "Meta")
