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
from collections.abc import Callable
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
    opgen, runs, python = arguments.opgen.resolve(), range(arguments.runs), ["--python", sys.executable]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"], specs = f"{scratch}/cache", Path(scratch, "new/specs")
        seconds(opgen, "new", specs.parent)

        def test(op: str = "square") -> float:
            return seconds(opgen, "test", specs, "--host", "--ops", op, *python)

        def after(step: Callable[[int], object]) -> float:
            times = []
            for run in runs:
                step(run)
                times.append(test())
            return statistics.median(times)

        entries = specs / "op_plugin_functions.yaml"
        measured = [
            ("a first run, with an empty cache", test(), 15),
            ("after another --ops", after(lambda _: test("scaled_add")), 2),
            ("after an edit to the entry", after(replacing(entries, "blocks: 8", "blocks: 1@")), 2.5),
        ]
        imports = [opgen, "host", *python, "--", "python", "-c", "import torch, torch_npu"]
        # `opgen host` takes a moment of its own.
        unit = statistics.median(seconds(*imports) - seconds(*imports[:-1], "") for _ in runs)
        print(f"{'one unit':36}{unit:5.1f} s")
        for what, spent, limit in measured:
            print(f"{what:36}{spent:5.1f} s {spent / unit:5.2f} units of {limit}")
        sys.exit(any(spent / unit > limit for _, spent, limit in measured))


if __name__ == "__main__":
    main()
