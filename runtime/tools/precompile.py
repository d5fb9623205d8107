"""Runs one compile command with torch's headers precompiled, which spares it most of its time.

Usage: precompile FOLDER COMMAND...

FOLDER keeps a precompiled header for each compiler and set of flags. It holds nothing of any project, so all can share
it. If the header cannot be made, the command runs as it is.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import sys
from pathlib import Path

from ..project.build import dependencies

PRELUDE = """\
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/Resize.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUException.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"
"""
# Each takes half a gigabyte.
MOST_KEPT = 4
NAMES_A_FILE = ("-c", "-o", "-MT", "-MF")


def shared_part(command: list[str]) -> list[str]:
    """The command without what belongs to one source or one project."""
    pairs = zip(["", *command], command)
    return [word for before, word in pairs if not ({before, word} & {*NAMES_A_FILE} or word[:2] in ("-I", "-M"))]


def header(folder: Path, text: str, command: list[str], most_kept: int) -> tuple[list[str], dict[str, str]]:
    """Precompiles `text`, unless `folder` has it. Gives the flags that include it, and its record with the digest.
    There is no record if it does not compile."""
    compiler = dependencies.identity(*dependencies.compiler_of(command))
    own = folder / dependencies.digest_of(text, command, compiler)
    path, compiled, unfinished = own / "torch.h", own / "torch.h.gch", own / "unfinished"
    record = dependencies.record_of(own / "torch.d")

    def current() -> str | None:
        return dependencies.Survey().current(record) if compiled.exists() else None

    own.mkdir(parents=True, exist_ok=True)
    os.utime(own)
    if not (digest := current()):
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not current():
                compiled.unlink(missing_ok=True)
                # The records stay, since they vouch for what was compiled with those headers.
                by_use = sorted(folder.glob("*/torch.h.gch"), key=lambda other: -other.parent.stat().st_mtime)
                for old in [*by_use[most_kept - 1 :], *folder.glob("*/unfinished")]:
                    old.unlink()
                path.write_text(text)
                flags = ["-x", "c++-header", str(path), "-o", str(unfinished), "-MD", "-MF", str(own / "torch.d")]
                print("  precompiling torch's headers", file=sys.stderr)
                if dependencies.run_compiler([*command, *flags], capture_output=True).returncode == 0:
                    unfinished.rename(compiled)
            digest = current()
    return ["-include", str(path)], {str(record): digest} if digest else {}


def main(folder: str, *words: str) -> int:
    command = list(words)
    source = Path(command[command.index("-c") + 1]).read_bytes()
    # A macro that comes before an include may be meant for torch's headers.
    bases: dict[str, str] = {}
    if not re.search(rb"^\s*#\s*define\b.*^\s*#\s*include\b", source, re.M | re.S):
        with contextlib.suppress(OSError):
            flags, bases = header(Path(folder).absolute(), PRELUDE, shared_part(command), MOST_KEPT)
            command += flags if bases else []
    return dependencies.run_compiler(command, bases).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
