"""Times op-plugin's own generator, as its gencode.sh runs it."""

import sys
import tempfile
from pathlib import Path

from measure import Cost, Meter


def generate(meter: Meter, checkout: Path, specs: Path, torch: str) -> Cost:
    """The four steps that read the specs, one process each. The fifth reads ATB sources, which a copy lacks."""
    with tempfile.TemporaryDirectory() as out:
        functions, filtered = specs / "op_plugin_functions.yaml", f"{out}/op_plugin_functions.yaml"
        steps = {
            "gen_op_plugin_functions": {"version": torch, "source_yaml": functions},
            "gen_derivatives": {"version": torch, "source_yaml": specs / "derivatives.yaml"},
            "gen_op_backend": {"source_yaml": filtered, "deprecate_yaml": specs / "deprecated.yaml"},
            "struct.gen_struct_opapi": {"native_yaml": filtered, "struct_yaml": functions},
        }
        python = ["env", f"--chdir={checkout}", f"PYTORCH_VERSION={torch}", sys.executable, "-m"]
        costs = []
        for step, options in steps.items():
            flags = [f"--{name}={value}" for name, value in {**options, "output_dir": out}.items()]
            costs.append(meter.measure([*python, f"torchnpugen.{step}", *flags]))
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
