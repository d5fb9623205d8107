#!/usr/bin/env python3
"""Compiles sources of torch_npu and op-plugin, drawn at random, with their slices and with the whole headers.

Exits 1 unless each pair of objects is the same, byte for byte. See docs/benchmark.md for how to prepare CHECKOUT.
"""

import argparse
import itertools
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fork_build import ForkBuild, Unit


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of torch_npu, configured in its folder `build`")
    parser.add_argument("objects", type=Path, help="a folder for the objects; a run goes on from those that it holds")
    parser.add_argument("--op-plugin", type=int, default=10, metavar="N", help="its sources (default: %(default)s)")
    parser.add_argument("--torch-npu", type=int, default=5, metavar="N", help="its sources (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def shuffled(units: list[Unit], repository: Path, seed: int) -> list[Unit]:
    """Those that the repository tracks. A generated source takes minutes."""
    listed = subprocess.run(["git", "ls-files"], cwd=repository, check=True, capture_output=True, text=True)
    tracked = {repository / name for name in listed.stdout.splitlines()}
    own = sorted((unit for unit in units if unit.source in tracked), key=lambda unit: unit.source)
    random.Random(seed).shuffle(own)
    return own


def compiled(unit: Unit, command: list[str], path: Path) -> bytes:
    """Is empty if the source does not compile."""
    if not path.exists():
        unfinished = path.with_suffix(".tmp")
        status = subprocess.run([*command, "-w", "-o", unfinished], cwd=unit.folder).returncode
        if status < 0:
            sys.exit("the compiler was killed")
        if status != 0:
            unfinished.write_bytes(b"")
        unfinished.rename(path)
    return path.read_bytes()


def comparisons(build: ForkBuild, units: list[Unit], folder: Path) -> Iterator[bool]:
    # A source with only whole headers would prove nothing.
    for unit in filter(Unit.has_a_slice, units):
        source = unit.source.relative_to(build.root)
        name = "-".join(source.parts)
        if whole := compiled(unit, unit.without_slices(), folder / f"{name}.whole.o"):
            is_same = whole == compiled(unit, unit.command, folder / f"{name}.sliced.o")
            print(f"{'same' if is_same else 'DIFFERENT':<10}{source}", flush=True)
            yield is_same
        else:
            print(f"{'skipped':<10}{source}, which does not compile with the whole headers", flush=True)


def main() -> int:
    arguments = parse_arguments()
    build, folder = ForkBuild(arguments.checkout), arguments.objects.resolve()
    build.slice()
    folder.mkdir(parents=True, exist_ok=True)
    units, results = build.units(), list[bool]()
    for repository, count in ((build.fork, arguments.op_plugin), (build.root, arguments.torch_npu)):
        results += itertools.islice(comparisons(build, shuffled(units, repository, arguments.seed), folder), count)
    print(f"{sum(results)} of {len(results)} objects are the same")
    return 0 if sum(results) == arguments.op_plugin + arguments.torch_npu else 1


if __name__ == "__main__":
    sys.exit(main())
