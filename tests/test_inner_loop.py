"""`opgen build` does only the work that an edit needs, and its wheel is right all the same."""

import itertools
import re
import subprocess
import sys

import pytest
from extensions import ON_HOST, passed

SCALED = """
  - func: times_{number}(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params: {{factor: 'at::Scalar({number})'}}
      y: {{size: x, dtype: x}}
      exec: aclnnMuls, x, factor, y
"""


@pytest.fixture(scope="module")
def project(opgen, cxx, tmp_path_factory):
    """A new project, with enough further ops to be in several parts."""
    folder = tmp_path_factory.mktemp("loop") / "loop"
    assert opgen("new", folder).returncode == 0
    with (folder / "specs/op_plugin_functions.yaml").open("a", encoding="utf-8") as entries:
        entries.writelines(SCALED.format(number=number) for number in range(15))
    assert len(steps(opgen, folder)) > 5
    return folder


def steps(opgen, project):
    done = opgen("build", project / "specs", *ON_HOST, timeout=900)
    assert done.returncode == 0, done.stderr
    return re.findall(r"^\[\d+/\d+\] (\w+)", done.stderr, re.M)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def stamps(project):
    paths = [*project.glob("generated/dist/*.whl"), project / "generated/build/host/cmake/CMakeFiles/cmake.check_cache"]
    return [path.stat().st_mtime_ns for path in paths]


def test_nothing_is_done_twice(opgen, project):
    before = stamps(project)
    assert steps(opgen, project) == []
    assert stamps(project) == before


def test_one_build_serves_every_choice_of_ops(opgen, project):
    (project / "specs/tests").mkdir()
    for op in ("square", "scaled_add"):
        done = opgen("test", project / "specs", *ON_HOST, "--ops", op, "--", "-v", "-v", "-k", "values")
        assert passed(done) == 2 and set(re.findall(r"::test_(\w+)", done.stdout)) == {op}
        assert "no work to do" in done.stderr and "tests/ runs only if it is named" in done.stdout


def test_an_adapter_that_does_not_compile_leaves_the_chosen_op_to_be_tested(opgen, project):
    entries, right, wrong = project / "specs/op_plugin_functions.yaml", "at::Scalar(3)", "at::Scalar(3).nothing()"
    edit(entries, right, wrong)
    done = opgen("test", project / "specs", *ON_HOST, "--ops", "scaled_add", "--", "-k", "values", timeout=900)
    edit(entries, wrong, right)
    assert passed(done) == 2 and "the whole package does not build" in done.stderr


def test_watching_tests_each_edit(opgen, project):
    command = [opgen.path, "test", "specs", *ON_HOST, "--watch", "--ops", "square", "--", "-k", "0-values"]
    entries, header = project / "specs/op_plugin_functions.yaml", project / "outside.h"
    header.touch()
    edit(project / "specs/kernels/square.asc", "#include", '#include "../../outside.h"\n#include')
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:

        def next_run():
            return "".join(itertools.takewhile(lambda line: "waiting for a change" not in line, watch.stdout))

        try:
            assert "1 passed" in next_run()
            edit(entries, "reference: x * x", "refrence: x + x")
            assert "did you mean `reference`" in next_run()
            header.unlink()
            edit(entries, "refrence", "reference")
            assert "outside.h" in next_run()
            header.touch()
            assert "1 failed" in next_run()
        finally:
            watch.kill()
            edit(entries, "x + x", "x * x")


def test_each_edit_compiles_one_file_and_reaches_the_wheel(opgen, project):
    entries = project / "specs/op_plugin_functions.yaml"
    edit(project / "specs/kernels/square.asc", "Mul(", "Add(")
    assert steps(opgen, project) == ["Compiling"]
    edit(entries, "at::Scalar(3)", "at::Scalar(30)")
    assert steps(opgen, project) == ["Building", "Linking"]
    entries.write_text(entries.read_text(encoding="utf-8") + SCALED.format(number=77), encoding="utf-8")
    assert steps(opgen, project) == ["Building", "Linking"]

    [wheel] = project.glob("generated/dist/*.whl")
    subprocess.run([sys.executable, "-m", "pip", "-q", "install", "--target", project / "site", wheel], check=True)
    program = "import torch, loop_ops as o; x = torch.full([1], 5.).npu(); "
    program += "print(*(op(x).item() for op in (o.square, o.times_3, o.times_77)))"
    done = opgen("host", "--python", sys.executable, "--", "python", "-c", program, cwd=project / "site")
    assert done.stdout.split() == ["10.0", "150.0", "385.0"], done.stderr


def test_a_failed_build_is_not_taken_for_a_finished_one(opgen, project):
    kernel = project / "specs/kernels/square.asc"
    edit(kernel, '#include "kernel_operator.h"', '#include "kernel_operator.h"\nint broken = nothing;')
    for _ in range(2):
        done = opgen("build", project / "specs", *ON_HOST)
        assert done.returncode == 1 and "nothing" in done.stderr
    # An op that was not chosen stops no other.
    done = opgen("test", project / "specs", *ON_HOST, "--ops", "scaled_add", "--", "-k", "0-values", timeout=900)
    assert passed(done) == 1 and "nothing" not in done.stderr
    assert not list(project.glob("generated/dist/*.whl"))
    edit(kernel, "int broken = nothing;", "")
    assert steps(opgen, project) == ["Compiling"]
