"""`check --python` and `import aten::NAME`, against torch's table and the C++ signatures that torchgen makes."""

import json
import random
import re
import sys

import pytest
import torch
import yaml
from conftest import package_folder
from torchgen import local
from torchgen.api import cpp
from torchgen.model import FunctionSchema

TYPES = "Tensor Tensor? Tensor[] int SymInt int? int[] int[2] SymInt[] float Scalar bool".split()
VERSION = "v" + ".".join(torch.__version__.split(".")[:2])


@pytest.fixture
def check(opgen, tmp_path):
    def run(entries, derivatives=()):
        official = [{"op_api": "all_version", **entry} for entry in entries]
        text = yaml.safe_dump({"all_version": [VERSION], "official": official}, width=10_000)
        (tmp_path / "op_plugin_functions.yaml").write_text(text)
        (tmp_path / "derivatives.yaml").write_text(json.dumps({"backward": list(derivatives)}))
        return reports(opgen, tmp_path)

    return run


def reports(opgen, specs):
    done = opgen("check", specs, "--python", sys.executable, "--format", "json")
    found = json.loads(done.stdout)["diagnostics"]
    return {it["op"]: it for it in found if it["severity"] == "error" or it["code"] == "lost-backward"}


def cpp_types(func):
    schema = FunctionSchema.parse(func)
    with local.parametrize(use_const_ref_for_mutable_tensors=False, use_ilistref_for_tensor_lists=False):
        return [cpp.argument_type(it, binds=it.name, symint=False).cpp_type() for it in schema.schema_order_arguments()]


def test_an_entry_is_refused_just_if_its_cpp_would_take_other_types(check):
    table = (package_folder("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text("utf-8")
    rng, entries, expected = random.Random(0), [], set()
    for func in re.findall(r"^- func: (.*)", table, re.M):
        required = list(re.finditer(r"(?<=[( ])[\w\[\]?]+(?= \w+[,)].*->)", func))
        edited = func
        if required and rng.random() < 0.5:
            start, end = rng.choice(required).span()
            edited = func[:start] + rng.choice(TYPES) + func[end:]
        try:
            differs = cpp_types(edited) != cpp_types(func)
        except AssertionError:
            continue
        entries.append({"func": edited})
        expected |= {func.partition("(")[0]} if differs else set()
    found = check(entries)
    # An edit can give two overloads one signature, and that error hides the rest.
    hidden = {
        op.partition(".")[0] for op, it in found.items() if it["code"] not in ("official-schema", "lost-backward")
    }
    expected = {op for op in expected if op.partition(".")[0] not in hidden}
    refused = {op for op, it in found.items() if it["code"] == "official-schema" and op.partition(".")[0] not in hidden}
    assert len(entries) > 2000 and len(expected) > 500
    assert refused == expected


def test_a_slip_comes_with_its_cure(check):
    slips = {
        "bitwise_left_shfit(Tensor self, Tensor other) -> Tensor": "did you mean `bitwise_left_shift.Tensor`?",
        "cumsum(Tensor self, float dim) -> Tensor": "cumsum(Tensor self, int dim, *, ScalarType? dtype=None)",
        "transpose.int(Tensor(a) self, int dim1, int dim0) -> Tensor(a)": "int dim0, int dim1",
        "exp.out(Tensor self, Tensor(a!) out) -> Tensor(a!)": "*, Tensor(a!) out",
        "tril(Tensor self, int diagonal=1) -> Tensor": "diagonal=0",
        "frexp.Tensor(Tensor self) -> Tensor": "(Tensor mantissa, Tensor exponent)",
        "cummax(Tensor self, int dim) -> (Tensor indices, Tensor values)": "(Tensor values, Tensor indices)",
        "frexp.Tensor_out(Tensor self, *, Tensor(a!) mantissa, Tensor(b!) exponent) -> (Tensor(b!), Tensor(a!))": (
            "-> (Tensor(a!) mantissa"
        ),
    }
    found = check([{"func": func} for func in slips])
    for func, cure in slips.items():
        assert cure in found[func.partition("(")[0]]["help"]


def test_a_kernel_for_a_composite_op_is_warned_of_unless_nothing_is_lost(check):
    square = "square(Tensor self) -> Tensor"
    funcs = [square, "absolute(Tensor self) -> Tensor", "isfinite(Tensor self) -> Tensor", "exp(Tensor self) -> Tensor"]
    formula = {"name": square, "self": "2 * grad * self", "version": "all_version"}
    found = check([{"func": func} for func in funcs], [formula])
    assert {op: it["code"] for op, it in found.items()} == {"absolute": "lost-backward"}


def test_masters_entries_are_torchs(opgen, corpus):
    found = reports(opgen, corpus / "op-plugin/master/op_plugin/config")
    assert [op for op, it in found.items() if it["code"] == "official-schema"] == []


def test_an_imported_op_passes_and_comes_in_once(opgen, tmp_path):
    command = ["import", "aten::cumsum", "--into", tmp_path, "--python", sys.executable]
    assert "`cumsum` and `cumsum.out`" in opgen(*command).stderr
    assert "nothing was imported" in opgen(*command).stderr
    official = yaml.safe_load((tmp_path / "op_plugin_functions.yaml").read_text())["official"]
    schemas = [torch._C.parse_schema("aten::" + entry["func"]) for entry in official]
    assert schemas == [torch.ops.aten.cumsum.default._schema, torch.ops.aten.cumsum.out._schema]
    assert reports(opgen, tmp_path) == {}
