"""Compiles sources in parallel, and keeps each object for as long as its flags and all that it read stay the same."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from objects import references

# Most of a small file's time goes to torch's headers, even precompiled, so opgen's own files share a compiler.
BATCH = 16


@dataclass(frozen=True)
class Object:
    path: str
    sources: list[str]
    # The files that the compiler read, outside the installed packages, and the digest of those and the flags.
    inputs: list[str]
    digest: str
    references: dict[str, list[str]]


class Refused(Exception):
    """Holds the compiler's messages."""

    def first_error(self) -> str:
        return next((line for line in str(self).splitlines() if "error" in line), str(self).strip())


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@functools.lru_cache(maxsize=None)
def content_digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def say(line: str) -> None:
    sys.stderr.write(line + "\n")


def run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode != 0:
        raise Refused(done.stdout or f"{command[0]} ended with status {done.returncode}")


class Compiler:
    def __init__(self, command: list[str], identity: object, prelude: Path, after: Path, cache: Path, root: Path):
        """Every source is read after `prelude`, which is precompiled, and `after`. `identity` stands for the compiler
        and the installed headers: only files under the checkout's `root`, or beside `after`, are watched."""
        self.cache, self.root = cache, root
        self.editable = (f"{root}/", f"{after.parent}/")
        self.objects: dict[str, Object] = {}
        # For each source that did not compile, why.
        self.failures: dict[str, str] = {}
        self.command, self.key = command, digest_of(command, identity)
        header = cache / "prelude.h"
        self.key = self._precompile(prelude, header)
        self.command = [*command, "-include", str(header), "-include", str(after)]
        for record in cache.glob("*.o.json"):
            if kept := self._kept(record):
                self.objects.update(dict.fromkeys(kept.sources, kept))

    def compile(self, alone: list[str], together: list[str]) -> None:
        """Each source ends up in `objects` or in `failures`. Those of `together` define no name twice."""
        alone, together = (
            sorted({*sources} - self.objects.keys() - self.failures.keys()) for sources in (alone, together)
        )
        batches = [together[start : start + BATCH] for start in range(0, len(together), BATCH)]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(self._compile, batches + [[source] for source in alone]))

    def _compile(self, sources: list[str]) -> None:
        shown = os.path.relpath(sources[0], self.root)
        say(f"  compiling {shown}" + (f" and {len(sources) - 1} more" if len(sources) > 1 else ""))
        path = self.cache / f"{digest_of(sources)}.o"
        others = [flag for source in sources[:-1] for flag in ("-include", source)]
        try:
            inputs, digest = self._run(path, sources, *others, "-c", sources[-1])
        except Refused as refusal:
            if len(sources) == 1:
                say(str(refusal).rstrip())
                self.failures[sources[0]] = f"{shown} does not compile: {refusal.first_error()}"
            else:
                self._compile(sources[: len(sources) // 2])
                self._compile(sources[len(sources) // 2 :])
            return
        made = self._keep(Object(str(path), sources, inputs, digest, references(path)))
        self.objects.update(dict.fromkeys(sources, made))

    def _precompile(self, prelude: Path, header: Path) -> str:
        path = Path(f"{header}.gch")
        kept = self._kept(Path(f"{path}.json"))
        if kept is None:
            say("  precompiling the headers of torch and of op_plugin/utils")
            header.write_text(f"#include <{prelude.parent.name}/{prelude.name}>\n")
            inputs, digest = self._run(path, [str(prelude)], "-x", "c++-header", str(header))
            kept = self._keep(Object(str(path), [], inputs, digest, {}))
        return kept.digest

    def _run(self, output: Path, sources: list[str], *arguments: str) -> tuple[list[str], str]:
        # Read first, so that an edit made while the compiler runs is seen by the next build.
        self._digest(sources)
        rule = Path(f"{output}.d")
        run(*self.command, *arguments, "-MD", "-MT", "object", "-MF", rule, "-o", output)
        words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
        rule.unlink()
        paths = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words[1:])
        # A header that the fork lacks is the installed torch_npu's, until the fork adds one.
        paths = (
            re.sub(r".*/torch_npu/include/third_party/op-plugin", lambda _: str(self.root), path) for path in paths
        )
        inputs = sorted({path for path in paths if path.startswith(self.editable)})
        return inputs, self._digest(inputs)

    def _digest(self, inputs: list[str]) -> str:
        return digest_of(self.key, [(path, content_digest(path)) for path in inputs])

    def _keep(self, made: Object) -> Object:
        Path(f"{made.path}.json").write_text(json.dumps(asdict(made)))
        return made

    def _kept(self, record: Path) -> Object | None:
        """The object that `record` describes, if it is current. Otherwise both are removed."""
        path = record.with_suffix("")
        try:
            kept = Object(**json.loads(record.read_text()))
            if kept.digest == self._digest(kept.inputs) and path.is_file():
                return kept
        except (OSError, TypeError, ValueError):
            pass
        record.unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        return None
