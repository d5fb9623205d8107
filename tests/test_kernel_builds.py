"""The device build of Ascend C kernels, against a stand-in for bisheng that records its command lines."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from extensions import WITH_BISHENG

# From CANN's manual.
ARCHS = {"ascend910b": "dav-2201", "ascend910_93": "dav-2201", "ascend310p": "dav-2002", "ascend950": "dav-3510"}
SPEC = """
  - func: {0}(Tensor(a!) x) -> ()
    op_api: all_version
    soc: {1}
    gen_kernel: {{source: kernels/{0}.asc, blocks: 1, launch: '{0}, x'}}
"""
KERNEL = '#include "{1}"\nextern "C" __global__ __aicore__ void {0}(GM_ADDR x) {{}}\n'


class Fork:
    def __init__(self, opgen, folder):
        self.opgen, self.folder = opgen, folder
        self.kernels = folder / "specs/kernels"
        self.kernels.mkdir(parents=True)
        entries = SPEC.format("everywhere", list(ARCHS)) + SPEC.format("on_a3", "ascend910_93")
        (folder / "specs/op_plugin_functions.yaml").write_text(f"all_version: [v2.7]\ncustom:{entries}")
        (self.kernels / "everywhere.asc").write_text(KERNEL.format("everywhere", "kernel_operator.h"))
        (self.kernels / "on_a3.asc").write_text(KERNEL.format("on_a3", "a3.h"))
        (self.kernels / "a3.h").write_text('#include "kernel_operator.h"\n')

    def build(self, *flags, env=WITH_BISHENG):
        """The run, and bisheng's arguments for each library that it compiled."""
        log = self.folder / "log"
        log.write_text("")
        done = self.opgen("build", "specs", *flags, cwd=self.folder, env={**env, "BISHENG_LOG": str(log)})
        calls = map(json.loads, log.read_text().splitlines())
        return done, {Path(call[call.index("-o") + 1]).name: call for call in calls}

    def append(self, name, text):
        with (self.kernels / name).open("a") as file:
            file.write(text)


@pytest.fixture
def fork(opgen, tmp_path):
    return Fork(opgen, tmp_path / "a folder")


def test_command_lines_are_the_documented_ones(fork):
    done, calls = fork.build()
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(calls) == {*(f"libkernel_everywhere.{soc}.so" for soc in ARCHS), "libkernel_on_a3.ascend910_93.so"}
    kernels, dist = fork.folder / "generated/op_plugin/kernels", fork.folder / "generated/dist"
    for soc, arch in ARCHS.items():
        library = f"libkernel_everywhere.{soc}.so"
        flags = ["-x", "asc", f"--npu-arch={arch}", "-O3", "-shared", "-fPIC", "-std=c++17"]
        files = [f"{kernels}/launchers/everywhere.asc", "-o", f"{dist}/{library}", f"-I{kernels}/sources"]
        depfile = fork.folder / f"generated/build/opgen-kernels/libkernel_everywhere.{soc}.d"
        assert calls[library] == [*flags, *files, "-MD", "-MF", str(depfile)]


def test_only_what_changed_is_compiled_and_a_failure_stops_the_build(fork):
    def compiled():
        done, calls = fork.build("--soc", "ascend910_93")
        return done.returncode, sorted(name.split(".")[0] for name in calls), done.stderr

    assert compiled()[:2] == (0, ["libkernel_everywhere", "libkernel_on_a3"])
    assert compiled()[:2] == (0, [])
    fork.append("everywhere.asc", "// edited\n")
    assert compiled()[:2] == (0, ["libkernel_everywhere"])
    fork.append("a3.h", "not C++\n")
    status, libraries, messages = compiled()
    assert (status, libraries) == (1, ["libkernel_on_a3"])
    assert "kernels/a3.h:2" in messages and "on_a3 did not compile for ascend910_93" in messages
    assert not (fork.folder / "generated/dist/libkernel_on_a3.ascend910_93.so").exists()


def test_a_missing_cann_is_explained(fork):
    folders = WITH_BISHENG["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not shutil.which("bisheng", path=folder))
    done, _ = fork.build(env={"PATH": path, "ASCEND_HOME_PATH": ""})
    assert done.returncode == 1 and "Cannot find bisheng" in done.stderr and "set_env.sh" in done.stderr


def test_a_parent_project_gets_the_libraries_beside_its_own(fork, opgen):
    """As torch_npu's build includes a fork, with CANN found through its variable."""
    fork.append("everywhere.asc", '#include "outside.h"\n')
    (fork.folder / "outside.h").write_text("")
    assert opgen("generate", "specs", cwd=fork.folder).returncode == 0
    (fork.folder / "cann/bin").mkdir(parents=True)
    (fork.folder / "cann/bin/bisheng").symlink_to(Path(__file__).with_name("bisheng"))
    (fork.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(parent NONE)\n"
        'set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/lib")\nadd_subdirectory(generated/op_plugin/kernels)\n'
    )
    cmake = Path(sys.executable).with_name("cmake")
    environment = {**os.environ, "ASCEND_HOME_PATH": str(fork.folder / "cann")}
    settings = ["-DOPGEN_SOC=ascend310p", f"-DOPGEN_KERNEL_FLAGS=-I{fork.folder}"]
    for arguments in (["-B", "build", *settings], ["--build", "build"]):
        subprocess.run([cmake, *arguments], cwd=fork.folder, env=environment, check=True)
    assert [path.name for path in (fork.folder / "lib").iterdir()] == ["libkernel_everywhere.ascend310p.so"]
    (fork.folder / "outside.h").write_text("#error edited\n")
    again = subprocess.run([cmake, "--build", "build"], cwd=fork.folder, env=environment, capture_output=True)
    assert again.returncode != 0 and b"#error edited" in again.stderr
