"""Makes a generated project's wheel, and unpacks it, doing only the work that has to be done again.

Usage: package PROJECT SCRATCH SETTING...

The first wheel is pip's. After that, and until something changes that pip or CMake read only once, the files that CMake
installs take the place of the old ones in that wheel. It prints the wheel's path, which is in SCRATCH.
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from ..project.build import find_torch
from ..project.build.dependencies import forget_compiler, sweep
from .wheel import digest, write

READ_ONCE = re.compile(r"(CMAKE|SKBUILD|ASCEND)_.*|CXX|CXXFLAGS|LDFLAGS|PATH")
PROGRESS = re.compile(r"\s*(\[\d+/\d+\] .*)")


def is_metadata(name: str) -> bool:
    return name.partition("/")[0].endswith(".dist-info")


def files_in(folder: Path) -> dict[str, str]:
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: digest(path.read_bytes()) for name, path in files.items() if not is_metadata(name)}


def files_of(wheel: Path) -> dict[str, str]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: digest(archive.read(name)) for name in archive.namelist() if not is_metadata(name)}


def pip_wheel(project: Path, folder: Path, settings: list[str]) -> Path:
    """Shows ninja's progress, and the rest only if the build fails."""
    shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-m", "pip", "wheel", "--verbose", "--no-deps", "--disable-pip-version-check"]
    command += ["--wheel-dir", str(folder), str(project), *(f"--config-settings={setting}" for setting in settings)]
    # An isolated build starts from nothing each time, and needs a package index.
    command += ["--no-build-isolation"] if importlib.util.find_spec("scikit_build_core") else []
    # Three sources wait for torch's precompiled headers, and on two cores they would hold all of ninja's jobs.
    jobs = {"CMAKE_BUILD_PARALLEL_LEVEL": "4"} if len(os.sched_getaffinity(0)) == 2 else {}
    said, environment = [], {**jobs, **os.environ}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", env=environment
    ) as pip:
        for line in pip.stdout or []:
            if step := PROGRESS.match(line):
                print(step[1], file=sys.stderr)
            else:
                said.append(line)
    if pip.returncode != 0:
        sys.exit("".join(said).rstrip())
    return next(folder.iterdir())


def install(tree: Path, site: Path, is_built: bool = False) -> bool:
    """Builds what is out of date. False if the CMake that configured `tree` is gone, as after an isolated build."""
    cache = tree / "CMakeCache.txt"
    variables = dict(re.findall(r"^(\w+):\w+=(.*)", cache.read_text("utf-8"), re.M)) if cache.exists() else {}
    if not all(os.path.exists(variables.get(tool, "")) for tool in ("CMAKE_COMMAND", "CMAKE_MAKE_PROGRAM")):
        return False
    cmake = variables["CMAKE_COMMAND"]
    if not is_built and subprocess.run([cmake, "--build", tree], stdout=sys.stderr).returncode != 0:
        sys.exit(1)
    shutil.rmtree(site, ignore_errors=True)
    strip = ["--strip"] if variables.get("CMAKE_BUILD_TYPE") == "Release" else []
    subprocess.run(
        [cmake, "--install", str(tree), "--prefix", str(site), *strip], stdout=subprocess.DEVNULL, check=True
    )
    return True


def repack(wheel: Path, site: Path) -> None:
    with zipfile.ZipFile(wheel) as old:
        metadata = {name: old.read(name) for name in old.namelist() if is_metadata(name)}
    write(wheel, site, metadata)


def build(project: Path, scratch: Path, settings: list[str]) -> Path:
    tree, site, wheels, note = (scratch / name for name in ("cmake", "site", "wheel", "configured.json"))
    environment = {name: value for name, value in sorted(os.environ.items()) if READ_ONCE.fullmatch(name)}
    pyproject = (project / "pyproject.toml").read_text("utf-8")
    configuration = json.dumps([str(project), sys.executable, find_torch.identity(), settings, environment, pyproject])
    sweep(tree)
    wheel = next(wheels.glob("*.whl"), None)
    if wheel and note.exists() and note.read_text() == configuration and install(tree, site):
        if files_in(site) != files_of(wheel):
            repack(wheel, site)
        return wheel

    note.unlink(missing_ok=True)
    forget_compiler(tree)
    wheel = pip_wheel(project, wheels, settings)
    # A pyproject.toml of the user's own can put more in the wheel than CMake installs.
    if install(tree, site, is_built=True) and files_in(site) == files_of(wheel):
        note.write_text(configuration)
    else:
        shutil.rmtree(site, ignore_errors=True)
        shutil.unpack_archive(wheel, site, "zip")
    return wheel


if __name__ == "__main__":
    project, scratch, *settings = sys.argv[1:]
    print(build(Path(project), Path(scratch), settings))
