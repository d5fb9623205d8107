"""Runs one step of a host build. A step that cannot be done stops no other: its output is then text that says why.

Usage: attempt OUTPUT NEEDED... -- COMMAND...

If one of the NEEDED files is such a text, it becomes the output. Any other that the command names is left out of it.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from pathlib import Path

from ..project.build import dependencies

# Only a device can run this.
REFUSED = "opgen: not on the host: "
FAILED = "opgen: did not build:\n"
# What it means that a header is missing, by the start of its path.
DEVICE_HEADERS = {
    "opdev/|aclnn_kernels/": "its own aclnn entry uses CANN's opdev library",
    "catlass/": "this kernel needs a cube core",
    "hccl/|shmem": "this kernel talks to other devices",
}


def is_reason(path: str) -> bool:
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return file.read(len(REFUSED)).startswith((REFUSED.encode(), FAILED.encode()))


def refusal_in(messages: str) -> str | None:
    if refused := re.search(rf'error: .*?{REFUSED}([^\n"]*)', messages):
        return refused[1]
    missing = (why for start, why in DEVICE_HEADERS.items() if re.search(rf"fatal error: '?({start})", messages))
    return next(missing, None)


def attempt(output: Path, command: list[str]) -> None:
    run = dependencies.run_compiler if "-MF" in command else subprocess.run
    done = run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace")
    if done.returncode == 0:
        print(done.stdout, end="", file=sys.stderr)
    elif why := refusal_in(done.stdout):
        output.write_text(f"{REFUSED}{why}\n", "utf-8")
        print(f"{REFUSED}{why}, so {output.name} is left out", file=sys.stderr)
    else:
        # A record with no inputs is never current, so the next build tries again.
        with dependencies.recording(Path(f"{output}.failed{dependencies.SUFFIX}"), output, [], []):
            output.write_text(FAILED + done.stdout, "utf-8")


def main(output: str, *words: str) -> None:
    end = words.index("--")
    Path(output).unlink(missing_ok=True)
    if reason := next(filter(is_reason, words[:end]), None):
        shutil.copyfile(reason, output)
    else:
        attempt(Path(output), [word for word in words[end + 1 :] if not is_reason(word)])


if __name__ == "__main__":
    main(*sys.argv[1:])
