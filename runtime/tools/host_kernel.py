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
# For cube/unit.cpp. The loader could not find these by name, since g++ hides a template's instance for a hidden type.
TABLE = """\
.section .note.GNU-stack, ""
.data
.balign 8
.globl opgen_kernel_sides
.hidden opgen_kernel_sides
opgen_kernel_sides: .quad %s
"""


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


def binutil(compiler: list[str], tool: str, *words: str | Path) -> str:
    return output_of([output_of([*compiler, f"-print-prog-name={tool}"]).strip(), *map(str, words)])


def symbols_of(compiler: list[str], made: Path) -> dict[str, str]:
    """Each defined symbol, and its name in C++."""
    listings = (binutil(compiler, "nm", "--defined-only", "--no-sort", *more, made) for more in ([], ["--demangle"]))
    symbols, names = ([line.split(maxsplit=2)[2] for line in listing.splitlines()] for listing in listings)
    return {symbol: name for symbol, name in zip(symbols, names) if not symbol.startswith((".", "$"))}


def pair_up(compiler: list[str], vector: Path, cube: Path, kernels: set[str]) -> list[str]:
    """The two sides have different functions of the same names, so the cube side's get an ending.

    It returns the symbols of each kernel's two sides, which another object may then name, even if they were static.
    """
    symbols, renaming = symbols_of(compiler, cube), cube.with_suffix(".names")
    renaming.write_text("".join(f"{symbol} {symbol}.cube\n" for symbol in symbols))
    binutil(compiler, "objcopy", f"--redefine-syms={renaming}", cube)
    is_kernel = re.compile(rf"(void )?((\w+|\(anonymous namespace\))::)*({'|'.join(kernels)})([<(].*\))?").fullmatch
    shared = [symbol for symbol, name in symbols_of(compiler, vector).items() if symbol in symbols and is_kernel(name)]
    pairs = [side for symbol in shared for side in (symbol, f"{symbol}.cube")]
    for made in (vector, cube):
        binutil(compiler, "objcopy", *(f"--globalize-symbol={symbol}" for symbol in pairs), made)
    return pairs


def build_both_sides(machines: Path, command: list[str]) -> attempt.Outcome:
    at = command.index("-MF")
    flags, (source, _, library, _, _, depfile), linked = command[: at - 4], command[at - 4 : at + 2], command[at + 2 :]
    compiler, record = dependencies.compiler_of(command), dependencies.record_of(Path(depfile))
    with dependencies.recording(record, Path(library), [compiler], command) as read:
        with tempfile.TemporaryDirectory() as folder:
            vector, cube, table = (Path(folder, f"{name}.o") for name in ("vector", "cube", "table"))
            try:
                side, pairs = compile_side(flags, source, vector, library, False), []
                if side.may_use_cube:
                    compile_side(flags, source, cube, library, True)
                    pairs = pair_up(compiler, vector, cube, side.kernels)
                output_of([*compiler, "-c", "-x", "assembler", "-", "-o", str(table)], TABLE % ", ".join([*pairs, "0"]))
                machine = kernel_machine.kept(machines, Path(depfile).parent, compiler, kernel_machine.CUBE)
                objects = [str(path) for path in [vector, cube, table, machine] if path.exists()]
                output_of([*flags, "-x", "none", *objects, "-o", library, *linked, "-Wl,-Bsymbolic"])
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
