"""What `opgen build --host` costs after each kind of edit, in CPU time.

The unit is the time to compile a file that includes only ATen/ATen.h and torch/library.h. Run this with a Python that
has torch, torch-npu, scikit-build-core, cmake and ninja, and with no compiler cache. It exits 1 if a limit is passed.
"""

import argparse
import os
import resource
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

FIND_TORCH = Path(__file__).parent.parent / "runtime/project/build/find_torch.py"
# Each op of the large package has a signature of its own, since ops that share one share compiled code.
TYPES = ["int", "float", "bool", "int[]", "Tensor?", "Scalar", "str", "Tensor"]
ENTRY = """\
  - func: op_{number}(Tensor x, Tensor y, {first} a, {second} b) -> Tensor
    op_api: all_version
    checks:
      - {{that: x.dim() > 0, else: x of op_{number} is a scalar}}
    gen_opapi:
      out: {{size: 'broadcast_ops_npu_output_size(x, y)', dtype: x}}
      exec: aclnnOp{number}, x, y, a, b, out
"""


def cpu_seconds(*command: str | Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return spent() - before


def unit(folder: Path) -> float:
    found = runpy.run_path(str(FIND_TORCH))["variables"]()
    source = folder / "unit.cpp"
    source.write_text("#include <ATen/ATen.h>\n#include <torch/library.h>\n")
    flags = [f"-std=c++{found['TORCH_CXX_STANDARD'][0]}", *found["TORCH_COMPILE_OPTIONS"]]
    flags += [f"-isystem{headers}" for headers in found["TORCH_INCLUDE_DIRS"]]
    return cpu_seconds(os.environ.get("CXX", "g++"), *flags, "-c", source, "-o", folder / "unit.o")


def replacing(path: Path, old: str, new: str) -> Callable[[int], object]:
    """Each run puts its number for the `@` in `new`."""
    original = path.read_text()
    if old not in original:
        sys.exit(f"{path} has no {old!r} to edit")
    return lambda run: path.write_text(original.replace(old, new.replace("@", str(run)), 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
    with tempfile.TemporaryDirectory() as scratch:
        folder, opgen, runs = Path(scratch), arguments.opgen.resolve(), range(arguments.runs)
        one = statistics.median(unit(folder) for _ in runs)
        print(f"{'one unit':32}{one:6.1f} s", flush=True)
        is_within = []

        def measure(what: str, specs: Path, edit: Callable[[int], object] = int, limit: float = 0) -> None:
            times = []
            for run in runs if limit else range(1):
                edit(run)
                times.append(cpu_seconds(opgen, "build", specs, "--host", "--python", sys.executable))
            seconds = statistics.median(times)
            is_within.append(not limit or seconds / one <= limit)
            print(f"{what:32}{seconds:6.1f} s {seconds / one:5.2f} units", f"of {limit}" if limit else "", flush=True)

        cpu_seconds(opgen, "new", folder / "small")
        small, large = folder / "small/specs", folder / "large/specs"
        entries, kernel = small / "op_plugin_functions.yaml", small / "kernels/square.asc"
        measure("new project: first build", small)
        measure("  nothing changed", small, limit=0.1)
        measure("  a kernel edited", small, replacing(kernel, "#include", "int edit_@;\n#include"), 0.25)
        measure("  an entry edited", small, replacing(entries, "same dtype", "one dtype, @"), 0.75)

        large.mkdir(parents=True)
        (large / "opgen.yaml").write_text("target: extension\nnamespace: large\n")
        entries = large / "op_plugin_functions.yaml"
        ops = [ENTRY.format(number=number, first=TYPES[number % 8], second=TYPES[number // 8]) for number in range(50)]
        entries.write_text("all_version: [v2.10]\ncustom:\n" + "".join(ops))
        measure("50 ops: first build", large)
        measure("  an entry edited", large, replacing(entries, "op_7 is a", "op_7 of run @ is a"), 1)
        measure("  a signature edited", large, replacing(entries, "op_20(", "op_20(int edit_@, "), 1)
        sys.exit(not all(is_within))


if __name__ == "__main__":
    main()
