"""Describes this Python's torch and torch-npu as JSON.

It imports neither: torch takes seconds, and torch_npu does not load without CANN or its stand-in.
"""

from __future__ import annotations

import importlib.util
import json
import mmap
import re
import sys
from pathlib import Path

# The packages that torch_npu imports, each with its module.
NEEDED = {"numpy": "numpy", "pyyaml": "yaml"}


def pybind_tag(library: Path) -> str | None:
    """Two libraries can share pybind11 types only if they were built with the same tag."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.find(b"__pybind11_internals_v")
        found = re.match(rb"\w+", data[start : start + 200]) if start >= 0 else None
    return found[0].decode() if found else None


def claims_allocator_settings(folder: Path, library: Path) -> bool:
    """torch's CUDA build claims some, and later releases of torch-npu do. torch refuses a second claim."""
    if folder.name == "torch":
        return (folder / "lib/libc10_cuda.so").exists()
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"configuration parser hook") >= 0


def describe(name: str, library_name: str) -> dict[str, object] | None:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        return None
    folder = Path(spec.origin).parent
    library = folder / "lib" / library_name
    version = re.search(r"""^__version__\b.*?['"](.+?)['"]""", (folder / "version.py").read_text("utf-8"), re.M)
    stat = library.stat()
    return {
        "folder": str(folder),
        "version": version[1] if version else "unknown",
        "pybind_tag": pybind_tag(library),
        "claims_allocator_settings": claims_allocator_settings(folder, library),
        "build": f"{stat.st_size}-{stat.st_mtime_ns}",
    }


def main() -> None:
    # The first entry is the current folder, where a source checkout of torch_npu would hide the wheel.
    sys.path = [entry for entry in sys.path if entry]
    try:
        found = {
            "executable": sys.executable,
            "torch": describe("torch", "libtorch_python.so"),
            "torch_npu": describe("torch_npu", "libtorch_npu.so"),
            "absent": [package for package, module in NEEDED.items() if importlib.util.find_spec(module) is None],
        }
    except (OSError, ValueError) as error:
        sys.exit(f"torch or torch-npu is damaged, so reinstall it: {error}")
    print(json.dumps(found))


if __name__ == "__main__":
    main()
