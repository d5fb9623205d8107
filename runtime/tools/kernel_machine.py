"""Compiles the machine that Ascend C kernels run on, with its checkers, into the object file OUTPUT.

Usage: kernel_machine FOLDER OUTPUT COMPILER...

It is the same for every kernel and chip, so FOLDER keeps one for each compiler, and all projects can share that. The
part for cube cores is kept there too, once a kernel has needed it.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from ..project.build import dependencies

RUNTIME = Path(__file__).resolve().parents[1]
EMULATOR = RUNTIME / "emulator"
# The folders of each part. The second also uses the headers of the first.
COMMON, CUBE = ("machine", "checkers"), ("cube", "matmul", "kernel_tiling")
# Without contraction, every CPU gives the same numbers.
FLAGS = [
    "-std=c++17",
    "-O2",
    "-ftree-vectorize",
    "-fno-trapping-math",
    "-ffp-contract=off",
    "-fPIC",
    "-fvisibility=hidden",
]


def files_of(part: tuple[str, ...]) -> list[Path]:
    own = [path for folder in part for path in (EMULATOR / "ascendc" / folder).iterdir()]
    shared = [path for folder in COMMON for path in (EMULATOR / "ascendc" / folder).glob("*.h")]
    return sorted({*own, *shared, EMULATOR / "chips.h", RUNTIME / "project/support/memory.h"})


def compiled(folder: Path, compiler: list[str], inputs: list[Path]) -> Path:
    """The object in `folder`, which is compiled unless it is there."""
    identity = dependencies.identity(*dependencies.compiler_of(compiler))
    digest = dependencies.digest_of(identity, compiler, FLAGS, [path.read_bytes() for path in inputs])
    made, unfinished = folder / f"machine-{digest}.o", folder / "machine.unfinished"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "machine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made.exists():
            # As one unit, the standard headers are read once.
            unit = "".join(f'#include "{path.relative_to(EMULATOR)}"\n' for path in inputs if path.suffix == ".cpp")
            flags = [
                *FLAGS,
                f"-I{EMULATOR}",
                f"-I{EMULATOR / 'support'}",
                "-x",
                "c++",
                "-c",
                "-",
                "-o",
                str(unfinished),
            ]
            if subprocess.run([*compiler, *flags], input=unit.encode()).returncode != 0:
                sys.exit("opgen's machine for Ascend C kernels did not compile; the compiler's messages are above.")
            unfinished.rename(made)
    return made


def kept(folder: Path, build_folder: Path, compiler: list[str], part: tuple[str, ...]) -> Path:
    try:
        return compiled(folder, compiler, files_of(part))
    except OSError:
        # A build goes on without a cache that it cannot write.
        return compiled(build_folder / "machines", compiler, files_of(part))


def main(folder: str, output: str, *words: str) -> None:
    # torch's headers take longer, and more waits for them.
    os.nice(10)
    compiler, made = list(words), Path(output)
    record = dependencies.record_of(made)
    with dependencies.recording(record, made, [dependencies.compiler_of(compiler)], compiler) as read:
        shutil.copyfile(kept(Path(folder), made.parent, compiler, COMMON), made)
        read += map(str, files_of(COMMON))


if __name__ == "__main__":
    main(*sys.argv[1:])
