"""Extensions, built through their generated build files and run on real torch-npu."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import package_folder
from extensions import ON_HOST, PYTEST, WITH_BISHENG, passed

CORNERS = Path(__file__).parent / "extension"


@pytest.fixture(scope="module", autouse=True)
def needs_torch_npu():
    package_folder("torch_npu")


@pytest.fixture(scope="module")
def example_out(tmp_path_factory):
    return tmp_path_factory.mktemp("example")


@pytest.mark.parametrize("queue", "012")
def test_the_example_passes_its_generated_tests(opgen, repo, example_out, queue):
    # torch_npu has no graphs in mode 2, and a reference that stands in for a kernel cannot be captured.
    selection = "not graph_replay" if queue == "2" else "not (graph_replay and hardswish)"
    arguments = [repo / "examples/extension/specs", "--out", example_out, *ON_HOST, "--", "-k", selection]
    assert passed(opgen("test", *arguments, env={"TASK_QUEUE_ENABLE": queue}, timeout=900)) >= 55


def test_a_host_build_refuses_to_load_elsewhere(opgen, repo, example_out):
    done = opgen("build", repo / "examples/extension/specs", "--out", example_out, *ON_HOST, timeout=900)
    assert done.returncode == 0, done.stderr
    (wheel,) = (example_out / "dist").iterdir()
    assert "-0host-" in wheel.name
    site = example_out / "elsewhere"
    shutil.unpack_archive(wheel, site, "zip")
    done = subprocess.run([sys.executable, "-c", "import example_ops"], cwd=site, capture_output=True, text=True)
    assert "example_ops was built with --host, and is not for an NPU" in done.stderr


def test_a_forks_adapters_run_on_the_host(opgen, repo, tmp_path):
    assert passed(opgen("test", repo / "specs", "--out", tmp_path, *ON_HOST, timeout=900)) >= 60
    on_host = (tmp_path / ".opgen-host/csrc/adapters.cpp").read_text(encoding="utf-8")
    in_fork = (tmp_path / "op_plugin/ops/opapi/StructKernelNpuOpApi.cpp").read_text(encoding="utf-8")
    adapters = [block for block in on_host.split("\n\n") if "EXEC_NPU_CMD" in block or "opgen::Launch" in block]
    assert len(adapters) == 9 and all(adapter in in_fork for adapter in adapters)


@pytest.fixture(scope="module")
def corners(opgen, tmp_path_factory):
    """A device build, by pip alone and isolated, as someone without opgen would make it."""
    out = tmp_path_factory.mktemp("corners")
    assert opgen("generate", CORNERS / "specs", "--out", out).returncode == 0
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", out / "site", out]
    done = subprocess.run(pip, capture_output=True, text=True, env={**os.environ, **WITH_BISHENG})
    assert done.returncode == 0, done.stdout + done.stderr
    vendor = out / "site/corner_ops/vendors/ours/op_api/lib"
    vendor.mkdir(parents=True)
    subprocess.run(
        ["g++", "-shared", "-fPIC", CORNERS / "bundled_kernel.cpp", "-o", vendor / "libcust_opapi.so"], check=True
    )

    def run(path, queue):
        environment = {"PYTHONPATH": str(out / "site"), "TASK_QUEUE_ENABLE": queue}
        return opgen("host", "--python", sys.executable, "--", *PYTEST, out / path, env=environment)

    return run


@pytest.mark.parametrize("queue", "012")
def test_corners(corners, queue):
    assert passed(corners(CORNERS / "corner_cases.py", queue)) == 27


@pytest.mark.parametrize("queue", "012")
def test_launches(corners, queue):
    assert passed(corners(CORNERS / "launch_cases.py", queue)) == 17


def test_the_generated_tests_catch_mistakes(corners):
    failed = {}
    for op, check in re.findall(r"^FAILED .*::test_(\w+)\[sample0-(\w+)\]", corners("tests", "0").stdout, re.M):
        failed.setdefault(op, set()).add(check)
    assert set(failed) == {"swapped_exec", "wrong_size", "wrong_formula", "wrong_meta"}
    assert failed["swapped_exec"] == {"values", "strided_values"}
    assert failed["wrong_size"] >= {"values", "strided_values"}
    assert failed["wrong_formula"] == {"gradients"}
    assert failed["wrong_meta"] >= {"meta", "opcheck"}
