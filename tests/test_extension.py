"""Extensions, built through their generated build files and run on real torch-npu."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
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
    # torch_npu has no graphs in mode 2. A reference stands in for one op's kernel, and leaves its values unchecked.
    selection = "not (hardswish and (values or graph_replay))" + " and not graph_replay" * (queue == "2")
    arguments = [repo / "examples/extension/specs", "--out", example_out, *ON_HOST, "--", "-k", selection]
    assert passed(opgen("test", *arguments, env={"TASK_QUEUE_ENABLE": queue}, timeout=900)) >= 53


OWN_TESTS = """
import example_ops, torch

def test_by_a_kernel():
    assert example_ops.mul(torch.ones(2).npu(), torch.ones(2).npu()).tolist() == [1, 1]

def test_by_a_reference():
    assert example_ops.hardswish(torch.full([2], 4.0).npu()).tolist() == [4, 4]
"""


def test_what_a_reference_filled_in_is_not_checked(opgen, repo, example_out, tmp_path):
    (tmp_path / "test_own.py").write_text(OWN_TESTS)

    def run(selection):
        arguments = [repo / "examples/extension/specs", "--out", example_out, *ON_HOST]
        return opgen("test", *arguments, "--", "test_own.py", "-k", selection, cwd=tmp_path, timeout=900)

    done = run("by_a_ or (hardswish and sample0 and (values or meta))")
    assert passed(done, skipped=3) == 2
    summary = done.stdout.partition("= not checked =")[2]
    assert "has no aclnnHardswish, so the values of hardswish came from its `reference`" in summary
    assert "test_by_a_reference" in summary and "test_hardswish[sample0-values]" in summary
    assert "no `samples` has no generated test\n  `affine_backward`" in summary
    done = run("hardswish and values")
    assert done.returncode == 1 and "nothing was checked" in done.stderr, done.stdout + done.stderr


def test_a_run_that_a_test_cuts_short_fails(opgen, repo, example_out, tmp_path):
    (tmp_path / "test_leaving.py").write_text("import os\n\ndef test_leaves():\n    os._exit(0)\n")
    arguments = [repo / "examples/extension/specs", "--out", example_out, *ON_HOST, "--", tmp_path, "-k", "leaves"]
    done = opgen("test", *arguments, timeout=900)
    assert done.returncode == 1 and "before the run was over" in done.stderr, done.stdout + done.stderr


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
    # A reference stands in for this op's kernel.
    assert passed(opgen("test", repo / "specs", "--out", tmp_path, *ON_HOST, timeout=900)) >= 80
    on_host = (tmp_path / ".opgen-host/csrc/adapters.cpp").read_text(encoding="utf-8")
    registered = (tmp_path / ".opgen-host/csrc/library.cpp").read_text(encoding="utf-8")
    assert "npu_add_custom_(Tensor(a!) input," in registered and "sigmoid_(Tensor(a!) input" not in registered
    in_fork = (tmp_path / "op_plugin/ops/opapi/StructKernelNpuOpApi.cpp").read_text(encoding="utf-8")
    adapters = [block for block in on_host.split("\n\n") if "EXEC_NPU_CMD" in block or "opgen::Launch" in block]
    assert len(adapters) == 10 and all(adapter in in_fork for adapter in adapters)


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

    def run(path, queue, *arguments, **variables):
        environment = {"PYTHONPATH": str(out / "site"), "TASK_QUEUE_ENABLE": queue, **variables}
        command = [*PYTEST, out / path, *arguments]
        return opgen("host", "--python", sys.executable, "--", *command, env=environment, timeout=900)

    return run


@pytest.mark.parametrize("queue", "012")
def test_corners(corners, queue):
    assert passed(corners(CORNERS / "corner_cases.py", queue)) == 32


@pytest.mark.parametrize("queue", "012")
def test_launches(corners, queue):
    assert passed(corners(CORNERS / "launch_cases.py", queue)) == 26


def test_autograd_composes(corners):
    assert passed(corners(CORNERS / "autograd_cases.py", "1")) == 8


def test_what_is_saved_and_what_gets_history(corners):
    assert passed(corners(CORNERS / "history_cases.py", "1")) == 40


def test_formulas_mean_what_they_say(corners):
    assert passed(corners(CORNERS / "formula_cases.py", "1")) == 73


def test_importing_never_aborts(corners):
    assert passed(corners(CORNERS / "import_cases.py", "1")) == 17


def test_tracing_composes(opgen, corners, tmp_path):
    names = ["sound", "conditioned", "sevens", "weighted", "left_early", "laid_out", "viewed"]
    names += ["summed_along", "placed", "turned", "refusing"]
    specs = yaml.safe_load((CORNERS / "specs/op_plugin_functions.yaml").read_text(encoding="utf-8"))
    specs["custom"] = [entry for entry in specs["custom"] if re.match(r"\w+", entry["func"])[0] in names]
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/op_plugin_functions.yaml").write_text(yaml.safe_dump(specs, sort_keys=False))
    shutil.copy(CORNERS / "specs/rules.yaml", tmp_path / "specs")
    done = opgen("generate", tmp_path / "specs")
    assert done.returncode == 0, done.stderr
    meta = tmp_path / "generated/op_plugin/python/meta/_generated_meta_registrations.py"
    assert passed(corners(CORNERS / "tracing_cases.py", "1", FORK_OPS=" ".join(names), FORK_META=str(meta))) == 31


def judged(corners, folder, *arguments, **variables):
    """Runs generated tests with the task queue on. Gives each one's failure or skip, or None, by its name."""
    report = folder / "report.xml"
    done = corners("tests", "1", f"--junitxml={report}", *arguments, **variables)
    assert done.returncode == 1, done.stdout + done.stderr
    cases = ElementTree.parse(report).iter("testcase")
    return {case.get("name").removeprefix("test_"): case[0].text if len(case) else None for case in cases}


@pytest.fixture(scope="module")
def verdicts(corners, tmp_path_factory):
    # Each failure costs a new process, which is slow to start compiling.
    slow = "(opcheck or compile) and (idle or cleared or accumulated or overruns or crashes or drawn)"
    return judged(corners, tmp_path_factory.mktemp("verdicts"), "-k", f"not hangs and not ({slow})")


def failed_checks(verdicts, op):
    failed = [name for name, verdict in verdicts.items() if verdict and name.startswith(f"{op}[")]
    return {name.rstrip("]").partition("-")[2] for name in failed}


def test_the_generated_tests_catch_mistakes(verdicts):
    assert failed_checks(verdicts, "swapped_exec") == {"values", "strided_values"}
    assert failed_checks(verdicts, "wrong_size") >= {"values", "strided_values"}
    assert failed_checks(verdicts, "wrong_formula") == {"gradients"}
    assert failed_checks(verdicts, "wrong_meta") >= {"meta", "opcheck"}
    assert failed_checks(verdicts, "keeps_strides") == {"meta"}
    assert failed_checks(verdicts, "from_the_start") == {"values"}
    assert failed_checks(verdicts, "from_the_start_unjudged") == {"written"}


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("idle_aclnn[sample0-written]", "result 0: 6 of 6 elements were never written"),
        ("cleared[sample0-values]", "result 0: 6 of 6 elements were never written"),
        ("cleared[sample1-values]", "1 of 6 elements were never written; the first is at [1, 2]"),
        ("cleared[sample2-values]", "2 of 6 elements were never written; the first is at [1, 1]"),
        ("cleared[sample3-strided_values]", "2 of 6 elements were never written"),
        ("cleared_out[sample0-values]", "1 of 6 elements were never written"),
        ("cleared_out[sample0-strided_values]", "1 of 6 elements were never written"),
        ("accumulated[sample0-values]", "4 of 4 elements come from memory that was never written"),
        ("idle_backward[sample0-gradients]", "gradient 0: 6 of 6 elements were never written"),
        ("keeps_strides[sample0-meta]", "strides [3, 1], but the op gives torch.float32[2, 3] with strides [1, 2]"),
        ("from_the_start[sample0-values]", "passed as slices that start past the start of their storage"),
        ("overruns[sample0-written]", "overruns: opgen host runtime: kernel clear_bytes, block 0 of 1: SetValue"),
        ("wave[sample0-gradients]", "result 1 has a gradient in the reference, and the formulas drop it"),
        ("faint[sample0-values]", "result 0 is too small to tell from zero"),
        ("faint[sample0-strided_values]", "result 0 is too small to tell from zero"),
        ("faint[sample0-gradients]", "gradient 0 is too small to tell from zero"),
        ("rooted[sample0-values]", "result 0 is all NaN"),
        ("drawn_in_secret[sample0-graph_replay]", "its entry needs `tags: nondeterministic_seeded`"),
        ("crashes[sample0-written]", "crashes crashed with SIGSEGV"),
        ("crashes[sample1-written]", "crashes crashed with SIGABRT"),
    ],
)
def test_a_generated_test_says_what_is_wrong(verdicts, test, message):
    assert message in verdicts[test]


def test_sound_ops_pass_whatever_went_wrong_before(verdicts):
    sound = {"sound", "copied", "added_to_", "as_sampled", "format_of", "sevens", "weighted", "conditioned"}
    sound |= {"stepped", "stepped_in_secret", "scale_", "noise", "weigh_by"}
    theirs = {name: verdict for name, verdict in verdicts.items() if name.partition("[")[0] in sound}
    assert {name.partition("[")[0] for name in theirs} == sound
    assert "random op" in theirs.pop("noise[sample0-graph_replay]")
    assert "on the CPU" in theirs.pop("weigh_by[sample0-graph_replay]")
    assert "4-bit" in theirs.pop("copied[sample0-opcheck]")
    assert "does not take int4" in theirs.pop("copied[sample0-dynamic_compile]")
    # One refuses all strides but its sample's. The other has no option, and its first tensor has no precision to vary.
    for op in ("as_sampled", "weighted"):
        assert "no call could be made up" in theirs.pop(f"{op}[sample0-explored_meta]")
    assert {name: verdict for name, verdict in theirs.items() if verdict} == {}


def test_a_hang_fails_only_its_op(corners, tmp_path):
    verdicts = judged(corners, tmp_path, "-k", "hangs or (added_to_ and values)", OPGEN_TEST_TIMEOUT="5")
    assert "hangs hung: its test did not end in 5 s" in verdicts["hangs[sample0-written]"]
    assert "hung in an earlier test" in verdicts["hangs[sample0-meta]"]
    assert verdicts["added_to_[sample0-values]"] is None
