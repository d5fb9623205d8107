"""Runs one compile command with torch's headers precompiled, which spares it most of its time.

Usage: precompile.py FOLDER TORCH_IDENTITY COMMAND...

FOLDER keeps a precompiled header for each compiler and set of flags. It holds nothing of any project, so all can share
it. If the header cannot be made, the command runs as it is.
"""

from __future__ import annotations

import fcntl
import os
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "csrc/opgen"))
import dependencies  # noqa: E402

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


def header(folder: Path, identity: str, command: list[str]) -> tuple[Path, dict[str, str]] | None:
    """The header to include, and its record with the digest."""
    compiler = dependencies.identity(*dependencies.compiler_of(command))
    own = folder / dependencies.digest_of(PRELUDE, identity, command, compiler)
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
                for old in [*by_use[MOST_KEPT - 1 :], *folder.glob("*/unfinished")]:
                    old.unlink()
                path.write_text(PRELUDE)
                flags = ["-x", "c++-header", str(path), "-o", str(unfinished), "-MD", "-MF", str(own / "torch.d")]
                if dependencies.run_compiler([*command, *flags], capture_output=True).returncode != 0:
                    return None
                unfinished.rename(compiled)
            digest = current()
    return (path, {str(record): digest}) if digest else None


def main(folder: str, identity: str, *words: str) -> int:
    command = list(words)
    # A macro that comes before an include may be meant for torch's headers.
    source = Path(command[command.index("-c") + 1]).read_bytes()
    if not re.search(rb"^\s*#\s*define\b.*^\s*#\s*include\b", source, re.M | re.S):
        try:
            found = header(Path(folder).absolute(), identity, shared_part(command))
        except OSError:
            found = None
        if found:
            return dependencies.run_compiler([*command, "-include", str(found[0])], bases=found[1]).returncode
    return dependencies.run_compiler(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
