"""Builds an operator project for one SoC, installs the result under WORK, and copies it to PACKAGE.

Usage: build_package.py CMAKE SOURCE SOC WORK PACKAGE [KERNEL_FLAG...]

It starts from nothing, since CANN's build does not notice every change to a source.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from dependencies import compiler_of, listed_in, named_in, record_of, recording

FOLDERS = ("op_host", "op_kernel", "opgen", "framework")
READS_FILES = re.compile(r"@|-I|-i|--include|--sysroot|-Wp,")


def build(cmake: str, source: Path, soc: str, work: Path, package: Path) -> None:
    def run(*command: str | Path) -> None:
        if subprocess.run(command).returncode != 0:
            sys.exit(
                f"The operators were not built for {soc}; the reason is above. If it is in a kernel or a tiling "
                "function, mend that in the spec folder's kernels/, and run `opgen generate`."
            )

    shutil.rmtree(work, ignore_errors=True)
    tree = work / "build"
    # CANN's rules call $(MAKE).
    settings = ["-G", "Unix Makefiles", "-DCMAKE_BUILD_TYPE=Release", f"-DASCEND_COMPUTE_UNIT={soc}"]
    run(cmake, "-S", source, "-B", tree, *settings)
    for target in ("binary", "package"):
        run(cmake, "--build", tree, "--parallel", str(os.cpu_count() or 1), "--target", target)
    # Its name has the operating system's in it.
    (built,) = tree.glob("custom_opp_*.run")
    run("bash", built, "--quiet", f"--install-path={work}/installed")
    package.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(built, package)


def main(cmake: str, source: Path, soc: str, work: Path, package: Path, kernel_flags: list[str]) -> None:
    compilers = [compiler_of(shlex.split(os.getenv("CXX") or "c++")), ["bisheng"]]
    with recording(record_of(work), package, compilers, shlex.split(os.getenv("CXXFLAGS", ""))) as inputs:
        build(cmake, source, soc, work, package)
        # CANN does not say what it read for a kernel, so one that may read more than its folder is never current.
        if not any(map(READS_FILES.match, kernel_flags)):
            inputs += [str(path) for name in FOLDERS for path in (source / name).rglob("*") if path.is_file()]
            inputs += [str(source / "CMakeLists.txt"), *named_in(kernel_flags)]
            listed = (os.path.join(work, path) for depfile in work.rglob("*.o.d") for path in listed_in(depfile))
            inputs += [path for path in listed if work not in Path(path).parents]


if __name__ == "__main__":
    cmake, source, soc, work, package, *flags = sys.argv[1:]
    main(cmake, Path(source), soc, Path(work), Path(package), flags)
