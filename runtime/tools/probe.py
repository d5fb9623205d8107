"""Describes this Python's torch and torch-npu as JSON, and imports neither."""

from __future__ import annotations

import importlib.util
import json
import mmap
import re
import sys

from ..project.build import find_torch

# The packages that torch_npu imports, each with its module.
NEEDED = {"numpy": "numpy", "pyyaml": "yaml"}


def describe(name: str) -> dict[str, object] | None:
    folder = find_torch.locate(name)
    if folder is None:
        return None
    with find_torch.main_library(name).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        # Two libraries can share pybind11 types only if they were built with the same tag.
        start = data.find(b"__pybind11_internals_v")
        tag = re.match(rb"\w+", data[start : start + 200]) if start >= 0 else None
        # torch's CUDA build claims some settings, and later releases of torch-npu do. torch refuses a second claim.
        if name == "torch":
            claims = (folder / "lib/libc10_cuda.so").exists()
        else:
            claims = data.find(b"configuration parser hook") >= 0
    version = find_torch.version_of(name)
    return {
        "folder": str(folder),
        "version": version,
        "pybind_tag": tag and tag[0].decode(),
        "claims_allocator_settings": claims,
    }


def main() -> None:
    try:
        torch, torch_npu = describe("torch"), describe("torch_npu")
        identity = find_torch.identity() if torch and torch_npu else ""
    except (OSError, ValueError, KeyError, SyntaxError) as error:
        sys.exit(f"torch or torch-npu is damaged, so reinstall it: {error}")
    absent = [package for package, module in NEEDED.items() if importlib.util.find_spec(module) is None]
    packages = {"torch": torch, "torch_npu": torch_npu, "identity": identity, "absent": absent}
    print(json.dumps({"executable": sys.executable, **packages}))


if __name__ == "__main__":
    main()
