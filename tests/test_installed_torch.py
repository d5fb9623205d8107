"""What opgen makes of the torch that it finds. Only its version files are there, so no build gets far."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

TAG = "__pybind11_internals_v5_gcc__"
PAIR = {"torch": "2.7.1+cpu", "torch_npu": "2.7.1.post11"}
SPECS = """\
all_version: [v2.8, v2.10, v2.13]
custom:
  - {func: early(Tensor x) -> Tensor, op_api: v2.8}
  - {func: middle(Tensor x) -> Tensor, op_api: v2.10}
  - {func: late(Tensor x) -> Tensor, op_api: v2.13}
"""


def fake_python(folder, torch, torch_npu, npu_tag=TAG, modules=("numpy", "yaml"), cuda=False, hook=False):
    """A Python with just as much of each package as opgen looks at."""
    venv.create(folder, symlinks=True)
    site = next(folder.glob("lib/python*/site-packages"))
    for name, version, library, tag in [
        ("torch", torch, "torch_python", TAG),
        ("torch_npu", torch_npu, "torch_npu", npu_tag),
    ]:
        if version:
            (site / name / "lib").mkdir(parents=True)
            (site / name / "__init__.py").write_text("raise SystemExit('imported')")
            (site / name / "version.py").write_text(f"__version__ = '{version}'\n")
            (site / name / f"lib/lib{library}.so").write_text(f"\0{tag}\0")
    if cuda:
        (site / "torch/lib/libc10_cuda.so").touch()
    if hook:
        (site / "torch_npu/lib/libtorch_npu.so").write_text("\0device-specific configuration parser hook\0")
    for name in modules:
        (site / f"{name}.py").touch()
    return folder / "bin/python"


def cpu_build(release):
    return f"torch=={release} --index-url https://download.pytorch.org/whl/cpu"


def npu(release):
    return f"--no-deps 'torch-npu=={release}.*'"


@pytest.mark.parametrize(
    ("installed", "problem", "installs"),
    [
        (
            {"torch": None, "torch_npu": None, "modules": []},
            "neither torch nor torch-npu",
            ["torch==2.7.1", npu("2.7.1"), "numpy pyyaml"],
        ),
        ({"torch": None}, "has no torch.", ["torch==2.7.1"]),
        ({"torch": None, "torch_npu": "2.14.0"}, "has no torch.", [cpu_build("2.14.0")]),
        ({"torch_npu": None}, "has no torch-npu.", [npu("2.7.1")]),
        ({"torch": "2.12.1", "torch_npu": None}, "none for torch 2.12.1", [cpu_build("2.12.0"), npu("2.12.0")]),
        ({"torch": "2.14.1", "torch_npu": None}, "none for torch 2.14.1", [cpu_build("2.14.0"), npu("2.14.0")]),
        ({"torch": "2.14.1", "torch_npu": "2.14.0"}, "are for different", [cpu_build("2.14.0")]),
        ({"torch": "2.10.0"}, "torch 2.10.0 and torch-npu 2.7.1.post11 are for different", [npu("2.10.0")]),
        ({"torch": "2.9.1", "torch_npu": None, "cuda": True}, "has no torch-npu.", [npu("2.9.1")]),
        (
            {"torch": "2.10.0", "torch_npu": None, "cuda": True},
            "has no torch-npu.",
            [f"--force-reinstall {cpu_build('2.10.0')}", npu("2.10.0")],
        ),
        (
            {"torch": "2.13.0", "torch_npu": "2.13.0", "cuda": True, "hook": True},
            "CUDA build",
            [f"--force-reinstall {cpu_build('2.13.0')}"],
        ),
        # The first release for 2.10 can still be loaded beside the CUDA build.
        ({"torch": "2.10.0", "torch_npu": "2.10.0", "cuda": True, "modules": ["yaml"]}, "needs numpy", ["numpy"]),
        (
            {"npu_tag": "__pybind11_internals_v4__"},
            f"({TAG} and __pybind11_internals_v4__)",
            ["--force-reinstall torch==2.7.1"],
        ),
        ({"modules": ["numpy"]}, "torch-npu needs pyyaml", ["pyyaml"]),
    ],
)
def test_says_what_to_install(opgen, tmp_path, installed, problem, installs):
    python = fake_python(tmp_path / "a venv", **{**PAIR, **installed})
    done = opgen("host", "--python", python, "--", "true", env={"PYTHONPATH": ""})
    message, *commands = done.stderr.splitlines()
    assert done.returncode == 2 and problem in message, done.stderr
    assert commands == [f"  '{python}' -m pip install {what}" for what in installs]


@pytest.mark.parametrize(
    ("env", "problem"),
    [({"PATH": "", "CXX": ""}, "needs a C++ compiler"), ({"CXX": "no-such-compiler"}, "CXX is `no-such-compiler`")],
)
def test_says_how_to_get_a_compiler(opgen, tmp_path, env, problem):
    done = opgen("host", "--python", fake_python(tmp_path, **PAIR), "--", "true", env={"PYTHONPATH": "", **env})
    assert done.returncode == 2 and problem in done.stderr and "apt install g++" in done.stderr, done.stderr


@pytest.mark.parametrize("version", ["2.7.1", "2.8.0", "2.9.1", "2.10.0", "2.11.0", "2.12.0", "2.13.0", "2.14.0"])
def test_a_new_project_serves_every_release(opgen, tmp_path, version):
    assert opgen("new", "my_ops", cwd=tmp_path).returncode == 0
    done = opgen("generate", tmp_path / "my_ops/specs", "--torch", version)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr


@pytest.fixture
def specs(tmp_path):
    folder = tmp_path / "specs"
    folder.mkdir()
    (folder / "opgen.yaml").write_text("target: extension\nnamespace: my_ops\n")
    (folder / "op_plugin_functions.yaml").write_text(SPECS)
    return folder


def stand_in(installed, listed):
    return (
        f"warning: the specs do not list torch {installed}, so v{listed} stands in for it; "
        f"add v{installed} to `all_version`"
    )


def warnings_of(printed):
    return [line for line in printed.splitlines() if line.startswith("warning: ") and "torch" in line]


@pytest.mark.parametrize(
    ("version", "flags", "op", "warnings"),
    [
        ("2.10.0", [], "middle", []),
        ("2.13.0", [], "late", []),
        ("2.7.1", [], "early", [stand_in("2.7", "2.8")]),
        ("2.12.0", [], "middle", [stand_in("2.12", "2.10")]),
        ("2.12.0", ["--torch", "2.8"], "early", [stand_in("2.12", "2.8")]),
        ("2.14.0", [], "late", [stand_in("2.14", "2.13")]),
        (
            "2.99.0",
            [],
            "late",
            ["warning: torch 2.99.0 is newer than opgen knows (2.14), so the build may fail", stand_in("2.99", "2.13")],
        ),
    ],
)
def test_a_build_takes_the_ops_of_the_nearest_version(opgen, specs, tmp_path, version, flags, op, warnings):
    python = fake_python(tmp_path / "venv", version, version)
    done = opgen("build", specs, "--host", "--python", python, *flags, env={"PYTHONPATH": ""})
    before_the_build, started, _ = done.stderr.partition("building for the host")
    assert started and warnings_of(before_the_build) == warnings, done.stderr
    side_project = tmp_path / "generated/build/chosen"
    project = side_project if side_project.exists() else tmp_path / "generated"
    declared = (project / "csrc/ops.h").read_text()
    assert [name for name in ("early", "middle", "late") if f" {name}(" in declared] == [op]


@pytest.mark.parametrize(
    ("version", "warnings"),
    [
        ("2.13", []),
        ("2.9", [stand_in("2.9", "2.13")]),
        (
            "2.99",
            ["warning: torch 2.99 is newer than opgen knows (2.14), so the build may fail", stand_in("2.99", "2.13")],
        ),
    ],
)
def test_a_build_without_opgen_warns_too(opgen, specs, tmp_path, version, warnings):
    assert opgen("generate", specs).returncode == 0
    found = f"set(TORCH_MINOR_RELEASE {version})"
    (tmp_path / "generated/cmake/find_torch.py").write_text(f"import sys; open(sys.argv[1], 'w').write('{found}')")
    cmake = Path(sys.executable).with_name("cmake")
    done = subprocess.run(
        [cmake, "-S", tmp_path / "generated", "-B", tmp_path / "tree"], capture_output=True, text=True
    )
    assert warnings_of(done.stderr) == warnings, done.stderr
