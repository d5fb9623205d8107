#!/usr/bin/env python3
"""Measures what a changed `size` and a new op cost a build of torch_npu, with the hooks of `adopt --fast-rebuild`.

Exits 1 if a figure is over its limit, or if the hooks change what is generated. It edits the specs of CHECKOUT, and
puts them back. See docs/benchmark.md for how to prepare it.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from fork_build import SWITCH, ForkBuild, Unit, cpu_seconds

OP = """\
  - func: {name}(Tensor x) -> Tensor
    op_api: all_version
    exposed: all_version
    gen_opapi:
      out: {{size: '{size}', dtype: x}}
      exec: aclnnBenchmark, x, out
"""
# These list a set, whose order can differ from run to run even with one hash seed.
UNORDERED = ("custom_ops.py", "exposed_api.py")
SIZE_SHARE, NEW_OP_SHARE, NEW_OP_SOURCES = 1 / 20, 1 / 2, 10


def generate(build: ForkBuild, **environment: str) -> float:
    version = (build.root / "version.txt").read_text().strip()
    return cpu_seconds(["bash", "generate_code.sh", sys.executable, version], build.root, **environment)


def generated(build: ForkBuild) -> dict[Path, bytes]:
    paths = (path for path in (build.root / "torch_npu").rglob("*") if "__pycache__" not in path.parts)
    texts = {path: path.read_bytes() for path in paths if path.is_file()}
    return {
        path: b" ".join(sorted(re.split(rb"[][,\s]", text))) if path.name in UNORDERED else text
        for path, text in texts.items()
    }


def dependencies(build: ForkBuild, unit: Unit) -> set[Path]:
    """By the compiler, which is spared the headers outside the checkout, since those do not change."""
    flags = [word for word in unit.command if word.startswith(("-D", f"-I{build.root}"))]
    command = [unit.command[0], *flags, "-nostdinc", "-M", "-MG", str(unit.source)]
    # Without those headers an `#if` can be an error, after which the list is still written.
    listed = subprocess.run(command, cwd=unit.folder, capture_output=True, text=True).stdout.split()
    if str(unit.source) not in listed:
        sys.exit(f"{unit.command[0]} listed no dependencies for {unit.source}")
    return {Path(word) for word in listed if word.startswith("/")}


class Tracker:
    """Tells which sources ninja would compile again: those with a new command, or a dependency with a new time."""

    def __init__(self, build: ForkBuild) -> None:
        self.build = build
        self.configure()
        self.needs = {tuple(unit.command): dependencies(build, unit) for unit in build.units()}
        self.times = self.current_times()

    def configure(self) -> float:
        return cpu_seconds(["cmake", "."], self.build.folder, **{SWITCH: "1"}) + self.build.slice()

    def current_times(self) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in set[Path]().union(*self.needs.values())}

    def recompiled(self) -> list[str]:
        before, self.times = self.times, self.current_times()
        changed = {path for path in before if before[path] != self.times[path]}
        return [
            unit.source.name
            for unit in self.build.units()
            if tuple(unit.command) not in self.needs or changed & self.needs[tuple(unit.command)]
        ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of torch_npu, configured in its folder `build`")
    build = ForkBuild(parser.parse_args().checkout)
    specs = build.fork / "op_plugin/config/op_plugin_functions.yaml"
    original = specs.read_bytes()

    def generate_with(**sizes: str) -> float:
        entries = "".join(OP.format(name=name, size=size) for name, size in sizes.items())
        start = original.index(b"\n", original.index(b"\ncustom:") + 1) + 1
        specs.write_bytes(original[:start] + entries.encode() + original[start:])
        return generate(build, **{SWITCH: "1"})

    def measure(label: str, **sizes: str) -> tuple[float, int]:
        seconds, slicing, sources = generate_with(**sizes), tracker.configure(), tracker.recompiled()
        print(f"{label}: generating {seconds:.2f} s, CMake and slicing {slicing:.2f} s")
        print(f"  recompiles {len(sources)} of {len(tracker.needs)}: {' '.join(sources[:20])}", flush=True)
        return seconds, len(sources)

    try:
        generate_with(npu_benchmark="x")
        tracker = Tracker(build)
        size_seconds, _ = measure("a changed size", npu_benchmark="{x.size(0)}")
        op_seconds, op_sources = measure("a new op", npu_benchmark="{x.size(0)}", npu_benchmark_new="x")
        fast = generated(build)
        # With the seed that the hook sets.
        plain_seconds = generate(build, **{SWITCH: "0", "PYTHONHASHSEED": "0"})
        different = sorted({path for path, _ in fast.items() ^ generated(build).items()})
    finally:
        specs.write_bytes(original)
    size_share, op_share = size_seconds / plain_seconds, op_seconds / plain_seconds
    print(f"generating with the hooks off: {plain_seconds:.2f} s; the shares are {size_share:.3f} and {op_share:.3f}")
    print(f"files that differ with the hooks off: {' '.join(map(str, different)) or 'none'}")
    return int(bool(different) or size_share > SIZE_SHARE or op_share > NEW_OP_SHARE or op_sources > NEW_OP_SOURCES)


if __name__ == "__main__":
    sys.exit(main())
