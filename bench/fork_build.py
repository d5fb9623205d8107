"""A checkout of torch_npu that `opgen adopt --fast-rebuild` has edited, as the rebuild benchmarks use it."""

import json
import os
import resource
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SLICES = "opgen-slices"
SWITCH = "OPGEN_FAST_REBUILD"


def cpu_seconds(command: list[str], folder: Path, **environment: str) -> float:
    """Of the command and its children. Exits with status 2 if it fails."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{(done.stdout + done.stderr)[-4000:]}\n{command[0]} exited with {done.returncode}", file=sys.stderr)
        sys.exit(2)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@dataclass(frozen=True)
class Unit:
    source: Path
    folder: Path
    # Without its `-o`.
    command: list[str]
    output: str

    def is_a_part(self) -> bool:
        return self.source.parent.name == "opgen-split"

    def without_slices(self) -> list[str]:
        return [word for word in self.command if f"/{SLICES}/" not in word]

    def has_a_slice(self) -> bool:
        folders = [Path(word.removeprefix("-I")) for word in self.command if f"/{SLICES}/" in word]
        return any("namespace" in path.read_text() for folder in folders for path in folder.rglob("*.h"))


class ForkBuild:
    def __init__(self, checkout: Path) -> None:
        self.root = checkout.resolve()
        self.fork = self.root / "third_party/op-plugin"
        self.folder = self.root / "build"

    def ninja(self, *targets: str) -> float:
        return cpu_seconds(["ninja", *targets], self.folder, **{SWITCH: "1"})

    def slice(self) -> float:
        return self.ninja("opgen_slices")

    def split_sources(self) -> list[Path]:
        settings = (self.folder / SLICES / "settings.txt").read_text().splitlines()
        return [Path(line.split(" ", 2)[2]) for line in settings if line.startswith("split ")]

    def units(self) -> list[Unit]:
        units = []
        for entry in json.loads((self.folder / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            output = words.index("-o")
            command = words[:output] + words[output + 2 :]
            units.append(Unit(Path(entry["file"]), Path(entry["directory"]), command, words[output + 1]))
        return units
