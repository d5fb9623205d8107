"""A project in the layout of op-plugin's `aclnn_extension` example is adopted, built and run."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import package_folder
from extensions import ON_HOST

CALLS = """
import torch, torch_npu, quick_ops
x = torch.linspace(-2, 2, 5).npu().requires_grad_()
expected = x * torch.sigmoid(1.702 * x)
for result in (torch.ops.npu.npu_quick_gelu(input=x), torch_npu.npu_quick_gelu(x), quick_ops.npu_quick_gelu(x)):
    torch.testing.assert_close(result.cpu(), expected.cpu())
torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x)[0].cpu() for y in (result, expected)))
assert torch.ops.npu.npu_opposite(x).tolist() == [2, 1, 0, -1, -2]
"""


@pytest.fixture
def project(tmp_path):
    root = shutil.copytree(Path(__file__).parent / "npu_custom", tmp_path / "any name")
    (root / "op_plugin/ops/opapi/StructKernelNpuOpApi_0.cpp").write_text("#error left by torch_npu's generator\n")
    return root


def run_script(opgen, project, argument="npu_custom.yaml"):
    environment = {"OPGEN": str(opgen.path), "PATH": "/usr/bin:/bin"}
    return subprocess.run(["bash", project / "gen.sh", argument], env=environment, capture_output=True, text=True)


def test_it_is_read_as_it_is(opgen, project):
    done = opgen("check", project)
    assert done.returncode == 0 and "warning[" not in done.stdout + done.stderr
    assert "npu_quick_gelu_backward" in opgen("show", project).stdout


def test_its_script_gives_setup_py_the_sources(opgen, project):
    assert opgen("adopt", project).returncode == 0
    assert (project / "opgen.yaml").read_text() == "target: extension\nnamespace: npu\npackage: quick_ops\n"
    assert "torchnpugen" not in (project / "gen.sh").read_text()
    assert "already adopted" in opgen("adopt", project).stderr

    assert "not from other.yaml" in run_script(opgen, project, "other.yaml").stderr
    (project / "torch_npu/csrc/aten").mkdir(parents=True)
    (project / "torch_npu/csrc/aten/Earlier.cpp").write_text("// kept\n")
    for _ in range(2):
        assert run_script(opgen, project).stdout.endswith("ready for setup.py\n")
    aside = sorted(path.name for path in project.glob("torch_npu/before-opgen.*/*"))
    assert aside == ["Earlier.cpp", "StructKernelNpuOpApi_0.cpp"]
    compiled = [path.name for folder in ("op_plugin", "torch_npu/csrc") for path in (project / folder).rglob("*.cpp")]
    assert {"adapters.cpp", "autograd.cpp", "registry.cpp"} < set(compiled)
    assert [name for name in compiled if name[0].isupper()] == ["Opposite.cpp"]


OWN = ["torch_npu/csrc/aten/Mine.cpp", "torch_npu/csrc/aten/hand_written/a.h", "op_plugin/OpInterfaceHelpers.cpp"]


def add_own_files(project):
    for path in OWN:
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text("// mine\n")


def test_its_script_removes_and_overwrites_only_what_opgen_wrote(opgen, project):
    assert opgen("adopt", project).returncode == 0 and run_script(opgen, project).returncode == 0
    add_own_files(project)
    aten = project / "torch_npu/csrc/aten"
    shutil.copy(aten / "adapters.cpp", aten / "stale.cpp")
    assert run_script(opgen, project).returncode == 0
    assert all((project / path).exists() for path in OWN) and not (aten / "stale.cpp").exists()
    (aten / "adapters.cpp").write_text("// taken over\n")
    done = run_script(opgen, project)
    assert done.returncode == 1 and "adapters.cpp" in done.stderr
    assert (aten / "adapters.cpp").read_text() == "// taken over\n"


def test_a_script_that_was_adopted_earlier_deletes_nothing_and_is_mended(opgen, repo, project):
    assert opgen("adopt", project).returncode == 0
    script = (project / "gen.sh").read_text()
    earlier = (repo / "crates/opgen-cli/tests/cli/released/copy_package.sh").read_text()
    (project / "gen.sh").write_text(script.replace((repo / "runtime/adopt/copy_package.sh").read_text(), earlier))
    done = run_script(opgen, project)
    assert done.returncode == 0 and "warning[stale-adoption]" in done.stderr
    add_own_files(project)
    done = run_script(opgen, project)
    assert done.returncode == 1 and "would delete" in done.stderr
    assert opgen("adopt", project).returncode == 0 and (project / "gen.sh").read_text() == script
    assert run_script(opgen, project).returncode == 0 and all((project / path).exists() for path in OWN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gen_derivatives", "gen_docs", "does not stand in for torchnpugen.gen_docs"),
        ('yaml="$YAML_FILE"', 'yaml="$YAML_FILE" && touch done', "does more than to call the generator"),
        ("\nfi", "\nelse\n    exit\nfi", "calls the generator after `if"),
        ("PYTORCH_VERSION=", "VERSION=", "does not set PYTORCH_VERSION"),
    ],
)
def test_a_script_that_does_more_is_left_alone(opgen, project, old, new, message):
    script = (project / "gen.sh").read_text().replace(old, new)
    (project / "gen.sh").write_text(script)
    done = opgen("adopt", project)
    assert done.returncode == 1 and message in done.stderr
    assert (project / "gen.sh").read_text() == script and not (project / "opgen.yaml").exists()


def test_its_ops_answer_under_their_old_names(opgen, project):
    package_folder("torch_npu")
    done = opgen("build", project, *ON_HOST, timeout=900)
    assert done.returncode == 0, done.stderr
    site = {"PYTHONPATH": str(project / "generated/build/host/site")}
    done = opgen("host", *ON_HOST[1:], "--", "python", "-c", CALLS, env=site)
    assert done.returncode == 0, done.stderr
