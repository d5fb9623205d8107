"""The oldest and the newest releases of torch. All other tests run on one between them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import tutorials
from awkward import TYPES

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


def test_a_package_builds_against_the_newest_torch(opgen, tmp_path):
    python = python_with("2.14")
    assert opgen("new", "my_ops", cwd=tmp_path).returncode == 0
    name_the_outputs(tmp_path / FUNCTIONS)
    assert opgen("generate", tmp_path / "my_ops/specs").returncode == 0
    settings = ["cmake.define.OPGEN_HOST=ON", "cmake.build-type=Unoptimized"]
    pip = [python, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path]
    environment = {**os.environ, "PATH": os.pathsep.join([str(python.parent), os.environ["PATH"]])}
    run(*pip, *(f"--config-settings={each}" for each in settings), tmp_path / "my_ops/generated", env=environment)
    assert len(list(tmp_path.glob("my_ops-*.whl"))) == 1


def test_the_host_runtime_builds_against_the_newest_torch(repo, tmp_path):
    python = python_with("2.14")
    folder = shutil.copytree(repo / "runtime/emulator/libraries", tmp_path / "host")
    for script in ("project/build/find_torch.py", "project/build/dependencies.py"):
        shutil.copy(repo / "runtime" / script, folder)
    run(python, folder / "build.py", "g++")
    assert (folder / "lib/libopapi.so").is_file()


@pytest.mark.parametrize("version", ["2.7", "2.10", "2.13", "2.14"])
def test_check_refuses_the_types_that_a_listed_torch_cannot_read(opgen, tmp_path, version):
    python = python_with(version)
    forms = [form.format(ty) for ty in TYPES for form in ("(Tensor x, {} v) -> Tensor", "(Tensor x) -> {}")]
    schemas = [f"op{index}{form}" for index, form in enumerate(forms)]
    entries = "".join(f"  - {json.dumps({'func': schema, 'op_api': 'all_version'})}\n" for schema in schemas)
    (tmp_path / "op_plugin_functions.yaml").write_text(f"all_version: [v{version}]\ncustom:\n{entries}")
    (tmp_path / "opgen.yaml").write_text("target: extension\nnamespace: my_ops\n")
    found = json.loads(opgen("check", tmp_path, "--format", "json").stdout)["diagnostics"]
    refused = {schemas[each["line"] - 3]: each["message"] for each in found if each["code"] == "unsupported-type"}
    reads = json.loads(run(python, "-c", READS, input=json.dumps(schemas)))
    unread = {schema for schema, is_read in zip(schemas, reads, strict=True) if not is_read}
    # Some types are refused for other reasons, in every version.
    for_the_version = {schema for schema, message in refused.items() if f"v{version}" in message}
    assert for_the_version <= unread <= refused.keys()
