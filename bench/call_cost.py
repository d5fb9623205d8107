"""What a call of a generated op costs, beside torch_npu's own custom op that launches the same kernel.

The generated one is built as for an NPU. Both run in one process on the host runtime, in many short rounds that take
turns. Run this with a Python that has torch and torch-npu. It exits 1 if the generated op costs over 1.1 times as much.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

LIMIT = 1.1
ROUNDS = 200
CALLS = 100
SPECS = {
    "opgen.yaml": "target: extension\nnamespace: measured\n",
    "op_plugin_functions.yaml": """\
all_version: [v2.7, v2.8, v2.9, v2.10]
custom:
  - func: fast_gelu(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: x, dtype: x}, exec: aclnnFastGelu}
  - func: fast_gelu_backward(Tensor grad, Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: x, dtype: x}, exec: aclnnFastGeluBackward}
""",
    "derivatives.yaml": """\
backward:
  - name: fast_gelu(Tensor x) -> Tensor
    x: fast_gelu_backward(grad, x)
    version: all_version
""",
}


def compare(ours: Callable[[], object], theirs: Callable[[], object], wait: Callable[[], None]) -> list[float]:
    """Microseconds of CPU for a call of each, on all threads, and the ratio.

    Each is a median over the rounds. The least would mislead: the clock lags for a thread that is still running.
    """

    def cost(call: Callable[[], object]) -> float:
        start = time.process_time()
        for _ in range(CALLS):
            call()
        wait()
        return (time.process_time() - start) / CALLS * 1e6

    costs: dict[object, list[float]] = {ours: [], theirs: []}
    for number in range(ROUNDS):
        for call in (ours, theirs) if number % 2 else (theirs, ours):
            costs[call].append(cost(call))
    ratios = [our / their for our, their in zip(costs[ours], costs[theirs], strict=True)]
    return [statistics.median(values) for values in (costs[ours], costs[theirs], ratios)]


def measure() -> bool:
    """Runs under `opgen host`. Whether the limit holds."""
    import torch

    importlib.import_module("measured")
    ours, theirs = torch.ops.measured.fast_gelu, torch.ops.npu.npu_fast_gelu
    x = torch.ones(8).npu()
    leaf = x.clone().requires_grad_()

    def forward(op: Any) -> Callable[[], object]:
        return lambda: op(x)

    def with_backward(op: Any) -> Callable[[], object]:
        return lambda: torch.autograd.grad(op(leaf), leaf, x)[0]

    holds = True
    for name, calling in [("Forward", forward), ("With backward", with_backward)]:
        assert torch.equal(calling(ours)(), calling(theirs)())
        for cache in ("0", "1"):
            os.environ["OPGEN_HOST_CACHE"] = cache
            generated, own, ratio = compare(calling(ours), calling(theirs), torch.npu.synchronize)
            print(f"| {name} | {'On' if cache == '1' else 'Off'} | {generated:.1f} | {own:.1f} | {ratio:.2f} |")
            holds &= ratio <= LIMIT
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen")
    parser.add_argument("--host-build", action="store_true", help="measure a --host build, which is not optimized")
    parser.add_argument("--queue", choices="012", default="1", help="TASK_QUEUE_ENABLE; 1 is torch_npu's default")
    parser.add_argument("--folder", type=Path, help="build here, and keep the build")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        (folder / "specs").mkdir(parents=True, exist_ok=True)
        for name, text in SPECS.items():
            (folder / "specs" / name).write_text(text)
        kind, flags = ("host", ["--host"]) if arguments.host_build else ("device", [])
        python = ["--python", sys.executable]
        subprocess.run([arguments.opgen, "build", folder / "specs", *flags, *python], check=True)
        print("| call | executor cache | generated, µs | torch_npu's, µs | ratio |", flush=True)
        paths = [str(folder / "generated/build" / kind / "site"), str(Path(__file__).resolve().parent)]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "TASK_QUEUE_ENABLE": arguments.queue}
        program = "import call_cost, sys; sys.exit(not call_cost.measure())"
        command = [arguments.opgen, "host", *python, "--", sys.executable, "-B", "-c", program]
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
