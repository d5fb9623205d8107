"""Builds a package of seeded ops, and compares calls of them with plain torch on the CPU."""

import argparse
import sys
import tempfile
from pathlib import Path

from .batch import Batch
from .calls import draw_call, draw_calls
from .families import HELPERS, draw_ops


def main():
    parser = argparse.ArgumentParser("python -m tests.gradients", description=__doc__)
    parser.add_argument("opgen", help="the binary to judge")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ops", type=int, default=200, help="how many ops to draw")
    parser.add_argument("--calls", type=int, default=2000, help="how many calls to share among them")
    parser.add_argument("--op", help="build and call only the op of this name")
    parser.add_argument("--call", type=int, help="make only this call of that op")
    parser.add_argument(
        "--folder", type=Path, help="keep the project here, so that another run builds only what changed"
    )
    options = parser.parse_args()
    if options.ops < len(HELPERS):
        parser.error(f"--ops has to be at least {len(HELPERS)}")
    if options.call is not None and not options.op:
        parser.error("--call needs --op")
    ops = draw_ops(options.seed, options.ops)
    calls = draw_calls(options.seed, ops, options.calls)
    if options.op:
        chosen = next((op for op in ops if op.name == options.op), None)
        if not chosen:
            parser.error(f"this seed has no op {options.op} among its first {options.ops}")
        ops = [op for op in ops if op in HELPERS or op.name in (chosen.name, chosen.inherits)]
        calls = [call for call in calls if call.op is chosen]
        if options.call is not None:
            calls = [draw_call(options.seed, chosen, options.call)]
    with tempfile.TemporaryDirectory() as scratch:
        report = Batch(options.opgen, (options.folder or Path(scratch)).resolve()).run(ops, calls)
    print(report)
    return bool(report.findings)


if __name__ == "__main__":
    sys.exit(main())
