"""Compiles sources in parallel, and keeps each object for as long as its flags and all that it read stay the same.

ninja cannot do this job. What to compile next is known only from the last objects, and a batch that fails is split.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...project.build.dependencies import Survey, digest_of, record_of, run_compiler
from .. import precompile
from .objects import references
from .salvage import without_faults

# Most of a small file's time goes to torch's headers, even precompiled, so opgen's own files share a compiler.
BATCH = 16


@dataclass(frozen=True)
class Object:
    path: str
    sources: list[str]
    # Stands for the compiler, the flags and all the files that it was made from.
    digest: str
    references: dict[str, list[str]]
    # For each symbol that stands for a function that did not compile, why.
    faults: dict[str, str]


class Refused(Exception):
    """Holds the compiler's messages."""

    def first_error(self) -> str:
        return next((line for line in str(self).splitlines() if "error" in line), str(self).strip())


def say(line: str) -> None:
    sys.stderr.write(line + "\n")


CAPTURED: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}


def require(done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode != 0:
        raise Refused(done.stdout or f"{done.args[0]} ended with status {done.returncode}")


def run(*command: str | Path) -> None:
    require(subprocess.run(command, **CAPTURED))


class Compiler:
    def __init__(self, command: list[str], prelude: str, after: Path, cache: Path, root: Path):
        """Every source is read after `prelude`, which is precompiled, and `after`, which lies with the generated
        files. Paths are shown from `root`."""
        self.cache, self.root, self.generated = cache, root, after.parent
        self.objects: dict[str, Object] = {}
        # For each source that did not compile, why.
        self.failures: dict[str, str] = {}
        flags, self.bases = precompile.header(cache / "precompiled", prelude, command, most_kept=1)
        self.command = [*command, *flags, "-include", str(after)]
        if not self.bases:
            # If the prelude has a fault, every source would fail with it.
            run(*self.command, "-fsyntax-only", "-x", "c++", os.devnull)
        survey = Survey()
        for description in cache.glob("*.o.json"):
            if kept := self._kept(description, survey):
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
        others = [flag for source in sources[:-1] for flag in ("-include", source)]
        try:
            self._make(sources, [*others, "-c", sources[-1]], {})
        except Refused as refusal:
            if len(sources) == 1:
                say(str(refusal).rstrip())
                self._salvage(sources[0], shown, refusal)
            else:
                self._compile(sources[: len(sources) // 2])
                self._compile(sources[len(sources) // 2 :])

    def _salvage(self, source: str, shown: str, refusal: Refused) -> None:
        text = Path(source).read_bytes().decode("utf-8-sig", "surrogateescape")
        text, faults = without_faults(source, text, str(refusal))
        reasons = {symbol: f"a function of {shown} does not compile: {fault}" for symbol, fault in faults.items()}
        # A generated file holds a single op, or its derivative, and is of no use in part.
        if reasons and self.generated not in Path(source).parents:
            rest = self.cache / f"{digest_of(source)}.cpp"
            rest.write_bytes(text.encode(errors="surrogateescape"))
            with contextlib.suppress(Refused):
                # The object depends on each file that its command names, and `-MQ` names one without reading it.
                return self._make(
                    [source], ["-MQ", source, "-iquote", os.path.dirname(source), "-c", str(rest)], reasons
                )
        self.failures[source] = f"{shown} does not compile: {refusal.first_error()}"

    def _make(self, sources: list[str], flags: list[str], faults: dict[str, str]) -> None:
        path = self.cache / f"{digest_of(sources)}.o"
        outputs = ["-MD", "-MF", f"{path}.d", "-o", str(path)]
        require(run_compiler([*self.command, *flags, *outputs], self.bases, **CAPTURED))
        made = Object(str(path), sources, self._digest(path, Survey()), references(path), faults)
        Path(f"{path}.json").write_text(json.dumps(asdict(made)))
        self.objects.update(dict.fromkeys(sources, made))

    def _digest(self, path: Path, survey: Survey) -> str:
        """If a file has changed since the compiler read it, the digest is one that no other call will give."""
        return digest_of(self.command, survey.current(record_of(Path(f"{path}.d"))) or os.urandom(16))

    def _kept(self, description: Path, survey: Survey) -> Object | None:
        """The object of that description, if it is current. Otherwise both are removed."""
        path = description.with_suffix("")
        try:
            kept = Object(**json.loads(description.read_text()))
            if kept.digest == self._digest(path, survey) and path.is_file():
                return kept
        except (OSError, TypeError, ValueError):
            pass
        description.unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        return None
