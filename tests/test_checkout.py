"""The ops of a small fork, built from its own files. The tests share one copy of it, and so one cache."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import package_folder
from extensions import ON_HOST, passed

FORK = Path(__file__).parent / "checkout"
BUILT = (
    "npu_row_sums,npu_row_means,npu_twice_the_sums,npu_pack,npu_bounds,npu_old_softsign,npu_hidden,"
    "npu_add_into,npu_tally,npu_tally_alone,npu_stacked"
)


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".opgen-host" not in path.parts)
    return {path: path.read_bytes() for path in paths}


def compiled(done):
    return re.findall(r"^  compiling (\S+)", done.stderr, re.M)


@pytest.fixture(scope="module")
def fork(repo, tmp_path_factory):
    package_folder("torch_npu")
    root = shutil.copytree(FORK, tmp_path_factory.mktemp("checkout") / "a fork")
    (root / "op_plugin/config/kernels").mkdir()
    shutil.copy(repo / "runtime/project/new/square.asc", root / "op_plugin/config/kernels")
    yield root
    # The precompiled header is large.
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def first_run(opgen, fork):
    before = files_of(fork)
    ops = f"{BUILT},npu_misspelt,npu_unlinked"
    done = opgen(
        "test", "op_plugin/config", *ON_HOST, "--ops", ops, "--", "cases.py", "-k", "cases", cwd=fork, timeout=900
    )
    assert files_of(fork) == before
    return done


@pytest.fixture
def trace(opgen, fork, first_run, tmp_path):
    def run(op, sample, *flags):
        (tmp_path / "calls.yaml").write_text(json.dumps({"calls": [{"op": op, "with": sample}]}))
        arguments = ["--calls", tmp_path / "calls.yaml", "--python", sys.executable, "--format", "json", *flags]
        done = opgen("trace", "op_plugin/config", *arguments, cwd=fork)
        assert done.stdout, done.stderr
        return done, json.loads(done.stdout)["calls"][0]

    return run


@contextmanager
def edited(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    try:
        yield
    finally:
        path.write_text(text)


def test_the_forks_own_tests_get_its_ops(first_run):
    assert re.search(r"^15 passed", first_run.stdout, re.M), first_run.stdout + first_run.stderr
    assert re.search(r"keeps op-plugin's text .*\n  .*npu_bounds.out", first_run.stdout)


def test_each_op_that_cannot_be_built_is_named(first_run, fork):
    unbuilt = dict(re.findall(r"`(\w+)` was not built: (.*)", first_run.stderr))
    assert first_run.returncode == 1 and set(unbuilt) == {"npu_misspelt", "npu_unlinked"}
    assert f"{fork}/op_plugin/ops/opapi/Misspelt.cpp:6:" in unbuilt["npu_misspelt"]
    assert "op_infer::row_count" in unbuilt["npu_unlinked"]
    assert "Unwanted.cpp" not in first_run.stderr


def test_the_ops_with_samples_pass_their_generated_tests(opgen, fork, first_run):
    done = opgen("test", "op_plugin/config", *ON_HOST, cwd=fork, timeout=900)
    assert passed(done, skipped=3) >= 16
    assert "the values of npu_row_means came from its `reference`" in done.stdout
    assert re.search(r"= limits of the host =+\na device rounds otherwise.*\n  .*square", done.stdout), done.stdout


@pytest.mark.parametrize("soc, kernel, count", [("ascend910b", "aclnnPack", 3), ("ascend950", "aclnnPackV2", 2)])
def test_an_adapter_sees_the_chip_and_passes_a_dtype_that_torch_lacks(trace, soc, kernel, count):
    _, call = trace("npu_pack", {"x": "float16[2, 8]"}, "--soc", soc)
    (launch,) = call["kernels"]
    assert (launch["name"], len(launch["arguments"]), call["agrees"]) == (kernel, count, True)
    assert launch["arguments"][-1]["dtype"] == "hifloat8"
    assert all(argument["value"] is True for argument in launch["arguments"][1:-1])


@pytest.mark.parametrize("outs", [{"out": ["float32[3]", "float32[3]"]}, {"low": "float32[3]", "high": "float32[3]"}])
def test_outs_are_traced_as_the_specs_or_torch_npu_name_them(trace, outs):
    _, call = trace("npu_bounds.out", {"x": "float32[3]", **outs})
    assert (call["error"], [result["size"] for result in call["results"]]) == (None, [[3], [3]])


def test_a_syntax_error_costs_every_meta_of_the_fork(trace, fork):
    with edited(fork / "op_plugin/python/meta/_meta_registrations.py", "dtype=torch.uint8)", "dtype=)"):
        done, call = trace("npu_row_sums", {"self": "float32[2, 3]"})
    assert done.returncode == 1 and re.search(r"_meta_registrations.py:\d+: SyntaxError", call["meta_error"])


def test_a_meta_that_only_opgen_has_passes_nothing_until_the_fork_is_adopted(trace):
    done, call = trace("npu_plain", {"x": "float32[2]"})
    assert (done.returncode, call["verdict"]) == (1, "not-checked") and "opgen adopt" in call["reason"]


def test_an_op_with_only_acl_op(trace):
    _, call = trace("npu_old_softsign", {"x": "float32[2, 3]"})
    assert [kernel["name"] for kernel in call["kernels"]] == ["Softsign"]


def test_a_touch_compiles_nothing(trace, fork):
    (fork / "op_plugin/ops/opapi/RowSums.cpp").touch()
    done, call = trace("npu_row_sums", {"self": "float32[4, 5]"})
    assert (compiled(done), call["agrees"]) == ([], True)


def test_an_edit_of_a_header_is_noticed(trace, fork):
    with edited(fork / "op_plugin/ops/opapi/Factor.h", "= 2", "= 7"):
        done, call = trace("npu_fast_gelu", {"input": "float32[3]"})
    assert "op_plugin/ops/opapi/Others.cpp" in compiled(done)
    assert any(argument.get("value") == 7 for argument in call["kernels"][0]["arguments"])


def test_official_ops_are_the_checkouts_own(opgen, fork, first_run):
    arguments = ["--official", "--ops", "sqrt,gelu.out", "--python", sys.executable, "--format", "json"]
    done = opgen("trace", "op_plugin/config", *arguments, cwd=fork, timeout=900)
    assert done.returncode == 1, done.stderr
    traced = json.loads(done.stdout)
    assert traced["coverage"] == {"ops": 2, "ran": 2, "compared": 2}
    assert [(found["op"], found["kind"], found["likely"]) for found in traced["findings"]] == [("sqrt", "dtype", True)]
    launched = {kernel["name"] for call in traced["calls"] for kernel in call["kernels"]}
    assert launched == {"aclnnForksSqrt", "aclnnForksGelu"}
    (diagnostic,) = traced["diagnostics"]
    assert diagnostic["file"].endswith("op_plugin_functions.yaml")


@pytest.fixture(scope="module")
def against(opgen, fork, first_run):
    """Traces against a commit of the fork as it first was, which a tag with Markdown in its name stands for."""
    git = ["git", "-C", fork, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--message", "First"], ["tag", "<b>_first_"]):
        subprocess.run([*git, *command], check=True, capture_output=True)

    def run(*flags):
        before = files_of(fork)
        arguments = ["--against", "<b>_first_", "--python", sys.executable, *flags]
        done = opgen("trace", "op_plugin/config", *arguments, cwd=fork, timeout=900)
        # The revision's build is in opgen's cache, which outlives the tests.
        for export in re.findall(r"from the files of (.*/against/\w+)/revision", done.stderr):
            shutil.rmtree(export)
        assert files_of(fork) == before
        return done

    return run


def test_an_edit_compiles_one_file_and_is_held_against_a_revision(against, fork, tmp_path):
    with edited(fork / "op_plugin/utils/Rows.cpp", "x.sizes().end() - 1", "x.sizes().end()"):
        (tmp_path / "calls.yaml").write_text("calls: [{op: npu_row_sum, with: {}}]")
        done = against("--ops", "npu_row_sums,npu_pack", "--calls", tmp_path / "calls.yaml", "--format", "json")
    assert done.returncode == 1 and done.stdout, done.stderr
    assert "not checked: `npu_row_sum`: there is no such op" in done.stderr
    # The work tree is built first, and then the revision, which starts with opgen's own files.
    assert compiled(done)[0] == "op_plugin/utils/Rows.cpp" and "/generated/fork/" in compiled(done)[1]
    report = json.loads(done.stdout)
    call = report["calls"][0]
    assert (call["results"][0]["size"], call["meta"][0]["size"]) == ([4, 5, 6], [4, 5])
    (op,) = report["against"]["ops"]
    assert (op["op"], op["cause"]) == ("npu_row_sums", "`one_per_row` in `op_plugin/utils/Rows.cpp`")
    assert [(found["kind"], found["likely"]) for found in report["findings"]] == [("size", True), ("behaviour", False)]
    change = "result 0 is float32[4, 5, 6] from the work tree, and float32[4, 5] from <b>_first_"
    assert change in [found["message"] for found in op["behaviour"]]


def test_a_review_that_has_nothing_to_run(against, fork):
    with edited(fork / "op_plugin/utils/Rows.cpp", "no such chip", "no chip like it"):
        done = against()
    assert (done.returncode, done.stderr.strip()) == (0, "no op changed since `<b>_first_`")
    with edited(
        fork / "op_plugin/python/meta/_meta_registrations.py", "import torch\n", "import torch\ndef broken(:\n"
    ):
        done = against()
    assert done.returncode == 1 and "_meta_registrations.py:2: SyntaxError" in done.stderr
    entry = "  - func: npu_unwanted(Tensor x) -> Tensor\n    op_api: all_version\n"
    with edited(fork / "op_plugin/config/op_plugin_functions.yaml", entry, ""):
        done = against("--format", "markdown")
    assert done.returncode == 0 and done.stdout.startswith("### opgen trace: 1 op changed since `<b>_first_`:")
    assert "#### `npu_unwanted`\n\nIt was removed." in done.stdout


def test_an_op_builds_for_a_device(opgen, fork):
    done = opgen(
        "build", "op_plugin/config", "--python", sys.executable, "--ops", "npu_row_means", cwd=fork, timeout=900
    )
    assert done.returncode == 0, done.stderr
    (wheel,) = (path for path in fork.glob("dist/*.whl") if "0host" not in path.name)
    names = zipfile.ZipFile(wheel).namelist()
    wheel.unlink()
    assert "opgen_host_ops/ops.so" in names and "opgen_host_ops/_host.py" not in names


def test_build_makes_a_wheel(opgen, fork, first_run, tmp_path):
    assert opgen("build", "op_plugin/config", *ON_HOST, "--ops", "npu_row_means", cwd=fork).returncode == 0
    (wheel,) = (fork / "dist").iterdir()
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path, wheel], check=True)
    script = "import torch, opgen_host_ops; print(torch.ops.npu.npu_row_means(torch.ones(2, 3).npu()).tolist())"
    done = opgen("host", "--python", sys.executable, "--", "python", "-c", script, env={"PYTHONPATH": str(tmp_path)})
    assert done.stdout == "[1.0, 1.0]\n", done.stderr

    assert opgen("build", "op_plugin/config", *ON_HOST, "--ops", "npu_unlinked", cwd=fork).returncode == 1
    assert not list(fork.glob("dist/*.whl"))
