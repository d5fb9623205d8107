"""`opgen host` and its runtime. The cases in tests/host run inside it, many to a process."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import package_folder

CASES = Path(__file__).parent / "host"


@pytest.fixture(scope="module")
def host(opgen):
    package_folder("torch_npu")
    return lambda *command, **options: opgen("host", "--python", sys.executable, "--", *command, **options)


@pytest.mark.parametrize(
    ("cases", "queue", "soc"),
    [
        ("kernel_cases.py", "0", ""),
        ("runtime_cases.py", "0", "Ascend310P3"),
        ("runtime_cases.py", "1", ""),
        ("runtime_cases.py", "2", "Ascend910_9391"),
    ],
)
def test_cases(host, cases, queue, soc):
    pytest_command = ["python", "-m", "pytest", "--noconftest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    done = host(*pytest_command, CASES / cases, env={"TASK_QUEUE_ENABLE": queue, "OPGEN_HOST_SOC": soc})
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_950_starts(host):
    script = "import torch, torch_npu; print(torch.npu.get_device_name(), (torch.ones(1).npu() + 1).item())"
    script += "; print(torch.npu.get_device_limit(0))"
    done = host("python", "-c", script, env={"OPGEN_HOST_SOC": "Ascend950PR_9599"})
    assert done.stdout == "Ascend950PR_9599 2.0\n{'cube_core_num': 36, 'vector_core_num': 72}\n", done.stderr


def test_a_device_can_be_asked_about_before_it_is_used(host):
    done = host("python", "-c", "import torch, torch_npu; print(torch.npu.get_device_properties(0).cube_core_num)")
    assert done.stdout == "24\n", done.stderr


def test_the_manual_lists_the_kernels_that_exist(host, repo):
    exported = host("sh", "-c", 'nm -D --defined-only "$ASCEND_HOME_PATH/lib/libopapi.so"').stdout
    kernels = set(re.findall(r"aclnn(\w+)GetWorkspaceSize", exported))
    table = "".join(re.findall(r"^\|.*", (repo / "docs/host.md").read_text().split("## Kernels")[1], re.M))
    listed = re.findall(r"`(\w+)`(†?)", table)
    assert kernels == {name for name, _ in listed} | {f"Inplace{name}" for name, inplace in listed if inplace}


def test_streams_and_status_belong_to_the_command(host):
    done = host("sh", "-c", "cat; command -v python; echo $OPGEN_HOST_RUNTIME; exit 7", input="in\n")
    assert (done.returncode, done.stdout.splitlines()) == (
        7,
        ["in", str(Path(sys.executable).with_name("python")), "1"],
    )
    done = host("no-such-program")
    assert done.returncode == 2 and "cannot run no-such-program" in done.stderr


def test_an_installed_cann_is_out_of_the_way(host, tmp_path):
    cann = tmp_path / "cann"
    (cann / "lib64").mkdir(parents=True)
    (cann / "lib64/libascendcl.so").write_text("not a library")
    env = {
        "ASCEND_HOME_PATH": str(cann),
        "ASCEND_OPP_PATH": f"{cann}/opp",
        "ASCEND_CUSTOM_OPP_PATH": f"{cann}/vendor",
        "LD_LIBRARY_PATH": f"{cann}/lib64:{tmp_path}/mine",
        "PYTHONPATH": f"{cann}/python:{tmp_path}/modules",
    }
    script = "import os, torch, torch_npu; print((torch.ones(1).npu() + 1).item(), *os.environ.values())"
    output = host("python", "-c", script, env=env).stdout
    assert output.startswith("2.0 ") and str(cann) not in output
    assert f"{tmp_path}/mine" in output and f"{tmp_path}/modules" in output


@pytest.mark.parametrize(
    ("python", "message"), [("no-such-python", "install Python 3"), ("true", "not seem to be Python")]
)
def test_a_python_that_is_none(opgen, python, message):
    done = opgen("host", "--python", python, "--", "true")
    assert done.returncode == 2 and message in done.stderr


def test_the_cache_survives_failed_killed_and_concurrent_builds(opgen, host, tmp_path):
    compiler = tmp_path / "cxx"
    compiler.write_text(
        f"""#!/bin/sh
[ "$1" = --version ] && exit
[ "$MODE" = fail ] && echo 'no space left' && exit 1
while [ "$1" != -o ]; do shift; done
touch "$2"
case $2 in *.o) echo "$2: {tmp_path}/header.h" >"${{2%.o}}.d"; esac
[ "$MODE" = hang ] && [ "$2" = lib/libopapi.so ] && touch '{tmp_path}/hanging' && sleep 60
exit 0
"""
    )
    compiler.chmod(0o755)
    (tmp_path / "header.h").touch()
    env = {"CXX": str(compiler), "XDG_CACHE_HOME": str(tmp_path)}

    def start(mode):
        command = [opgen.path, "host", "--python", sys.executable, "--", "true"]
        options = {"stderr": subprocess.PIPE, "encoding": "utf-8", "start_new_session": True}
        return subprocess.Popen(command, env={**os.environ, **env, "MODE": mode}, **options)

    failed = host("true", env={**env, "MODE": "fail"})
    assert failed.returncode == 2 and "no space left" in failed.stderr

    with start("hang") as doomed:
        while not (tmp_path / "hanging").exists():
            assert doomed.poll() is None
            time.sleep(0.05)
        os.killpg(doomed.pid, signal.SIGKILL)

    runs = [start("work") for _ in range(3)]
    messages = "".join(run.communicate(timeout=120)[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0, 0] and messages.count("Built the host runtime") == 1
    assert len([path for path in (tmp_path / "opgen/host").iterdir() if path.is_dir()]) == 1
    assert host("true", env=env).stderr == ""
    (library,) = tmp_path.glob("opgen/host/*/lib/libopapi.so")
    for changed in (compiler, tmp_path / "header.h", library):
        changed.write_text(changed.read_text() + "\n")
        compiled = {path: path.stat().st_mtime_ns for path in tmp_path.glob("opgen/host-objects/*/*.o")}
        assert "Built the host runtime" in host("true", env=env).stderr
        assert {path.stat().st_mtime_ns == then for path, then in compiled.items()} == {changed == library}
