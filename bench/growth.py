#!/usr/bin/env python3
"""Measures `opgen generate` on specs that are large in one way each, and on ten times as much.

Exits 1 if ten times the input costs over twelve times the CPU time. Needs g++ and Linux.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import workloads
from measure import FACTOR, RATIO_LIMIT, Meter
from workloads import Files, Workload


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", help="a release build")
    parser.add_argument("--only", default="", metavar="WORD", help="only the workloads with this in their names")
    parser.add_argument("--size", type=int, default=2000, help="the smaller size (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=7, help="runs of each size (default: %(default)s)")
    arguments = parser.parse_args()
    if min(arguments.size, arguments.runs) < 1:
        parser.error("--size and --runs must be at least 1")
    if not any(arguments.only in make.__name__ for make in workloads.ALL):
        parser.error(f"no workload has {arguments.only!r} in its name")
    return arguments


def write(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def cpu_seconds(meter: Meter, opgen: str, folder: Path, workload: Workload) -> float:
    command = [opgen, "generate", str(folder / "specs"), "--out", str(folder / "out"), "--torch", "2.8"]
    if workload.earlier:
        write(folder, workload.earlier)
        meter.measure(command)
    write(folder, workload.files)
    cost = meter.measure(command, workload.status)
    shutil.rmtree(folder)
    return cost.cpu_seconds


def main() -> int:
    arguments = parse_arguments()
    sizes = (1, arguments.size, FACTOR * arguments.size)
    print(f"{'CPU ms for':<26}{''.join(f'{size:>9}' for size in sizes)}{'ratio':>9}")
    misses = []
    with tempfile.TemporaryDirectory() as scratch:
        meter, folder = Meter(Path(scratch)), Path(scratch, "work")
        for make in (make for make in workloads.ALL if arguments.only in make.__name__):
            sized = [make(size) for size in sizes]
            # The sizes take turns, and the least time counts, since a busy machine only adds to it.
            runs = [[cpu_seconds(meter, arguments.opgen, folder, one) for one in sized] for _ in range(arguments.runs)]
            times = [min(of_size) for of_size in zip(*runs, strict=True)]
            ratio = times[2] / times[1]
            print(f"{make.__name__:<26}{''.join(f'{time * 1000:>9.1f}' for time in times)}{ratio:>9.1f}", flush=True)
            if ratio > RATIO_LIMIT:
                misses.append(make.__name__)
    if misses:
        print(f"the ratio is over {RATIO_LIMIT} for {', '.join(misses)}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
