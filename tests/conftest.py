"""Fixtures for the tests that use opgen from outside: its binary, the corpus and a C++ compiler."""

import functools
import importlib.util
import os
import runpy
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parent.parent
NO_CORPUS = "OPGEN_CORPUS is not set"

# Without this, `import torch` loads torch_npu, which fails where there is no CANN.
os.environ.setdefault("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
# These choose what opgen generates, so a developer's own settings must not reach it.
for variable in ("PYTORCH_VERSION", "_TORCH_NPU_ENABLE_DVM"):
    os.environ.pop(variable, None)


@dataclass(frozen=True)
class Opgen:
    path: Path

    def __call__(self, *args, env=None, **options) -> subprocess.CompletedProcess[str]:
        """Runs opgen. `env` adds to the environment; other options go to `subprocess.run`."""
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 300, **options}
        return subprocess.run([self.path, *map(str, args)], env={**os.environ, **(env or {})}, **options)


@dataclass(frozen=True)
class Compiler:
    flags: list[str]
    link_flags: list[str]

    def run(self, *args, **options) -> subprocess.CompletedProcess[str]:
        """Runs g++ with just these arguments, and requires success. A test adds the flags that it needs."""
        command = ["g++", *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
        assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout}{done.stderr}"
        return done


@functools.cache
def find_torch():
    """The functions with which opgen's own builds find torch."""
    return runpy.run_path(REPO / "runtime/project/build/find_torch.py")


def package_folder(name: str) -> Path:
    """Finds a package without importing it, which torch_npu would not survive."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        pytest.skip(f"{name} is not installed; tests/run installs it")
    return Path(spec.origin).parent


def torch_version() -> str:
    package_folder("torch")
    return find_torch()["minor_release"]()


@pytest.fixture(scope="session")
def repo() -> Path:
    return REPO


@pytest.fixture(scope="session")
def opgen() -> Opgen:
    """The binary that OPGEN names, or else the one that cargo built last."""
    target = Path(os.environ.get("CARGO_TARGET_DIR") or REPO / "target")
    named = os.environ.get("OPGEN")
    paths = [Path(named)] if named else [target / "debug/opgen", target / "release/opgen"]
    built = [path.resolve() for path in paths if path.is_file()]
    if not built:
        pytest.fail(f"{paths[0]} does not exist; run `cargo build`, or set OPGEN")
    return Opgen(max(built, key=lambda path: path.stat().st_mtime))


@pytest.fixture(scope="session")
def corpus() -> Path:
    if not os.environ.get("OPGEN_CORPUS"):
        pytest.skip(NO_CORPUS)
    return Path(os.environ["OPGEN_CORPUS"]).resolve(strict=True)


@pytest.fixture(scope="session")
def cxx() -> Compiler:
    torch_folder, _ = package_folder("torch"), package_folder("torch_npu")
    found = find_torch()["variables"]()
    flags = [f"-std=c++{found['TORCH_CXX_STANDARD'][0]}", *found["TORCH_COMPILE_OPTIONS"]]
    flags.append(f"-DCURRENT_VERSION=V{torch_version().replace('.', 'R')}")
    # As system folders they are searched after a test's own -I, so generated headers win over the wheel's.
    flags += [f"-isystem{folder}" for folder in found["TORCH_INCLUDE_DIRS"]]
    libraries = [torch_folder / "lib"]
    if root := find_torch()["conda_root"](torch_folder):
        # conda keeps torch's dependencies here, and its libraries find them only when loaded from here too.
        libraries.insert(0, root / "lib")
    link_flags = [flag for folder in libraries for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
    return Compiler(flags, [*link_flags, "-ltorch_cpu", "-lc10"])


def fail_if_skipped(report):
    """CI installs all that the tests need but the corpus, so any other skip there leaves something untested."""
    is_skipped = report.skipped and not hasattr(report, "wasxfail")
    if is_skipped and os.environ.get("CI") and not report.longrepr[-1].endswith(NO_CORPUS):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    """The arguments that link a kernel with what it runs on."""
    made = tmp_path_factory.mktemp("machine") / "machine.o"
    command = [
        sys.executable,
        "-B",
        REPO / "runtime",
        "kernel_machine",
        made.parent,
        made,
        "g++",
        "-Wall",
        "-Wextra",
        "-Werror",
    ]
    subprocess.run(command, check=True)
    return ["-x", "none", made, "-ldl"]
