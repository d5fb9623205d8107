"""The oldest and the newest releases of torch. All other tests run on one between them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import tutorials

FUNCTIONS = "my_ops/specs/op_plugin_functions.yaml"
# Prints, for each schema that it is given, whether torch can read it.
READS = """
import json, sys, torch
def reads(schema):
    try:
        return bool(torch._C.parse_schema(schema))
    except RuntimeError:
        return False
print(json.dumps([reads(schema) for schema in json.load(sys.stdin)]))
"""


def python_with(version):
    python = Path(os.environ.get("OPGEN_TEST_RELEASES", ""), f"torch-{version}/bin/python")
    if not python.exists():
        pytest.skip(f"torch {version} is not installed; tests/run installs it")
    return python


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
    return done.stdout


def name_the_outputs(functions):
    """Has one output take its dimensions' names from two tensors, and another from one."""
    text = functions.read_text(encoding="utf-8")
    for before, name in [("        dtype: x\n", "        name: x, y\n"), ("      y: {", "name: x, ")]:
        assert text.count(before) == 1
        text = text.replace(before, before + name)
    functions.write_text(text, encoding="utf-8")


@pytest.fixture(scope="module", params=["2.7", "2.13"])
def project(request, opgen, repo, tmp_path_factory):
    """The README's first project: its folder, its Python, and what its commands printed."""
    folder, python = tmp_path_factory.mktemp("readme"), python_with(request.param)
    return folder, python, tutorials.follow(tutorials.first_project(repo), folder, opgen, python)


def test_the_readmes_first_project(project, repo):
    _, _, printed = project
    tutorials.assert_ends_as_promised(tutorials.first_project(repo), printed)
    assert "stands in" not in printed and "newer than" not in printed


@pytest.fixture(scope="module")
def edited(project, repo):
    """The same project with the edits that the tests below need, so that they share one more build."""
    folder, python, _ = project
    name_the_outputs(folder / FUNCTIONS)
    for added, path in [("entries.yaml", FUNCTIONS), ("derivatives.yaml", "my_ops/specs/derivatives.yaml")]:
        with (folder / path).open("a", encoding="utf-8") as file:
            file.write((repo / "tests/bound" / added).read_text(encoding="utf-8"))
    shutil.copy(repo / "tests/bound/cases.py", folder)
    return folder, python


def test_outputs_with_names_are_built_and_traced(edited, opgen):
    folder, python = edited
    script = "opgen trace my_ops/specs; opgen test my_ops/specs --host -- -k values"
    printed = tutorials.run_script(script, folder, opgen, python)
    assert "  aclnnAdd\n" in printed and " 4 passed" in f" {printed.splitlines()[-1]}", printed


def test_autograd_through_ops_that_another_library_owns(edited, opgen):
    folder, python = edited
    printed = tutorials.run_script("opgen test my_ops/specs --host -- cases.py -k cases", folder, opgen, python)
    assert printed.splitlines()[-1].startswith("13 passed"), printed


def test_a_fork_is_traced_on_a_torch_that_its_specs_do_not_list(opgen, repo, tmp_path):
    fork = shutil.copytree(repo / "tests/checkout", tmp_path / "fork")
    (fork / "op_plugin/config/kernels").mkdir()
    shutil.copy(repo / "runtime/project/new/square.asc", fork / "op_plugin/config/kernels")
    (fork / "calls.yaml").write_text("calls: [{op: npu_pack, with: {x: 'float16[2, 8]'}}]")
    done = opgen(
        "trace", "op_plugin/config", "--calls", "calls.yaml", "--python", python_with("2.13"), cwd=fork, timeout=900
    )
    # The precompiled header is large.
    shutil.rmtree(fork)
    assert "do not list torch 2.13, so v2.11 stands in for it" in done.stderr
    assert "  aclnnPack\n" in done.stdout and " 1 passed" in done.stderr, done.stdout + done.stderr


def test_a_package_builds_against_the_newest_torch(opgen, repo, tmp_path):
    python = python_with("2.14")
    assert opgen("new", "my_ops", cwd=tmp_path).returncode == 0
    name_the_outputs(tmp_path / FUNCTIONS)
    assert opgen("generate", tmp_path / "my_ops/specs").returncode == 0
    # `opgen build` would refuse this torch, which cannot load torch-npu. So the test does its part of a host build.
    generated = tmp_path / "my_ops/generated"
    shutil.copytree(generated / "tests", generated / "build/host/generated")
    settings = [
        "cmake.define.OPGEN_HOST=ON",
        f"cmake.define.OPGEN_RUNTIME={repo}/runtime",
        "cmake.build-type=Unoptimized",
    ]
    pip = [python, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path]
    environment = {**os.environ, "PATH": os.pathsep.join([str(python.parent), os.environ["PATH"]])}
    run(*pip, *(f"--config-settings={each}" for each in settings), generated, env=environment)
    assert len(list(tmp_path.glob("my_ops-*.whl"))) == 1


def test_the_host_runtime_builds_against_the_newest_torch(repo, tmp_path):
    python = python_with("2.14")
    run(python, repo / "runtime", "host_runtime", tmp_path, tmp_path / "objects", "tracing", "g++")
    assert (tmp_path / "lib/libopapi.so").is_file()
