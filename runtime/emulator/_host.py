"""Only a host build has this module. It keeps the build off real hardware, stands in for the kernels that the host
runtime lacks, and keeps that runtime from answering for the package's own operators.
"""

import collections
import os
import sys
from pathlib import Path
from typing import Any

import torch

# The build installs that module beside this one.
from .opgen_references import (  # type: ignore[import-not-found]
    LIBRARIES,
    OPERATORS,
    REFERENCES,
    expected_values,
    written_tensors,
)

_REGISTRATIONS: "list[object]" = []
# How often each reference has stood in, by the sentence that says so. All packages share it, and tests read it.
_STAND_INS = vars(torch.ops._opgen).setdefault("stand_ins", collections.Counter())


def _register_operators() -> None:
    """Tells the host runtime's GE what a device's would read from the vendor package."""
    for operator in OPERATORS.values():
        parts = [f"{part} {name} {kind}" for part in ("inputs", "outputs") for name, kind, *_ in operator[part]]
        parts += [f"attrs {name} VT_{kind.upper().replace('TYPE', 'DATA_TYPE')}" for name, kind, _ in operator["attrs"]]
        os.environ[f"OPGEN_HOST_PROTOTYPE_{operator['type']}"] = " ".join(parts)


def _hide_unbuilt() -> None:
    """An operator may have the name of one of the host runtime's kernels, which a lookup would find next."""
    folder = Path(__file__).parent
    for name, library in LIBRARIES.items():
        built = list(folder.glob(f"cann/*/vendors/*/op_api/lib/{library}"))
        if not built or not all(path.read_bytes().startswith(b"\x7fELF") for path in built):
            os.environ["OPGEN_HOST_UNBUILT"] = f"{os.environ.get('OPGEN_HOST_UNBUILT', '')} {name} "


def prepare(namespace: str) -> None:
    if os.environ.get("OPGEN_HOST_RUNTIME") != "1":
        raise ImportError(
            f"{__package__} was built with --host, and is not for an NPU. "
            "Run it under `opgen host -- COMMAND`, or build it again without --host."
        )
    _register_operators()
    _hide_unbuilt()

    # Packages that share a namespace share what the first of them registers.
    shared = vars(getattr(torch.ops, f"{namespace}_host"))
    if "references" in shared:
        shared["references"].update({**REFERENCES, **shared["references"]})
        return
    shared["references"] = REFERENCES

    def serve(name: str, kernel: str, arguments: "list[Any]", results: "list[Any]") -> None:
        if name not in REFERENCES:
            raise RuntimeError(f"the host runtime has no {kernel}, and {name} has no `reference` to stand in for it")
        base, _, overload = name.partition(".")
        op = getattr(getattr(getattr(torch.ops, namespace), base), overload or "default")
        targets = written_tensors(op, arguments, results)
        for target, value in zip(targets, expected_values(op, arguments, results)):
            if (target is None) != (value is None) or (target is not None and target.shape != value.shape):
                allocated, computed = (None if each is None else list(each.shape) for each in (target, value))
                raise RuntimeError(
                    f"{name} allocates a result of size {allocated}, but its `reference` gives {computed}"
                )
            if target is not None:
                target.detach().copy_(value)
        sentence = f"the host runtime has no {kernel}, so the values of {name} came from its `reference`"
        if sentence not in _STAND_INS:
            print(f"opgen: {sentence}", file=sys.stderr)
        _STAND_INS[sentence] += 1

    library = torch.library.Library(f"{namespace}_host", "DEF")
    library.define("serve(str op, str kernel, Any[] arguments, Any[] results) -> ()")
    library.impl("serve", serve, "CompositeImplicitAutograd")
    _REGISTRATIONS.append(library)
