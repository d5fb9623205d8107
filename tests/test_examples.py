"""The examples with Ascend C kernels, built through their generated build files and run on the host."""

import shutil
import sys
import zipfile

import pytest
from conftest import package_folder
from extensions import ON_HOST, passed


@pytest.fixture
def example(opgen, repo, tmp_path):
    package_folder("torch_npu")

    def run(command, name, *flags):
        return opgen(command, repo / "examples" / name / "specs", "--out", tmp_path, *ON_HOST, *flags, timeout=900)

    return run


def test_direct_launch(example):
    # The first sample has integers, and so no gradients.
    assert passed(example("test", "direct-launch", "--", "-k", "not sample0-gradients")) == 44


def test_recommendation(example):
    assert passed(example("test", "recommendation")) == 15


def test_cann_operator(opgen, repo, tmp_path):
    """With some operators as other projects write them, and kernels for a device alone, which share this build."""
    package_folder("torch_npu")
    specs, added = tmp_path / "specs", repo / "tests/operators/for_a_device"
    shutil.copytree(repo / "examples/cann-operator/specs", specs)
    shutil.copytree(added, specs, dirs_exist_ok=True)
    with (specs / "op_plugin_functions.yaml").open("a") as functions:
        functions.write((added / "entries.yaml").read_text())
    done = opgen("test", specs, *ON_HOST, timeout=900)
    # No reference has stood in for one of the example's own kernels.
    assert passed(done, skipped=2) == 71 and "\n  test_references_stand_in\n" in done.stdout
    assert "reads 16 bytes past the end of `x`" in done.stdout.partition("= warnings of kernels =")[2]
    assert "\nLoadData is not on the host: enSmallK (" in done.stdout
    assert "an operator's own shape inference runs only in CANN's graphs" in done.stdout


def test_inference_has_a_wheel_for_each_chip(example, opgen, tmp_path):
    assert passed(example("test", "inference", "--soc", "ascend910_93")) == 26
    assert example("build", "inference").returncode == 0
    a3, a2 = sorted((tmp_path / "dist").iterdir())
    assert [wheel.name.split("-")[0] for wheel in (a2, a3)] == ["infer_ops_ascend910b", "infer_ops_ascend910_93"]
    script = """
import infer_ops, torch
x = torch.ones(2, 2).npu()
for call in (lambda: infer_ops.combine_experts([x, x], "sum", x.clone()), lambda: infer_ops.route(x.half())):
    try:
        print(call().sum().item())
    except NotImplementedError as error:
        print(error)
"""

    def on_an_a2(wheel):
        shutil.unpack_archive(wheel, tmp_path / "site", "zip")
        done = opgen("host", "--python", sys.executable, "--", "python", "-c", script, cwd=tmp_path / "site")
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "combine_experts has no kernel for this chip, Ascend910B1" in on_an_a2(a3)
    with_both = on_an_a2(a2).splitlines()
    assert with_both[:2] == [
        "8.0",
        "route does not run on this chip, Ascend910B1 (ascend910b); it is only for ascend910_93",
    ]


def test_a_library_of_chosen_ops(example, tmp_path):
    assert example("build", "inference", "--ops", "combine_experts").returncode == 0
    for soc in ("ascend910b", "ascend910_93"):
        (wheel,) = tmp_path.glob(f"dist/infer_ops_{soc}-*.whl")
        package = zipfile.Path(wheel, "infer_ops/")
        assert "route" not in (package / "__init__.py").read_text(encoding="utf-8")
        kernels = [path.name for path in package.iterdir() if path.name.startswith("libkernel_")]
        assert kernels == [f"libkernel_combine.{soc}.so"]
