#!/usr/bin/env python3
"""Adds an op to a built checkout of torch_npu, edits it and removes it, with the hooks of `adopt --fast-rebuild`.

After each step it builds, calls the op on the host runtime, and gives the CPU time beside that of a build that compiles
the changed generated sources whole. Exits 1 if the op answers wrongly, if adding it costs over a fifth of that, or if
the hooks change what is generated. It edits the specs of CHECKOUT, and puts them back. Run it with its Python.
"""

import argparse
import functools
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from fork_build import SWITCH, ForkBuild, cpu_seconds

ENTRY = """\
  - func: {schema}
    op_api: all_version
    exposed: all_version
    gen_opapi:
      out: {{size: x, dtype: x}}
      exec: {call}
"""
FORMULA = """\
- name: {schema}
  x: {formula}
  version: all_version
"""
START = "import torch, torch_npu; x = torch.tensor([-2.0, 3.0]).npu(); "
# These list a set, whose order can differ from run to run even with one hash seed.
UNORDERED = ("custom_ops.py", "exposed_api.py")
NEW_OP_SHARE = 1 / 5


@dataclass(frozen=True)
class Step:
    label: str
    # Python that has to hold afterwards.
    check: str
    schema: str = ""
    call: str = ""
    formula: str = ""


@dataclass(frozen=True)
class Outcome:
    is_right: bool
    # What the step costs whether or not sources are split.
    common_seconds: float
    part_seconds: float
    # The split sources whose text changed.
    changed: list[Path]


PLAIN, SCALED = "npu_benchmark(Tensor x) -> Tensor", "npu_benchmark(Tensor x, Scalar factor=1) -> Tensor"
REMOVE = Step("remove it", "not hasattr(torch.ops.npu, 'npu_benchmark') and not hasattr(torch_npu, 'npu_benchmark')")
STEPS = [
    Step("add an op", "torch_npu.npu_benchmark(x).tolist() == [2, -3]", PLAIN, "aclnnNeg, x, out"),
    Step("edit its adapter", "torch_npu.npu_benchmark(x).tolist() == [2, 3]", PLAIN, "aclnnAbs, x, out"),
    Step("edit its schema", "torch_npu.npu_benchmark(x, 2).tolist() == [-4, 6]", SCALED, "aclnnMuls, x, factor, out"),
    REMOVE,
    Step(
        "add an op with a derivative",
        "(y := torch_npu.npu_benchmark(x.requires_grad_(), 5)).grad_fn._saved_factor == 5"
        " and torch.autograd.grad(y.sum(), x)[0].tolist() == [5, 5]",
        SCALED,
        "aclnnMuls, x, factor, out",
        "npu_benchmark(grad, factor)",
    ),
    REMOVE,
]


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


def rebuild(build: ForkBuild) -> tuple[float, float, float]:
    """The time to generate and slice, to compile the parts of split sources, and to compile the rest and link."""
    # This runs `generate_code.sh`, and copies the Python files.
    before = cpu_seconds([sys.executable, "setup.py", "build_py"], build.root, **{SWITCH: "1"})
    before += cpu_seconds(["cmake", "."], build.folder, **{SWITCH: "1"}) + build.slice()
    parts = [unit.output for unit in build.units() if unit.is_a_part()]
    return before, build.ninja(*parts), build.ninja()


@functools.cache
def whole_seconds(build: ForkBuild, source: Path) -> float:
    """It is measured once, since one op more or less hardly changes it."""
    unit = next(unit for unit in build.units() if unit.is_a_part() and unit.source.name == source.name)
    command = [str(source) if word == str(unit.source) else word for word in unit.without_slices()]
    seconds = cpu_seconds([*command, "-o", str(build.folder / "whole.o")], unit.folder)
    (build.folder / "whole.o").unlink()
    print(f"  {source.name} whole: {seconds:.0f} s", flush=True)
    return seconds


def host_environment(build: ForkBuild) -> dict[str, str]:
    """It is asked for once, since a build for an NPU has no host runtime to bring up to date."""
    host = [os.environ.get("OPGEN", "opgen"), "host", "--python", sys.executable, "--", "env", "-0"]
    variables = subprocess.check_output(
        host, env=os.environ | {"PYTHONPATH": str(build.folder / "packages")}, text=True
    )
    return dict(variable.split("=", 1) for variable in variables.split("\0") if variable)


def inserted(text: bytes, key: bytes, entry: str) -> bytes:
    start = text.index(b"\n", text.index(b"\n" + key) + 1) + 1
    return text[:start] + entry.encode() + text[start:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of torch_npu, built with ninja in its folder `build`")
    build = ForkBuild(parser.parse_args().checkout)
    specs, formulas = (build.fork / f"op_plugin/config/{name}.yaml" for name in ("op_plugin_functions", "derivatives"))
    original = {path: path.read_bytes() for path in (specs, formulas)}

    def take(step: Step) -> Outcome:
        before = {source: source.read_bytes() for source in build.split_sources()}
        specs.write_bytes(inserted(original[specs], b"custom:", step.schema and ENTRY.format(**vars(step))))
        formulas.write_bytes(inserted(original[formulas], b"backward:", step.formula and FORMULA.format(**vars(step))))
        generating, parts, rest = rebuild(build)
        check = [sys.executable, "-c", f"{START}assert ({step.check})"]
        is_right = subprocess.run(check, cwd=build.folder, env=host).returncode == 0
        times = f"generating {generating:.0f} s, parts {parts:.0f} s, other sources and linking {rest:.0f} s"
        print(f"{step.label}: {'right' if is_right else 'WRONG'}; {times}", flush=True)
        changed = [source for source in before if source.read_bytes() != before[source]]
        return Outcome(is_right, generating + rest, parts, changed)

    rebuild(build)
    host = host_environment(build)
    try:
        outcomes = [take(step) for step in STEPS]
    finally:
        for path, text in original.items():
            path.write_bytes(text)
    is_sound = all(outcome.is_right for outcome in outcomes)
    for step, outcome in zip(STEPS, outcomes, strict=True):
        quick = outcome.common_seconds + outcome.part_seconds
        whole = outcome.common_seconds + sum(whole_seconds(build, source) for source in outcome.changed)
        print(f"{step.label}: {quick:.0f} s, or {quick / whole:.2f} of {whole:.0f} s with whole sources", flush=True)
        is_sound &= quick / whole <= NEW_OP_SHARE or not step.label.startswith("add")

    fast = generated(build)
    # With the seed that the hook sets.
    plain_seconds = generate(build, **{SWITCH: "0", "PYTHONHASHSEED": "0"})
    different = sorted({path for path, _ in fast.items() ^ generated(build).items()})
    print(f"generating with the hooks off: {plain_seconds:.0f} s")
    print(f"files that differ with the hooks off: {' '.join(map(str, different)) or 'none'}")
    return int(bool(different) or not is_sound)


if __name__ == "__main__":
    sys.exit(main())
