#!/usr/bin/env python3
"""Measures `opgen generate` on a spec folder, and on one with ten times the ops; and beside it, given
a checkout of op-plugin, that checkout's own generator.

Exits 1 if the first needs 64 MB or more, or the second over twelve times the time or the memory.
Needs PyYAML, g++ and Linux.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import reference
from enlarge import enlarge
from measure import FACTOR, RATIO_LIMIT, Cost, Meter

MEMORY_LIMIT_MB = 64


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", help="a release build")
    parser.add_argument("specs", type=Path, help="a spec folder")
    parser.add_argument("--reference", type=Path, metavar="CHECKOUT", help="a folder that holds torchnpugen")
    parser.add_argument("--torch", default="2.7.1", help="the torch version (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=9, help="runs of each size (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def generate(meter: Meter, opgen: str, specs: Path, torch: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return meter.measure([opgen, "generate", str(specs), "--out", out, "--torch", torch])


def summarize(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        meter = Meter(Path(scratch))
        # Both sizes are copies, so that they have the same flavor and no checkout around them.
        folders = [Path(scratch, size, "specs") for size in ("small", "large")]
        entries = [enlarge(arguments.specs, folder, n) for folder, n in zip(folders, (1, FACTOR), strict=True)]
        ours: list[list[Cost]] = [[], []]
        theirs: list[list[Cost]] = [[], []]
        # All take turns, so that a busy moment slows each. The reference is slow, and runs every third time.
        for run in range(arguments.runs):
            for size, folder in enumerate(folders):
                ours[size].append(generate(meter, arguments.opgen, folder, arguments.torch))
                if arguments.reference and run % 3 == 0:
                    theirs[size].append(
                        reference.generate(meter, arguments.reference.resolve(), folder, arguments.torch)
                    )
    small, large = map(summarize, ours)
    ratios = {"time": large.seconds / small.seconds, "memory": large.megabytes / small.megabytes}

    print(f"{'spec':<6}{'entries':>9}{'median ms':>11}{'peak MB':>9}")
    for name, count, cost in zip(("1x", f"{FACTOR}x"), entries, (small, large), strict=True):
        print(f"{name:<6}{count:>9}{cost.seconds * 1000:>11.1f}{cost.megabytes:>9.1f}")
    print(f"{'ratio':<6}{entries[1] / entries[0]:>9.1f}{ratios['time']:>11.1f}{ratios['memory']:>9.1f}")
    if arguments.reference:
        print(f"\n{'reference':<15}{'median ms':>11}{'peak MB':>9}{'times opgen':>13}")
        for name, cost, own in zip(("1x", f"{FACTOR}x"), map(summarize, theirs), (small, large), strict=True):
            print(f"{name:<15}{cost.seconds * 1000:>11.1f}{cost.megabytes:>9.1f}{cost.seconds / own.seconds:>13.1f}")

    misses = [f"the {name} ratio is over {RATIO_LIMIT}" for name, ratio in ratios.items() if ratio > RATIO_LIMIT]
    if small.megabytes >= MEMORY_LIMIT_MB:
        misses.append(f"peak memory at 1x is not under {MEMORY_LIMIT_MB} MB")
    for miss in misses:
        print(miss, file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
