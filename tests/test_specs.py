"""The project in specs/: its C++ compiles against the real wheels, and its adapters and Meta agree."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
# These have no adapter that could run on the CPU.
COMPILED_ONLY = {"no_tensor", "checked_by_wrapper", "npu_squared_relu"}


@pytest.fixture(scope="module")
def built(tmp_path_factory, repo, opgen):
    """specs/ and the corner cases, generated together so that each file is compiled once."""
    folder = tmp_path_factory.mktemp("built")
    shutil.copytree(repo / "specs", folder / "specs")
    with (folder / "specs/op_plugin_functions.yaml").open("a", encoding="utf-8") as functions:
        functions.write((TESTS / "corner_ops.yaml").read_text(encoding="utf-8"))
    done = opgen("generate", folder / "specs")
    assert done.returncode == 0, done.stderr
    return folder


def test_cpp_compiles_against_the_real_headers(built, repo, cxx):
    sources = sorted((built / "generated").rglob("*.cpp"))
    assert [source.name for source in sources] == ["OpInterface.cpp", "StructKernelNpuOpApi.cpp"]
    for source in sources:
        committed = (repo / source.relative_to(built)).read_text(encoding="utf-8")
        assert set(committed.splitlines()) <= set(source.read_text(encoding="utf-8").splitlines())
    warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda source: cxx.run("-fsyntax-only", *warnings, f"-I{built}/generated", *cxx.flags, source), sources
            )
        )


def registrations(ops):
    lines = []
    for op in ops:
        if op["section"] == "custom":
            base, _, overload = op["name"].partition(".")
            lines.append(f"library.def({json.dumps(op['schema'])});")
            if base not in COMPILED_ONLY:
                suffix = "_out" if overload == "out" else "_symint" if "SymInt" in op["schema"] else ""
                function = f"op_api::{base}{suffix}"
                lines.append(f'library.impl("{op["name"]}", c10::DispatchKey::CPU, unwrapped({function}));')
    return "\n".join(lines)


# torch cannot register a function that takes a mutable optional, so each goes through a lambda.
LIBRARY = """
#include <torch/library.h>
#include "op_plugin/ops/opapi/StructKernelNpuOpApi.cpp"
#include "../specs/csrc/AddCustomBackwardKernelNpuOpApi.cpp"

template <class T> struct ByValue { using type = T; };
template <> struct ByValue<c10::optional<at::Tensor>&> { using type = c10::optional<at::Tensor>; };

template <class Result, class... Arguments>
auto unwrapped(Result (*function)(Arguments...))
{
    return [function](typename ByValue<Arguments>::type... arguments) -> Result { return function(arguments...); };
}

TORCH_LIBRARY(npu, library) { %s }
"""


def test_adapters_run_and_meta_predicts_them(built, opgen, cxx):
    ops = json.loads(opgen("show", built / "specs", "--format", "json").stdout)["ops"]
    source = built / "library.cpp"
    source.write_text(LIBRARY % registrations(ops), encoding="utf-8")
    includes = [f"-I{TESTS}/cpu_kernels", f"-I{built}/generated"]
    libraries = [*cxx.link_flags, "-ltorch_python"]
    cxx.run("-shared", "-fPIC", *includes, *cxx.flags, source, "-o", built / "adapters.so", *libraries)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", TESTS / "run_adapters.py"]
    done = subprocess.run(command, env={**os.environ, "BUILT": str(built)}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
