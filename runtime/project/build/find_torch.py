"""Writes, as CMake variables, how to compile and link against the installed torch and torch-npu."""

import hashlib
import importlib.util
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path


def locate(name: str) -> "Path | None":
    """A package's folder, without importing it: torch takes seconds, and torch_npu does not load without CANN."""
    spec = importlib.util.find_spec(name)
    return None if spec is None or spec.origin is None else Path(spec.origin).parent


def folder_of(name: str) -> Path:
    advice = "Install torch, and the torch-npu of the same version, first."
    return locate(name) or sys.exit(f"{sys.executable} has no {name}. {advice}")


def main_library(name: str) -> Path:
    return folder_of(name) / "lib" / ("libtorch_python.so" if name == "torch" else "libtorch_npu.so")


def version_of(name: str) -> str:
    return str(runpy.run_path(str(folder_of(name) / "version.py"))["__version__"])


def identity() -> str:
    """Changes when torch or torch-npu is installed again, or elsewhere."""
    stamps = [(str(file), file.stat().st_mtime_ns) for file in map(main_library, ("torch", "torch_npu"))]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]


def minor_release() -> str:
    """The installed torch's version as specs list it: 2.10 for 2.10.0."""
    return ".".join(version_of("torch").split(".")[:2])


def conda_root(folder: Path) -> "Path | None":
    return next((root for root in folder.parents if (root / "conda-meta").is_dir()), None)


def cxx_standard(torch_folder: Path) -> str:
    """The standard that torch asks of whatever is built against it."""
    config = torch_folder / "share/cmake/Torch/TorchConfig.cmake"
    stated = re.search(rb"\bCXX_STANDARD (\d+)", config.read_bytes()) if config.is_file() else None
    if stated is None:
        sys.exit(f"{config} is missing or names no C++ standard, so nothing can be built against this torch.")
    return stated[1].decode()


def variables() -> "dict[str, list[str]]":
    torch_folder, npu_folder = folder_of("torch"), folder_of("torch_npu")
    npu_headers = npu_folder / "include"
    headers = [torch_folder / "include", torch_folder / "include/torch/csrc/api/include", npu_headers]
    headers += [npu_headers / "third_party/acl/inc", npu_headers / "third_party/op-plugin"]
    headers.append(Path(sysconfig.get_path("include")))
    # The new ABI has its strings in this namespace. Asking torch would take seconds.
    has_new_abi = b"St7__cxx11" in (torch_folder / "lib/libc10.so").read_bytes()
    options = [f"-D_GLIBCXX_USE_CXX11_ABI={int(has_new_abi)}"]
    # conda keeps headers outside the package: those of torch's dependencies, and in later releases torch's own.
    if root := conda_root(torch_folder):
        options.append(f"-idirafter{root}/include")
        headers.append(root / "include/torch/csrc/api/include")
    libraries = [
        npu_folder / "lib/libtorch_npu.so",
        torch_folder / "lib/libtorch_cpu.so",
        torch_folder / "lib/libc10.so",
    ]
    return {
        "TORCH_VERSIONS": [json.dumps({name: version_of(name) for name in ("torch", "torch_npu")})],
        "TORCH_MINOR_RELEASE": [minor_release()],
        "TORCH_INCLUDE_DIRS": [str(folder) for folder in headers if folder.is_dir()],
        "TORCH_COMPILE_OPTIONS": options,
        "TORCH_LIBRARIES": [*map(str, libraries)],
        "TORCH_PYTHON_LIBRARY": [str(main_library("torch"))],
        "TORCH_CXX_STANDARD": [cxx_standard(torch_folder)],
    }


def main(target: str) -> None:
    if locate("torch") is None and "PYTHONPATH" in os.environ:
        # pip isolates a build through these two variables.
        outside = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
        sys.exit(subprocess.run([sys.executable, *sys.argv], env=outside, check=False).returncode)
    path, first = Path(target), f"# For the installation {identity()}.\n"
    # CMake configures again when the file is written.
    if (
        path.exists()
        and path.stat().st_mtime > os.path.getmtime(__file__)
        and path.read_bytes().startswith(first.encode())
    ):
        return
    lines = [f"set({name} [==[{';'.join(values)}]==])\n" for name, values in variables().items()]
    path.write_text("".join([first, *lines]), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
