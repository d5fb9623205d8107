"""Compiles a kernel source for the host, as one step of a build; see attempt.py.

Usage: host_kernel MACHINES OUTPUT NEEDED... -- COMPILER FLAG... SOURCE -o OUTPUT -MD -MF DEPFILE LINKED...

Most sources need only that command. One with code for a cube core makes it fail, and is then compiled twice, with the
macros of each kind of core, as bisheng does. MACHINES is the folder in which kernel_machine.py keeps its objects.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from ..project.build import dependencies
from . import attempt, kernel_machine, kernel_text

HEADERS = kernel_machine.EMULATOR / "ascendc"
NEEDS_CUBE = "needs a cube core"
# What g++ says of C++ that bisheng takes and real cube kernels have, and the flag with which g++ takes it too.
LENIENCIES = {"must be initialized by mem-initializer": "-std=c++2a", "changes meaning of": "-fpermissive"}


def output_of(command: list[str], given: str | None = None) -> str:
    """Passes warnings on, and raises with the messages if the command fails."""
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", errors="surrogateescape")
    done.check_returncode()
    sys.stderr.buffer.write(done.stderr.encode(errors="replace"))
    return done.stdout


def compile_side(flags: list[str], source: str, made: Path, library: str, is_cube: bool) -> kernel_text.Side:
    macros = [f"-DOPGEN_CUBE_SIDE={int(is_cube)}", "-D__CCE__", "-include", str(HEADERS / "opgen_arch.h")]
    listing = ["-MD", "-MF", str(made.with_suffix(".d")), "-MQ", library]
    side = kernel_text.plain(output_of([*flags, *macros, "-E", source, *listing]), is_cube)
    rest = ["-c", "-x", "c++-cpp-output", "-", "-o", str(made)]
    try:
        output_of([*flags, *rest], side.text)
    except subprocess.CalledProcessError as error:
        if not (lenient := [flag for words, flag in LENIENCIES.items() if words in error.stderr]):
            raise
        output_of([*flags, *lenient, *rest], side.text)
    return side


def set_apart(made: Path, compiler: list[str]) -> None:
    """The two sides have different functions of the same names, so the cube side's get an ending."""
    nm, objcopy = (output_of([*compiler, f"-print-prog-name={tool}"]).strip() for tool in ("nm", "objcopy"))
    names = {line.split()[0] for line in output_of([nm, "--defined-only", "--portability", str(made)]).splitlines()}
    table = made.with_suffix(".names")
    table.write_text("".join(f"{name} {name}.cube\n" for name in names if not name.startswith((".", "$"))))
    output_of([objcopy, f"--redefine-syms={table}", str(made)])


def build_both_sides(machines: Path, command: list[str]) -> attempt.Outcome:
    at = command.index("-MF")
    flags, (source, _, library, _, _, depfile), linked = command[: at - 4], command[at - 4 : at + 2], command[at + 2 :]
    compiler, record = dependencies.compiler_of(command), dependencies.record_of(Path(depfile))
    with dependencies.recording(record, Path(library), [compiler], command) as read:
        with tempfile.TemporaryDirectory() as folder:
            sides = [Path(folder, "vector.o"), Path(folder, "cube.o")]
            try:
                if compile_side(flags, source, sides[0], library, False).may_use_cube:
                    compile_side(flags, source, sides[1], library, True)
                    set_apart(sides[1], compiler)
                machine = kernel_machine.kept(machines, Path(depfile).parent, compiler, kernel_machine.CUBE)
                objects = [str(path) for path in [*sides, machine] if path.exists()]
                output_of([*flags, "-x", "none", *objects, "-o", library, *linked, "-Wl,-Bsymbolic-functions"])
                outcome = attempt.Outcome(0, "")
            except subprocess.CalledProcessError as error:
                outcome = attempt.Outcome(error.returncode, error.stderr.encode(errors="replace").decode())
            if rules := [path.read_bytes() for path in sorted(Path(folder).glob("*.d"))]:
                Path(depfile).write_bytes(b"".join(rules))
                named = dependencies.named_in([*flags[len(compiler) :], *linked])
                read += [
                    *dependencies.listed_in(Path(depfile)),
                    *named,
                    *map(str, kernel_machine.files_of(kernel_machine.CUBE)),
                ]
    return outcome


def build(machines: Path, command: list[str]) -> attempt.Outcome:
    if "-D__NPU_ARCH__=2201" not in command:
        status, messages = attempt.run(command)
        return attempt.Outcome(status, messages.replace(NEEDS_CUBE, f"{NEEDS_CUBE} of a chip other than A2 and A3"))
    outcome = attempt.run([*command, "-include", str(HEADERS / "opgen_one_side.h")])
    has_cube_code = outcome.status and re.search(rf"error: .*({NEEDS_CUBE}|poisoned)", outcome.messages)
    return build_both_sides(machines, command) if has_cube_code else outcome


if __name__ == "__main__":
    attempt.main(*sys.argv[2:], step=partial(build, Path(sys.argv[1])))
