"""If `check` passes, the output compiles, loads and runs: seeded entries, for both targets, each in one build.

OPGEN_SEED picks other entries, and OPGEN_SHARE=1 builds all that pass, which takes many minutes.
"""

import ast
import json
import os
import random
import re
import shutil
import sys
from collections import Counter

import pytest
import yaml
from awkward import Entries
from conftest import package_folder, torch_version
from extensions import ON_HOST
from metas import META

SEED = int(os.environ.get("OPGEN_SEED", "1"))
SHARE = float(os.environ.get("OPGEN_SHARE", "0.2"))
FATAL_TO_A_FORK = {"torchgen-rejects", "type-not-in-version"}


def with_gnu_extensions(cxx):
    """torch_npu's build has them on, and they add macros such as `linux`."""
    return [flag.replace("-std=c++", "-std=gnu++") for flag in cxx.flags]


def write(specs, target, pairs):
    """An entry to a line, so that a diagnostic's line tells which it is about."""
    specs.mkdir(exist_ok=True)

    def lines(entries):
        return "".join(f"  - {json.dumps(entry, ensure_ascii=False)}\n" if entry else "\n" for entry in entries)

    backward = [derivative and {**derivative, "version": "all_version"} for _, derivative in pairs]
    files = {
        "opgen.yaml": yaml.safe_dump({"target": target, **({"namespace": "odd"} if target == "extension" else {})}),
        "op_plugin_functions.yaml": f"all_version: [v{torch_version()}]\ncustom:\n"
        + lines(entry for entry, _ in pairs),
        "derivatives.yaml": "\nbackward:\n" + lines(backward),
    }
    for name, text in files.items():
        (specs / name).write_text(text, encoding="utf-8")


def accepted(opgen, specs, target, pairs):
    """Drops what `check` refuses, or warns that torch_npu's build will, until it passes."""
    while True:
        write(specs, target, pairs)
        done = opgen("check", specs, "--format", "json")
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)["diagnostics"]
        refused = {each["line"] - 3 for each in found if each["severity"] == "error" or each["code"] in FATAL_TO_A_FORK}
        if not refused:
            return pairs
        assert refused <= set(range(len(pairs))), found
        pairs = [pair for index, pair in enumerate(pairs) if index not in refused]


def drawn(opgen, specs, target):
    entries, chooser, pairs = Entries(SEED), random.Random(SEED), []
    for kind in [entries.of_types, entries.of_defaults, entries.of_variables, entries.of_ops, entries.of_shapes]:
        offered = list(kind())
        passing = accepted(opgen, specs, target, offered)
        assert 100 < len(passing) < len(offered)
        print(f"{target}, {kind.__name__}: check accepts {len(passing)} of {len(offered)}")
        pairs += [pair for pair in passing if chooser.random() < SHARE]
    pairs = accepted(opgen, specs, target, pairs)
    print(f"{target}: {len(pairs)} entries are built")
    return pairs


@pytest.fixture(scope="module")
def package(opgen, tmp_path_factory):
    """The folder with its specs and the installed package, and its entries."""
    package_folder("torch_npu")
    folder = tmp_path_factory.mktemp("package")
    specs, out = folder / "specs", folder / "generated"
    pairs = drawn(opgen, specs, "extension")
    assert opgen("generate", specs).returncode == 0
    header = (out / "csrc/ops.h").read_text(encoding="utf-8").split("checks of its entry.")[1].split("// Generated.")[0]
    declarations = re.findall(r"^([\w:].*?\(\s*const at::Tensor& x)(.*?)\);$", header, re.M | re.S)
    bodies = "".join(
        start + re.sub(r" = .*", "", rest, flags=re.S) + ") { throw 0; }\n" for start, rest in declarations
    )
    (specs / "csrc").mkdir()
    (specs / "csrc/bodies.cpp").write_text(f'#include "ops.h"\nnamespace odd {{\n{bodies}}}\n')
    done = opgen("build", specs, *ON_HOST, timeout=3000)
    assert done.returncode == 0, errors(done.stdout + done.stderr)
    shutil.unpack_archive(next((out / "dist").iterdir()), folder / "site", "zip")
    return folder, pairs


def on_host(opgen, folder, question, *arguments):
    # torch_npu's task queue would drop every op that follows a refusal.
    env = {"PYTHONPATH": str(folder / "site"), "TASK_QUEUE_ENABLE": "0"}
    done = opgen("host", "--python", sys.executable, "--", "python", *arguments, input=json.dumps(question), env=env)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_a_package_builds_and_loads(opgen, package):
    folder, pairs = package
    compile((folder / "site/odd/__init__.pyi").read_text(encoding="utf-8"), "stub", "exec")
    script = """
import json, keyword, sys, torch, odd
for text in json.load(sys.stdin):
    expected = torch._C.parse_schema("odd::" + text)
    name = expected.name.partition("::")[2]
    assert getattr(getattr(torch.ops.odd, name), expected.overload_name or "default")._schema == expected, text
    assert name in getattr(odd, name + "_" * keyword.iskeyword(name)).__doc__
    print("loaded")
"""
    assert on_host(opgen, folder, [entry["func"] for entry, _ in pairs], "-c", script).count("loaded") == len(pairs)


def with_generated(part, opgen, specs):
    """The schemas of the ops whose `part` opgen writes, by name."""
    ops = json.loads(opgen("show", specs, "--format", "json").stdout)["ops"]
    return {op["name"]: op["schema"] for op in ops if op[part] == "generated"}


def test_the_adapter_and_both_metas_agree_on_random_calls(opgen, cxx, repo, package, tmp_path):
    folder, pairs = package
    fork, kernels = tmp_path / "specs", tmp_path / "kernels.so"
    accepted(opgen, fork, "op-plugin", pairs)
    assert opgen("generate", fork).returncode == 0
    # A host build hands each launch to this function if it finds one, so no kernel has to exist.
    cxx.run("-shared", "-fPIC", "-xc++", "-", "-o", kernels, input='extern "C" void opgenTraceLaunch() {}')
    entries = {entry["func"].partition("(")[0]: entry for entry, _ in pairs}
    warnings = json.loads(opgen("check", folder / "specs", "--format", "json").stdout)["diagnostics"]
    question = {
        "seed": SEED,
        "kernels": str(kernels),
        # `check` has said that a call which relies on such a default can fail.
        "loose": [list(entries)[each["line"] - 3] for each in warnings if each["code"] == "loose-default"],
        "adapters": with_generated("adapter", opgen, folder / "specs"),
        "cpp_metas": with_generated("meta", opgen, folder / "specs"),
        "python_metas": with_generated("meta", opgen, fork),
        "python_source": (tmp_path / "generated" / META).read_text(encoding="utf-8"),
    }
    answer = json.loads(on_host(opgen, folder, question, repo / "tests/run_awkward.py").splitlines()[-1])

    differences, tally = {}, Counter()
    for name, calls in answer.items():
        for arguments, outcomes in calls.items():
            first, *others = ("refuses" if isinstance(outcome, str) else outcome for outcome in outcomes.values())
            tally[len(outcomes), first != "refuses"] += 1
            if any(other != first for other in others):
                differences.setdefault(name, f"{entries[name]}\n  {arguments}\n  {outcomes}")
    print(f"{len(answer)} ops; their calls, by the number of readings and by whether they are accepted: {tally}")
    assert not differences, "\n".join(differences.values())
    assert tally[3, True] > tally[3, False] > tally.total() / 50


def test_a_forks_files_compile_and_load(opgen, cxx, tmp_path):
    specs, out = tmp_path / "specs", tmp_path / "generated"
    drawn(opgen, specs, "op-plugin")
    assert opgen("generate", specs).returncode == 0
    # The shards of a file are compiled as one, since the headers take most of the time.
    for stem in ["OpInterface", "StructKernelNpuOpApi"]:
        source = tmp_path / f"{stem}.cpp"
        source.write_text("".join(f'#include "{shard}"\n' for shard in sorted(out.rglob(f"{stem}*.cpp"))))
        cxx.run("-fsyntax-only", "-fmax-errors=30", f"-I{out}", *with_gnu_extensions(cxx), source)
    for module in out.rglob("*.py"):
        compile(ast.parse(module.read_text(encoding="utf-8")), module.name, "exec")

    import torch
    from torchgen.model import FunctionSchema

    library = torch.library.Library("odd_fork", "DEF")
    selected = yaml.safe_load(next(out.glob("op_plugin/config/v2r*/op_plugin_functions.yaml")).read_bytes())
    for entry in selected["custom"]:
        FunctionSchema.parse(entry["func"])
        library.define(entry["func"])
    metas = (out / "op_plugin/python/meta/_generated_meta_registrations.py").read_text(encoding="utf-8")
    module = {}
    exec(metas.replace('Library("npu"', 'Library("odd_fork"'), module)
    assert len(module["_LIBRARY"]._op_impls) == metas.count("@torch.library.impl") > 50


def errors(log):
    return "\n".join(line[:400] for line in log.splitlines() if re.search("error|required from here", line)) or log


@pytest.fixture(scope="module")
def expanded(cxx, tmp_path_factory):
    """The macros of a fork's headers, and the text that its launch expands to."""
    source = tmp_path_factory.mktemp("macros") / "probe.cpp"
    source.write_text('#include "op_plugin/utils/op_api_common.h"\nOPGEN_PROBE EXEC_NPU_CMD(aclnnOdd, OPGEN_PROBE)\n')
    macros, text = (cxx.run(*with_gnu_extensions(cxx), "-E", mode, source).stdout for mode in ["-dM", "-P"])
    return macros, re.sub(r'"(\\.|[^"\\])*"', "", text.split("OPGEN_PROBE", 1)[1])


def test_no_lower_case_macro_can_name_an_op(opgen, expanded, tmp_path):
    names = [
        name for name, rest in re.findall(r"^#define ([a-z][a-z0-9_]*)\b(.*)", expanded[0], re.M) if rest != f" {name}"
    ]
    pairs = [(Entries(0).entry("Tensor x", name=name), None) for name in names]
    assert "errno" in names
    assert accepted(opgen, tmp_path / "specs", "op-plugin", pairs) == []


def test_no_local_of_the_launch_macro_captures_an_argument(opgen, expanded, tmp_path):
    """A local captures if its block is still open where the macro reads its arguments."""
    blocks, captured = [set()], set()
    for declared, mark in re.findall(r"[\w*>] (\w+) =(?!=)|([{}]|OPGEN_PROBE)", expanded[1]):
        if declared:
            blocks[-1].add(declared)
        elif mark == "OPGEN_PROBE":
            captured.update(*blocks)
        else:
            blocks = [*blocks, set()] if mark == "{" else blocks[:-1]
    assert "workspace_size" in captured
    entries = Entries(0)
    write(
        tmp_path / "specs",
        "op-plugin",
        [(entries.entry(f"Tensor x, int {name}", **entries.adapter()), None) for name in captured],
    )
    assert opgen("generate", tmp_path / "specs").returncode == 0
    adapters = "".join(path.read_text() for path in (tmp_path / "generated").rglob("StructKernel*.cpp"))
    assert set(re.findall(r"EXEC_NPU_CMD\(aclnnOdd, x, (\w+), out\)", adapters)) == {f"{name}_" for name in captured}
