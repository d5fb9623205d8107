"""Records what each compile depended on, and removes the outputs for which that has changed.

Usage: dependencies.py compile COMMAND...    runs a compiler that is given -MD, -MF and -o
       dependencies.py sweep FOLDER          removes the stale outputs of a build folder
       dependencies.py check RECORD          exits 1 if the record is not current

ninja and make compare commands and the times of files. So they miss a compiler that is replaced where it is, a variable
such as CPATH, an older file that is moved over a header, and a new header that hides another of its name.

A record is two lines of JSON. The first names the output, and the second is added once the compiler has ended.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import json
import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

SUFFIX = ".inputs"
SEARCH_FLAG = re.compile(r"(?:-I|-isystem|-iquote|-idirafter|--include-directory=?)(.*)")
SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
VARIABLES = (*SEARCH_VARIABLES, "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS")
# A compiler does not list a header that it asked about and did not find.
ASKED_ABOUT = re.compile(rb'__has_include(?:_next)?\s*\(\s*["<]([^">\n]+)')


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def content(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def stamp(path: str) -> list[int] | None:
    """The first item is the time of the last change, which unlike an mtime cannot be set back."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return [found.st_ctime_ns, found.st_ino, found.st_size] if stat.S_ISREG(found.st_mode) else None


def names_in(folder: str) -> set[str]:
    try:
        return {"..", *os.listdir(folder)}
    except OSError:
        return set()


def compiler_of(command: list[str]) -> list[str]:
    """The words before the first flag, as in `ccache g++`."""
    return list(itertools.takewhile(lambda word: not word.startswith(("-", "@")), command))


def identity(*compiler: str) -> str:
    """Changes with the compiler's programs, and with the variables that compilers read."""
    files = [os.stat(path) for path in (shutil.which(word) or word for word in compiler) if os.path.isfile(path)]
    try:
        version = subprocess.run(
            [*compiler, "--version"], capture_output=True, env={**os.environ, "LC_ALL": "C"}
        ).stdout
    except OSError:
        version = b""
    return digest_of([(file.st_size, file.st_mtime_ns) for file in files], version, [*map(os.getenv, VARIABLES)])


def search_path(flags: list[str]) -> list[str]:
    found = [match[1] or after for match, after in zip(map(SEARCH_FLAG.match, flags), [*flags[1:], ""]) if match]
    return found + [folder for name in SEARCH_VARIABLES for folder in os.getenv(name, "").split(":") if folder]


def listed_in(depfile: Path) -> list[str]:
    """The prerequisites of the make rule that a compiler wrote."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(depfile.read_bytes()).replace("\\\n", " "))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words if not word.endswith(":")]


def named_in(flags: list[str]) -> list[str]:
    """The files that a command names and a depfile leaves out, such as a static library or a linker script. A shared
    library is read again whenever it is loaded."""
    words = [word for flag in flags for word in re.split("[,=@]", flag) if word]

    def values(option: str) -> list[str]:
        return [word[2:] or after for word, after in zip(words, [*words[1:], ""]) if word.startswith(option)]

    folders = [*values("-L"), *filter(None, os.getenv("LIBRARY_PATH", "").split(":"))]
    archives = [name[1:] if name.startswith(":") else f"lib{name}.a" for name in values("-l")]
    paths = [*flags, *words, *values("-T"), *(os.path.join(folder, name) for folder in folders for name in archives)]
    return [path for path in paths if os.path.isfile(path) and not re.search(r"\.so(\.\d+)*$", path)]


class Survey:
    """One look at the disk. Records share most of their headers, so each question is asked once."""

    def __init__(self) -> None:
        self.stamp, self.names_in = lru_cache(None)(stamp), lru_cache(None)(names_in)
        self.identity, self.current = lru_cache(None)(identity), lru_cache(None)(self._current)

    def reachable(self, inputs: Iterable[str], asked: list[str], search: list[str]) -> list[str]:
        """Each file that an `#include` of one of the inputs could have meant. The compiler does not say how they were
        spelt, so every tail of their paths is tried, in every folder that it may have looked in."""
        folders, tails = set(search), set(asked)
        for path in inputs:
            folders.add(os.path.dirname(path))
            parts = path.split("/")
            tails.update("/".join(parts[start:]) for start in range(1, len(parts)))
        by_head: dict[str, list[str]] = {}
        for tail in tails:
            by_head.setdefault(tail.partition("/")[0], []).append(tail)
        heads = ((folder, head) for folder in folders for head in by_head.keys() & self.names_in(folder))
        return sorted(filter(self.stamp, {f"{folder}/{tail}" for folder, head in heads for tail in by_head[head]}))

    def _current(self, record: Path) -> str | None:
        """The digest of all that the output was made from, if that is unchanged."""
        try:
            facts = json.loads(record.read_bytes().splitlines()[1])
        except (OSError, IndexError, ValueError):
            return None
        is_current = (
            all(self.identity(*compiler) == then for compiler, then in facts["compilers"])
            and all(self.current(Path(base)) == then for base, then in facts["bases"].items())
            and all(self.stamp(path) == then or content(path) == text for path, (then, text) in facts["inputs"].items())
            and digest_of(self.reachable(facts["inputs"], facts["asked"], facts["search"])) == facts["reachable"]
        )
        return str(facts["digest"]) if is_current else None


@contextmanager
def recording(
    record: Path, output: Path, compilers: list[list[str]], flags: list[str], bases: dict[str, str] | None = None
) -> Iterator[list[str]]:
    """The caller makes `output`, and adds the files that were read to the list. If it adds none, the record is never
    current. `bases` has the record and digest of each precompiled header, whose files a compiler leaves out."""
    record.parent.mkdir(parents=True, exist_ok=True)
    with record.open("a", encoding="ascii") as file:
        # A compile can outlive the build that started it, since ninja gives each a process group of its own.
        fcntl.flock(file, fcntl.LOCK_EX)
        output.unlink(missing_ok=True)
        file.truncate(0)
        print(json.dumps(os.path.relpath(output.resolve(), record.resolve().parent)), file=file, flush=True)
        start = os.fstat(file.fileno()).st_ctime_ns
        identities = [(compiler, identity(*compiler)) for compiler in compilers]
        listed: list[str] = []
        yield listed
        if not listed:
            return

        here = os.getcwd()
        contents = {path: content(path) for path in sorted({os.path.join(here, path) for path in listed})}
        texts = (Path(path).read_bytes() for path, text in contents.items() if text)
        asked = sorted({os.fsdecode(name) for text in texts for name in ASKED_ABOUT.findall(text)})
        survey, search = Survey(), [os.path.join(here, folder) for folder in search_path(flags)]
        reachable = survey.reachable(contents, asked, search)
        # The compiler may have seen such a file before it changed.
        if any(now is None or now[0] > start for now in map(survey.stamp, [*contents, *reachable])):
            return
        facts = {
            "compilers": identities,
            "bases": bases or {},
            "inputs": {path: (survey.stamp(path), text) for path, text in contents.items()},
            "asked": asked,
            "search": search,
            "reachable": digest_of(reachable),
            "digest": digest_of(identities, flags, bases, contents),
        }
        print(json.dumps(facts), file=file)


def forget_compiler(tree: Path) -> None:
    """CMake reads CXX and its flags only into a new cache. Objects whose commands stay the same are kept."""
    (tree / "CMakeCache.txt").unlink(missing_ok=True)


def record_of(depfile: Path) -> Path:
    return depfile.with_suffix(SUFFIX)


def run_compiler(
    command: list[str], bases: dict[str, str] | None = None, **options: Any
) -> subprocess.CompletedProcess[Any]:
    """The record goes beside the compiler's depfile. `options` are those of `subprocess.run`."""
    depfile, output = (Path(command[command.index(flag) + 1]) for flag in ("-MF", "-o"))
    with recording(record_of(depfile), output, [compiler_of(command)], command, bases) as inputs:
        depfile.unlink(missing_ok=True)
        # The output and the depfile are absent now, and so do not count.
        named = named_in(command[len(compiler_of(command)) :])
        done = subprocess.run(command, **options)
        if done.returncode != 0:
            output.unlink(missing_ok=True)
        if depfile.exists():
            inputs += [*listed_in(depfile), *named, *(word[1:] for word in command if word.startswith("@"))]
    return done


def sweep(folder: Path) -> None:
    survey = Survey()
    for record in sorted(folder.rglob(f"*{SUFFIX}")):
        with record.open("r+", encoding="ascii") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if survey.current(record) is None:
                if output := file.readline():
                    (record.parent / json.loads(output)).unlink(missing_ok=True)
                record.unlink()


def main(action: str, *arguments: str) -> int:
    if action == "compile":
        return run_compiler(list(arguments)).returncode
    if action == "check":
        return int(Survey().current(Path(arguments[0])) is None)
    sweep(Path(arguments[0]))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
