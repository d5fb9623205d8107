"""Loads a package's library, or raises an ImportError that says why it cannot be loaded."""

import ctypes
import importlib
import json
import os
from pathlib import Path
from typing import Any

import torch

FOLDER = Path(__file__).parent


def _require_as_built(module: Any) -> None:
    """Neither keeps its C++ interface from one release to the next. A local version, as in 2.7.1+cpu, does."""
    name, built = module.__name__, json.loads((FOLDER / "built_for.json").read_text())[module.__name__]
    if str(module.__version__).partition("+")[0] != built.partition("+")[0]:
        raise ImportError(
            f"{__package__} was built for {name} {built}, but this is {name} {module.__version__}. "
            f"Build it again, or install that {name}."
        )


def _announce_vendors() -> None:
    """The library finds its operators' aclnn entries itself, but CANN looks here for their kernels."""
    vendors = [
        str(vendor) for pattern in ("cann/*/vendors/*/", "vendors/*/") for vendor in sorted(FOLDER.glob(pattern))
    ]
    if vendors:
        os.environ["ASCEND_CUSTOM_OPP_PATH"] = ":".join(filter(None, [*vendors, os.getenv("ASCEND_CUSTOM_OPP_PATH")]))


def _register(library: Path) -> None:
    try:
        torch.ops.load_library(library)
    except OSError as error:
        raise ImportError(f"cannot load {library} with torch {torch.__version__}: {error.__cause__ or error}") from None
    # The library raises its fault only as it first loads.
    ask = ctypes.CDLL(str(library)).opgen_registration_fault
    ask.restype = ctypes.c_char_p
    if fault := ask():
        raise ImportError(f"{__package__}: {fault.decode(errors='replace')}")


def load(namespace: str, *file_names: str) -> None:
    libraries = [FOLDER / name for name in file_names]
    if not libraries[0].exists():
        raise ImportError(
            f"{libraries[0]} does not exist; build the wheel with `pip wheel`, and import the installed package"
        )
    _require_as_built(torch)
    if (FOLDER / "_host.py").exists():
        importlib.import_module("._host", __package__).prepare(namespace)
    _announce_vendors()
    _require_as_built(importlib.import_module("torch_npu"))
    for library in libraries:
        _register(library)
