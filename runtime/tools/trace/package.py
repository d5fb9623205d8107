"""A package that was built without opgen: loading it, and what it has then registered with torch's dispatcher."""

from __future__ import annotations

import importlib
import os
import re
import sys
import traceback
from pathlib import Path
from typing import Callable

import torch
import torch_npu

from .launches import Json
from .linking import Linker

# The dispatch keys under which an adapter may be registered. The first that an op has gives its place.
ADAPTER_KEYS = [
    "PrivateUse1",
    "AutogradPrivateUse1",
    "CompositeExplicitAutogradNonFunctional",
    "CompositeExplicitAutograd",
    "CompositeImplicitAutograd",
]
# What is registered from Python may get one of these places, which are not the package's.
NOWHERE = (os.devnull, os.path.join(os.path.dirname(torch.__file__), ""))
# This exit status tells opgen that what was printed says why the package does not load.
CANNOT_LOAD = 3


def all_ops() -> set[str]:
    return set(torch._C._dispatch_get_all_op_names())


def registrations(dump: str) -> dict[str, tuple[str, int] | None]:
    """The place of the kernel that is in force for each dispatch key, if torch knows one."""
    found = re.findall(r"^(\w+)(?:\[alias\])?: (?:registered at (.+?):(\d+))?.*? :: ", dump, re.M)
    return {key: (path, int(line)) if path and not path.startswith(NOWHERE) else None for key, path, line in found}


class Package:
    def __init__(self, dry_kernels: str, namespace: str, asked: Json) -> None:
        """Loads the `libraries` and then the `modules` of `asked`."""
        self.namespace, self.linker = namespace, Linker(dry_kernels, asked["compiler"])
        self.earlier_ops, self.earlier_orphans = all_ops(), torch._C._dispatch_find_dangling_impls()
        # A package may also give an op of torch_npu's, or of ATen's, an adapter of its own.
        self.earlier_dumps = {op: torch._C._dispatch_dump(op) for op in self.earlier_ops if self.is_in_namespace(op)}
        # Some packages look for their kernels only in a vendor's folder, and only if the file is there.
        os.environ["ASCEND_CUSTOM_OPP_PATH"] = str(Path(dry_kernels).parents[1] / "vendor")
        # A package may start the NPU as it loads. torch_npu would then refuse to go on in a fork, for fear of a driver.
        os.register_at_fork(after_in_child=lambda: setattr(torch_npu.npu, "_original_pid", os.getpid()))
        for library in asked["libraries"]:
            self.load(library, torch.ops.load_library)
        sys.path[:0] = [asked["folder"]] if asked["modules"] else []
        for module in asked["modules"]:
            self.load(module, importlib.import_module)

    def load(self, name: str, how: Callable[[str], object]) -> None:
        try:
            with self.linker.watching():
                how(name)
        except (Exception, SystemExit) as error:
            print(f"cannot load {name}: {explained(error)}", file=sys.stderr, flush=True)
            os._exit(CANNOT_LOAD)

    def is_in_namespace(self, op: str) -> bool:
        return op.startswith(f"{self.namespace}::")

    def describe(self) -> Json:
        dumps = {op: torch._C._dispatch_dump(op) for op in sorted({*all_ops() - self.earlier_ops, *self.earlier_dumps})}
        changed = {op: dump for op, dump in dumps.items() if dump != self.earlier_dumps.get(op)}
        schemas = {op: found[1] for op, dump in changed.items() if (found := re.search(r"^schema: (\w.*)", dump, re.M))}
        orphans = {
            dump.split()[1]: registrations(dump)
            for dump in torch._C._dispatch_find_dangling_impls()
            if dump not in self.earlier_orphans
        }

        def described(op: str) -> Json:
            places = registrations(changed[op])
            meta = self.place(op, places, ["Meta"])
            return {
                "name": op.partition("::")[2],
                # torch prints `Tensor!` in a form that no parser of schemas reads.
                "schema": re.sub(r"\(\$(\d+)! -> \)", r"(own\1!)", schemas[op]),
                "runs_on_npu": any(key in places for key in ADAPTER_KEYS),
                "adapter": self.place(op, places, ADAPTER_KEYS),
                # A call shows the function of a Meta in Python, which is better than its registration.
                "meta": None if meta and meta["path"].endswith(".py") else meta,
            }

        return {
            "defined": list(schemas),
            "ops": [described(op) for op in schemas if self.is_in_namespace(op)],
            "orphans": {op: self.place(op, places, ["Meta"]) for op, places in orphans.items() if "Meta" in places},
        }

    def place(self, op: str, places: dict[str, tuple[str, int] | None], keys: list[str]) -> Json | None:
        """torch knows where a block of registrations starts. The op's own line is the next that quotes its name."""
        known = next((places[key] for key in keys if key in places), None)
        if known is None:
            return None
        path, line = known
        # A relative path starts from where the compiler ran, which is often near the library.
        folders = [Path(), *(folder for file in self.linker.files for folder in file.parents)]
        file = next((folder / path for folder in folders if os.path.isfile(folder / path)), None)
        if file is None or not os.access(file, os.R_OK):
            return {"path": path, "line": line}
        quoted = re.compile(rb"""["'](\w+::)?%b["']""" % re.escape(op.partition("::")[2].encode()))
        lines = file.read_bytes().split(b"\n")
        naming = [number for number in range(line, len(lines) + 1) if quoted.search(lines[number - 1])]
        # In Python, torch knows only where the `Library` was made, which would mislead.
        return {"path": str(file), "line": naming[0] if naming else line} if naming or file.suffix != ".py" else None


def explained(error: BaseException) -> str:
    """The error with its causes, since torch hides the loader's words behind its own, and the package's line."""
    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    said = "; ".join(str(each) if isinstance(each, OSError) else f"{type(each).__name__}: {each}" for each in causes)
    machinery = ("<", *(os.path.dirname(str(file)) for file in (__file__, torch.__file__, importlib.__file__)))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(machinery)]
    return f"{said}, at {frames[-1].filename}:{frames[-1].lineno}" if frames else said
