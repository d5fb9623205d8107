"""After any edit, a build gives what a clean one would. `stale_builds.py` has a command for longer runs."""

import os
import re
import subprocess
import sys

import pytest
from stale_builds import EDITS, play, write


def test_a_forks_kernels(opgen, tmp_path):
    play(opgen.path, tmp_path, "fork", 0, [*EDITS, "hiding header", "compiler", "kill"])


def test_a_package(opgen, cxx, tmp_path):
    # Each of these would compile torch's headers again, as CXXFLAGS does. The fork's kernels have them.
    play(opgen.path, tmp_path, "host", 0, [name for name in EDITS if name not in ("CPATH", "compiler")])


def test_a_failed_build_sets_aside_only_the_wheels_that_it_would_replace(opgen, tmp_path):
    assert opgen("new", tmp_path / "my").returncode == 0 and opgen("generate", tmp_path / "my/specs").returncode == 0
    own = ["my_ops-0.1.0-py3-none-any.whl", "my_ops_ascend910_93-0.1.0-py3-none-any.whl"]
    others = ["my_ops-0.1.0-0host-py3-none-any.whl", "my_ops_tools-1-py3-none-any.whl"]
    for name in own + others:
        write(tmp_path / "my/generated/dist" / name, name)
    write(tmp_path / "my/specs/rules.yaml", "rules: [")
    assert opgen("build", tmp_path / "my/specs").returncode == 1
    assert set(os.listdir(tmp_path / "my/generated/dist")) == {*others, *(f"{name}.old" for name in own)}


def test_a_precompiled_header_follows_its_headers(repo, tmp_path):
    """Empty files stand in for torch's, but for one with a number."""
    launcher, tracker = repo / "runtime/tools/precompile.py", repo / "runtime/project/build/dependencies.py"
    for name in re.findall(r'^#include ["<](.*)[">]', launcher.read_text(), re.M):
        write(tmp_path / "torch" / name, "")
    write(tmp_path / "build/main.cpp", "int main() { return NUMBER; }\n")

    def run(*command):
        return subprocess.run(command, cwd=tmp_path / "build").returncode

    for number in (3, 4):
        write(tmp_path / "torch/torch/library.h", f"#define NUMBER {number}\n")
        assert run(sys.executable, tracker, "sweep", ".") == 0 and not (tmp_path / "build/main.o").exists()
        command = ["g++", f"-isystem{tmp_path}/torch", "-MD", "-MF", "main.d", "-o", "main.o", "-c", "main.cpp"]
        assert run(sys.executable, repo / "runtime", "precompile", tmp_path / "cache", *command) == 0
        assert run(sys.executable, tracker, "sweep", ".") == 0 and list(tmp_path.glob("cache/*/torch.h.gch"))
        assert (run("g++", "main.o"), run("./a.out")) == (0, number)


def test_a_header_that_is_saved_during_a_compile_counts_as_changed(repo, tmp_path):
    write(tmp_path / "main.cpp", '#include "late.h"\n')
    write(tmp_path / "cxx", 'g++ "$@" && if [ "$1" = -DEDIT ]; then echo "// saved" >>late.h; fi\n')
    write(tmp_path / "late.h", "")
    tracker = [sys.executable, repo / "runtime/project/build/dependencies.py"]
    for flag, is_kept in (("-DLEAVE", True), ("-DEDIT", False)):
        command = ["sh", "cxx", flag, "-c", "main.cpp", "-o", "main.o", "-MD", "-MF", "main.d"]
        subprocess.run([*tracker, "compile", *command], cwd=tmp_path, check=True)
        subprocess.run([*tracker, "sweep", "."], cwd=tmp_path, check=True)
        assert (tmp_path / "main.o").exists() == is_kept


@pytest.mark.parametrize("flags", ["lib/libk.a", "-Llib -lk", "-L lib -l:libk.a", "-Wl,--whole-archive,lib/libk.a"])
def test_a_static_library_is_an_input(repo, tmp_path, flags):
    def run(line):
        return subprocess.run(line, shell=True, cwd=tmp_path).returncode

    tracker = f"'{sys.executable}' '{repo}/runtime/project/build/dependencies.py'"
    write(tmp_path / "main.c", "int k(void); int main(void) { return k(); }\n")
    for number in (3, 4):
        write(tmp_path / "lib/k.c", f"int k(void) {{ return {number}; }}\n")
        assert run(f"cd lib && gcc -c k.c && ar rc libk.a k.o && {tracker} sweep .. && test ! -e ../main") == 0
        assert run(f"{tracker} compile gcc -MD -MF main.d main.c {flags} -Wl,--no-whole-archive -o main") == 0
        assert run(f"{tracker} sweep . && ./main") == number
