"""Runs one of torch_npu's generators as `python -m` would, unless all that it read and wrote last time is unchanged.

    python -c THIS_TEXT RECORDS -m MODULE [ARGUMENT...]

The generators differ by branch, so nothing here lists their inputs: they are watched while they run.
"""

from __future__ import annotations

import gc
import hashlib
import importlib
import importlib.util
import json
import os
import pickle
import runpy
import sys
import types
from pathlib import Path
from typing import Any, Callable

# Raise this when a record of an earlier opgen must not be trusted.
FORMAT = 1
ROOT = os.getcwd()
STARTS_A_PROCESS = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn"}


def content(path: str) -> object:
    # Outside the checkout is what is installed, which is large and is not rewritten by every build.
    if not path.startswith(ROOT + os.sep) or not os.path.isfile(path):
        found = os.stat(path)
        return [found.st_size, found.st_mtime_ns]
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


# How to find each kind of fact about a path or a name.
PROBES: dict[str, Callable[[str], object]] = {
    "content": content,
    "type": lambda path: [os.path.isfile(path), os.path.isdir(path), os.path.islink(path)],
    "names": lambda path: sorted(set(os.listdir(path)) - {"__pycache__"}),
    "variable": lambda name: name in os.environ and hashlib.sha256(os.fsencode(os.environ[name])).hexdigest(),
}


def probe(kind: str, subject: str) -> object:
    try:
        return PROBES[kind](subject)
    except OSError:
        return None


class Watcher:
    """Notes each fact as the generator first depends on it, so that an edit during the run is not missed."""

    def __init__(self) -> None:
        self.facts: dict[tuple[str, str], object] = {}
        self.written: set[str] = set()
        self.is_paused = False
        self.has_seen_all = True

    def start(self) -> None:
        sys.addaudithook(self.audit)
        # These raise no audit event.
        for name in ("stat", "lstat", "access"):
            setattr(os, name, self.noting_type(getattr(os, name)))
        environ: Any = type(os.environ)
        read = environ.__getitem__

        def noting_variable(mapping: object, name: str) -> object:
            self.note("variable", os.fsdecode(name))
            return read(mapping, name)

        environ.__getitem__ = noting_variable

    def noting_type(self, function: Callable[..., object]) -> Callable[..., object]:
        def noting(path: Any, *args: object, **options: object) -> object:
            self.note_path("type", path)
            return function(path, *args, **options)

        return noting

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if self.is_paused:
            return
        if event == "open":
            self.note_path("content", args[0], is_written=bool(args[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event in ("os.listdir", "os.scandir"):
            self.note_path("names", args[0] or ".")
        elif event in ("os.remove", "os.mkdir", "os.rmdir"):
            self.note_path("type", args[0], is_written=True)
        elif event in ("os.rename", "os.link", "os.symlink"):
            for path in args[:2]:
                self.note_path("content", path, is_written=True)
        elif event in STARTS_A_PROCESS:
            self.has_seen_all = False

    def note_path(self, kind: str, path: Any, is_written: bool = False) -> None:
        if self.is_paused or not isinstance(path, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(path))
        if "__pycache__" in path:
            # Its source is not opened, and may not stay in sys.modules.
            source = os.path.basename(path).split(".")[0] + ".py"
            self.note("content", os.path.join(path.partition("__pycache__")[0], source))
        else:
            self.note(kind, path)
            if is_written:
                self.written.add(path)

    def note(self, kind: str, subject: str) -> None:
        if not self.is_paused and (kind, subject) not in self.facts:
            self.facts[kind, subject] = self.unwatched(lambda: probe(kind, subject))

    def unwatched(self, work: Callable[[], Any]) -> Any:
        was_paused, self.is_paused = self.is_paused, True
        try:
            return work()
        finally:
            self.is_paused = was_paused

    def finish(self) -> list[tuple[str, str, object]]:
        for module in list(sys.modules.values()):
            self.note_path("content", getattr(module, "__dict__", {}).get("__file__"))
        self.is_paused = True
        # What the generator changed itself is recorded as it left it.
        folders = {os.path.dirname(path) for path in self.written}
        return [
            (kind, name, probe(kind, name) if name in self.written or kind == "names" and name in folders else value)
            for (kind, name), value in self.facts.items()
        ]


def import_torch_when_used(watcher: Watcher) -> None:
    """Every generator imports torch, which takes seconds, and only one of them uses it."""
    spec = importlib.util.find_spec("torch")
    if spec is None or "torch" in sys.modules:
        return
    stand_in = types.ModuleType("torch")
    stand_in.__spec__ = spec

    def attribute(name: str) -> object:
        if sys.modules.get("torch") is stand_in:
            del sys.modules["torch"]
            # It looks at much that no output depends on. Its modules are recorded like any others.
            watcher.note("variable", "TORCH_DEVICE_BACKEND_AUTOLOAD")
            watcher.unwatched(lambda: importlib.import_module("torch"))
        return getattr(sys.modules["torch"], name)

    vars(stand_in)["__getattr__"] = attribute
    sys.modules["torch"] = stand_in


def parse_yaml_once() -> None:
    """The generators parse the same large files again and again, with PyYAML's parser in Python."""
    if importlib.util.find_spec("yaml") is None:
        return
    yaml: Any = importlib.import_module("yaml")
    load = yaml.load
    parsed: dict[tuple[object, object], bytes] = {}

    def load_once(stream: Any, Loader: Any = None) -> object:
        text = stream.read() if hasattr(stream, "read") else stream
        if (text, Loader) not in parsed:
            try:
                fast = getattr(yaml, "CSafeLoader", Loader) if Loader is yaml.SafeLoader else Loader
                parsed[text, Loader] = pickle.dumps(load(text, fast))
            except yaml.YAMLError:
                # The verdict, and the message with its file name, are those of the loader that was asked for.
                if hasattr(stream, "seek"):
                    stream.seek(0)
                return load(stream, Loader)
        # A caller may change what it gets.
        return pickle.loads(parsed[text, Loader])

    yaml.load = load_once


def is_current(record: Path, key: object) -> bool:
    try:
        last = json.loads(record.read_bytes())
    except (OSError, ValueError):
        return False
    return bool(last["key"] == key) and all(probe(kind, subject) == value for kind, subject, value in last["facts"])


def main() -> None:
    _, records, _, module, *arguments = sys.argv
    sys.path[:] = [folder or ROOT for folder in sys.path]
    key = [FORMAT, ROOT, sys.executable, sys.version, list(sys.path), arguments]
    record = Path(ROOT, records, f"{module}.json")
    if is_current(record, key):
        print(f"opgen: skipped {module}, whose inputs and outputs are unchanged")
        return

    record.parent.mkdir(parents=True, exist_ok=True)
    record.unlink(missing_ok=True)
    # Nearly all that the generators allocate lives to their end, so collecting only costs time.
    gc.disable()
    watcher = Watcher()
    parse_yaml_once()
    import_torch_when_used(watcher)
    watcher.start()
    sys.argv = [module, *arguments]
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if stop.code:
            raise
    facts = watcher.finish()
    if watcher.has_seen_all:
        unfinished = record.with_suffix(".tmp")
        unfinished.write_text(json.dumps({"key": key, "facts": facts}), encoding="utf-8")
        unfinished.replace(record)
    # Or else the interpreter collects once more as it exits.
    gc.freeze()


if __name__ == "__main__":
    main()
