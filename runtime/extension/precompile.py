"""Runs one compile command with torch's headers precompiled, which spares it most of its time.

Usage: precompile.py FOLDER TORCH_IDENTITY COMMAND...

FOLDER keeps a precompiled header for each compiler and set of flags. It holds nothing of any project, so all can share
it. If the header cannot be made, the command runs as it is.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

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


def header(folder: Path, identity: str, command: list[str]) -> Path | None:
    version = subprocess.run([*command, "--version"], capture_output=True, check=False).stdout
    own = folder / hashlib.sha256(ascii((PRELUDE, identity, command, version)).encode()).hexdigest()[:16]
    path, compiled, unfinished = own / "torch.h", own / "torch.h.gch", own / "unfinished"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        if not compiled.exists():
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not compiled.exists():
            by_use = sorted(filter(Path.is_dir, folder.iterdir()), key=os.path.getmtime, reverse=True)
            for old in by_use[MOST_KEPT - 1 :]:
                shutil.rmtree(old, ignore_errors=True)
            own.mkdir(exist_ok=True)
            path.write_text(PRELUDE)
            if subprocess.run([*command, "-x", "c++-header", path, "-o", unfinished], capture_output=True).returncode:
                return None
            unfinished.rename(compiled)
    os.utime(own)
    return path


def main(folder: str, identity: str, *words: str) -> None:
    command = list(words)
    # A macro that comes before an include may be meant for torch's headers.
    source = Path(command[command.index("-c") + 1]).read_bytes()
    if not re.search(rb"^\s*#\s*define\b.*^\s*#\s*include\b", source, re.M | re.S):
        try:
            path = header(Path(folder), identity, shared_part(command))
        except OSError:
            path = None
        command += ["-include", str(path)] if path else []
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
