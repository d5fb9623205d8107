"""How long `opgen test --host --ops square` takes in a new project, in wall time.

The unit is the time to import torch and torch_npu. Run this on an idle machine, with a Python that has torch,
torch-npu, pytest, scikit-build-core, cmake and ninja, and with no compiler cache. It exits 1 if a limit is passed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from inner_loop import replacing


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    opgen, python = arguments.opgen.resolve(), ["--python", sys.executable]
    imports = [opgen, "host", *python, "--", "python", "-c", "import torch, torch_npu"]

    def test(specs: Path, op: str = "square") -> tuple[float, float]:
        """Its time, and the unit straight afterwards, since a machine's speed drifts."""
        spent = seconds(opgen, "test", specs, "--host", "--ops", op, *python)
        # `opgen host` takes a moment of its own.
        return spent, statistics.median(seconds(*imports) for _ in range(3)) - seconds(*imports[:-1], "")

    limits = {"a first run, with an empty cache": 15, "after another --ops": 2, "after an edit to the entry": 2.5}
    rounds = []
    for run in range(arguments.runs):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"], specs = f"{scratch}/cache", Path(scratch, "new/specs")
            seconds(opgen, "new", specs.parent)
            first, other = test(specs), test(specs, "scaled_add")
            replacing(specs / "op_plugin_functions.yaml", "blocks: 8", "blocks: 1@")(run)
            rounds.append([first, other, test(specs)])
    is_within = True
    for (what, limit), times in zip(limits.items(), zip(*rounds, strict=True), strict=True):
        units = statistics.median(spent / unit for spent, unit in times)
        print(f"{what:36}{statistics.median(spent for spent, _ in times):5.1f} s {units:5.2f} units of {limit}")
        is_within &= units <= limit
    sys.exit(not is_within)


if __name__ == "__main__":
    main()
