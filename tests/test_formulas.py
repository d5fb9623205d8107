"""A formula that `check` accepts compiles, in a package and in torch_npu's own build, and there means what it says."""

import json
import os
from pathlib import Path

import pytest
import torch
import yaml
from conftest import package_folder
from extension import formula_values
from formulas import aten, fork_build, grammar

SEED, COUNT = int(os.environ.get("OPGEN_SEED", "1")), int(os.environ.get("OPGEN_FORMULAS", "500"))
CORNERS = Path(__file__).parent / "extension/specs"
# Each op takes long to compile, so formulas share one, as far as torch's limit of 64 arguments allows.
PER_OP = 40


@pytest.fixture(scope="module")
def declared(cxx):
    folders = [Path(flag.removeprefix("-isystem").removeprefix("-idirafter")) for flag in cxx.flags]
    return aten.declared(next(folder for folder in folders if (folder / "ATen/ATen.h").exists()))


@pytest.fixture(scope="module")
def formulas(declared):
    return grammar.formulas(SEED, COUNT, grammar.aten_forms(declared))


def corner_entries(file, section, key):
    entries = yaml.safe_load((CORNERS / file).read_text())[section]
    names = ("boost(", "optionals(", "quotients(", "items(", "limits(", "looped(")
    return [entry for entry in entries if entry[key].startswith(names)]


def write_specs(folder, target, texts):
    """Returns the formula on each line of `derivatives.yaml`."""
    folder.mkdir(exist_ok=True)
    (folder / "opgen.yaml").write_text("target: extension\nnamespace: typed\n" if target == "package" else "{}\n")
    body = {"out": {"size": "x", "dtype": "x"}, "exec": "aclnnAny, x, out"}
    # A `doc` makes these entries opgen's own.
    ops = [{"func": schema, "doc": {"summary": "It is called."}} for schema in grammar.CALLEES]
    lines, places = ["backward:"], {}
    for first in range(0, len(texts), PER_OP):
        batch = texts[first : first + PER_OP]
        targets = ", ".join(f"Tensor t{place}" for place in range(len(batch)))
        ops.append({"func": f"batch{first}({grammar.PARAMETERS}, {targets}) -> Tensor", "gen_opapi": body})
        lines += [f"- name: {ops[-1]['func']}", "  version: all_version"]
        for place, text in enumerate(batch):
            lines.append(f"  t{place}: {json.dumps(text)}")
            places[len(lines)] = text
    for name, saved in [("reads_side", "side"), ("detaches_side", "side.detach()")]:
        outputs = {"side": body["out"], **body, "exec": "aclnnAny, x, out, side"}
        ops.append({"func": f"{name}(Tensor x) -> (Tensor out, Tensor side)", "gen_opapi": outputs})
        lines += [f"- name: {ops[-1]['func']}", "  version: all_version", f"  x: grad * {saved}"]
    ops = [{"op_api": "all_version", **op} for op in ops + corner_entries("op_plugin_functions.yaml", "custom", "func")]
    (folder / "op_plugin_functions.yaml").write_text(
        yaml.safe_dump({"all_version": ["v2.10"], "custom": ops}, sort_keys=False)
    )
    lines.append(yaml.safe_dump(corner_entries("derivatives.yaml", "backward", "name")))
    (folder / "derivatives.yaml").write_text("\n".join(lines))
    return places


def generate_accepted(opgen, folder, target, formulas):
    specs, texts = folder / "specs", [text for text, _ in formulas]
    places = write_specs(specs, target, texts)
    report = json.loads(opgen("check", specs, "--format", "json").stdout)
    errors = [each for each in report["diagnostics"] if each["severity"] == "error"]
    refused = {places[each["line"]]: each["message"] for each in errors if each["file"].endswith("derivatives.yaml")}
    wronged = [f"{text}: {refused[text]}" for text, is_sound in formulas if is_sound and text in refused]
    assert not wronged, "\n".join(wronged)
    assert len(refused) > len(texts) / 5
    write_specs(specs, target, [text for text in texts if text not in refused])
    done = opgen("generate", specs, "--out", folder / "out", "--torch", "2.10")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "out"


def test_the_table_has_all_that_this_torch_declares(declared):
    assert len(declared) > 2000 and declared - aten.listed() == set()


def test_accepted_formulas_compile_in_a_package(opgen, cxx, formulas, tmp_path):
    out = generate_accepted(opgen, tmp_path, "package", formulas)
    cxx.run(*cxx.flags, "-fsyntax-only", "-w", f"-I{out / 'csrc'}", *out.glob("csrc/**/autograd*.cpp"))


@pytest.fixture(scope="module")
def forked(opgen, cxx, formulas, repo, tmp_path_factory):
    out = generate_accepted(opgen, tmp_path_factory.mktemp("fork"), "fork", formulas)
    templates = package_folder("torchnpugen") / "autograd/templates"
    fork_build.write(out / "op_plugin/config/v2r10/derivatives.yaml", templates, out)
    source, library = repo / "tests/formulas/harness.cpp", out / "forked.so"
    cxx.run(*cxx.flags, "-w", "-DNDEBUG", "-shared", "-fPIC", f"-I{out}", source, "-o", library, *cxx.link_flags)
    torch.ops.load_library(library)
    return torch.ops.forked


@pytest.mark.parametrize("case", formula_values.CASES, ids=str)
def test_a_forks_formulas_compile_and_give_their_values(forked, case):
    formula_values.check(forked, "cpu", *case)


def test_a_forks_second_derivative_takes_no_result_for_a_constant(forked):
    x = torch.tensor([3.0], requires_grad=True)
    assert torch.autograd.grad(forked.reads_side(x)[0], x)[0].tolist() == [3]
    assert torch.autograd.grad(forked.detaches_side(x)[0], x, create_graph=True)[0].tolist() == [3]
    with pytest.raises(RuntimeError, match="no second derivative"):
        torch.autograd.grad(forked.reads_side(x)[0], x, create_graph=True)
