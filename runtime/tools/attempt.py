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
from typing import Callable, NamedTuple

from ..project.build import dependencies
from ..project.build.link_binding import REFUSED

FAILED = "opgen: did not build:\n"
# What it means that a header is missing, by the start of its path.
DEVICE_HEADERS = {
    "opdev/|aclnn_kernels/": "its own aclnn entry uses CANN's opdev library",
    "catlass/": "this kernel needs catlass, whose include folder is not among its `includes`",
    "hccl/|shmem": "this kernel talks to other devices",
}
LACKING = Path(__file__).resolve().parents[1] / "emulator/ascendc/lacking.txt"
# How g++ and clang say that they do not know a name.
UNKNOWN_NAME = re.compile(
    r"error: \W(?:[\w:]+::)?(\w+)\W (?:was not declared|has not been declared|is not a member of \WAscendC[^:]"
    r"|(?:in namespace .*)?does not name a)"
    r"|error: (?:there are no arguments to|use of undeclared identifier|unknown type name|no \w+ named) \W(\w+)"
)


class Outcome(NamedTuple):
    status: int
    messages: str


def is_reason(path: str) -> bool:
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return file.read(len(REFUSED)).startswith((REFUSED.encode(), FAILED.encode()))


def lacking_call_in(messages: str) -> str | None:
    """Any other unknown name is the kernel's own mistake."""
    patterns = re.sub(r"#.*", "", LACKING.read_text("utf-8")).split()
    unknown = (first or second for first, second in UNKNOWN_NAME.findall(messages))
    lacking = (name for name in unknown if re.fullmatch("|".join(patterns), name))
    return next((f"this kernel uses {name}, which the host lacks" for name in lacking), None)


def refusal_in(messages: str) -> str | None:
    if refused := re.search(rf'error: .*?{REFUSED}([^\n"]*)', messages):
        return refused[1]
    if re.search(r"error: .*preprocessor .*expression.*\n.*TILING_KEY_VAR", messages):
        return "this kernel tests TILING_KEY_VAR in an #if, so it needs a build for each key"
    missing = (why for start, why in DEVICE_HEADERS.items() if re.search(rf"fatal error: '?({start})", messages))
    return next(missing, None) or lacking_call_in(messages)


def run(command: list[str]) -> Outcome:
    start = dependencies.run_compiler if "-MF" in command else subprocess.run
    done = start(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace")
    return Outcome(done.returncode, done.stdout)


def settle(output: Path, done: Outcome) -> None:
    if done.status == 0:
        print(done.messages, end="", file=sys.stderr)
    elif why := refusal_in(done.messages):
        output.write_text(f"{REFUSED}{why}\n", "utf-8")
        print(f"{REFUSED}{why}, so {output.name} is left out", file=sys.stderr)
    else:
        # A record with no inputs is never current, so the next build tries again.
        with dependencies.recording(Path(f"{output}.failed{dependencies.SUFFIX}"), output, [], []):
            output.write_text(FAILED + done.messages, "utf-8")


def main(output: str, *words: str, step: Callable[[list[str]], Outcome] = run) -> None:
    end = words.index("--")
    Path(output).unlink(missing_ok=True)
    if reason := next(filter(is_reason, words[:end]), None):
        shutil.copyfile(reason, output)
    else:
        settle(Path(output), step([word for word in words[end + 1 :] if not is_reason(word)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
