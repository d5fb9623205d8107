"""Runs on the host runtime, in the folder that test_graph_mode.py has filled. Each op is a schema and a Meta."""

import copy
import os
import runpy
import sys
from pathlib import Path

import pytest
import seeded
import torch
import torch_npu  # noqa: F401
import yaml
from host_package import _host
from opgen_calls import Call
from opgen_comparing import tensors_in
from opgen_graphs import described, exported, ge_node, prescribed
from opgen_references import OPERATORS
from opgen_samples import Random
from torch.utils._pytree import tree_flatten, tree_map

CASES = seeded.cases(os.environ["OPGEN_SEED"], int(os.environ["OPGEN_COUNT"]))
LIBRARIES = {name: torch.library.Library(name, "FRAGMENT") for name in ("npu", "own", "early", "late", "converted")}
own = torch.ops.own


def define(namespace, schema):
    LIBRARIES[namespace].define(schema)
    if not schema.endswith("()"):
        LIBRARIES[namespace].impl(schema.partition("(")[0], lambda x, *_, **__: torch.empty_like(x), "Meta")


_host.prepare("own")
for entry in yaml.safe_load(Path("package/specs/op_plugin_functions.yaml").read_text())["custom"]:
    define("own", entry["func"])
for name in ("early", "converted"):
    define(name, "shifted(Tensor input, SymInt steps=7, *, float factor=3.0) -> Tensor")
torch.ops.converted.shifted.default._ge_converter = "its owner's"
runpy.run_path("package/generated/own/_opgen_converters.py")
for entry in yaml.safe_load(Path("fork/specs/op_plugin_functions.yaml").read_text())["custom"]:
    LIBRARIES["npu"].define(entry["func"])
META = runpy.run_path("fork/generated/op_plugin/python/meta/_generated_meta_registrations.py")
IMPORTED = [name for name in sys.modules if "torchair." in name or "protobuf" in name]


def ones(*size):
    return torch.ones(size).npu()


def refused(reason):
    return pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match=f"GE mode cannot take this call: .*{reason}")


def test_converters_do_not_import_torchair():
    assert IMPORTED == []


@pytest.mark.parametrize("number", range(len(CASES)))
def test_seeded(number):
    case, op = CASES[number], getattr(torch.ops.npu, f"seeded{number}").default
    is_size = lambda value: isinstance(value, tuple)  # noqa: E731
    positional = tree_map(lambda it: ones(*it) if is_size(it) else it, case.positional, is_leaf=is_size)
    # In a dynamic graph, the integer that a `Scalar` is given varies.
    dynamic = number % 2 == 0 and "Scalar " not in case.entry["func"]
    nodes = exported(lambda: op(*positional, **case.keywords), tensors_in(positional), dynamic)
    assert described(nodes, f"Seeded{number}") == case.node, case.entry
    # A generated test would ask for the same node.
    rest = [case.keywords.get(it.name, it.default_value) for it in op._schema.arguments[len(positional) :]]
    results = op(*tree_map(lambda it: it.to("meta") if torch.is_tensor(it) else it, positional), **case.keywords)
    assert prescribed(OPERATORS[f"seeded{number}"], positional + rest, tree_flatten(results)[0]) == case.node


def test_a_bound_op_has_its_owners_defaults_whenever_it_is_defined():
    define("late", "shifted.v2(Tensor input, SymInt steps=7, *, float factor=3.0) -> Tensor")
    x = ones(3)
    for call in (lambda: torch.ops.early.shifted(x), lambda: torch.ops.late.shifted(x)):
        assert described(exported(call), "Shifted")["attributes"] == {"by": ("int", 7), "scale": ("float", 3)}
    assert torch.ops.converted.shifted.default._ge_converter == "its owner's"


def test_a_size_that_varies_can_be_an_input_but_no_attribute():
    x, y = ones(3), ones(3)
    node = described(exported(lambda: own.joined(x, y, [0, x.size(0)]), dynamic=True), "Joined")
    assert node["inputs"][2][0] == "edges" and not node["inputs"][2][1].startswith("constant")
    with refused("`by` has to be a constant"):
        exported(lambda: own.shifted(x, x.size(0)), dynamic=True)


def test_an_input_may_be_an_earlier_result_with_no_elements():
    x, empty = ones(3), ones(0)
    node = described(exported(lambda: own.joined(x, own.shifted(empty), [])), "Joined")
    assert node["inputs"][1] == ("b", "constant of dtype 1: ")


def test_a_strided_input_has_to_be_contiguous():
    cache, rows, count = ones(4, 4), ones(4, 4), ones(1)
    assert described(exported(lambda: own.marked(cache, rows[1:], count)), "Marked")["outputs"] == ["cache", "count"]
    transposed = rows.t()
    for name, call in [
        ("cache", lambda: own.marked(cache[:, :2], rows, count)),
        ("rows", lambda: own.marked(cache, rows.t(), count)),
        ("rows", lambda: own.marked(cache, transposed, count)),
    ]:
        with refused(f"`{name}` is not contiguous"):
            exported(call)


def test_what_check_warns_of_is_refused():
    x, y = ones(3), ones(3)
    for reason, call in [
        ("`count` when it is None", lambda: own.marked(x, y, None)),
        ("only the adapter fills `y`", lambda: own.zeroed(x)),
        ("`y` is an out argument", lambda: own.into(x, y=y)),
        ("cannot write a list", lambda: own.each([x, y])),
    ]:
        with refused(reason):
            exported(call)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "part"),
    [
        ("joined", '"a": a, "b": b', '"a": b, "b": a', "inputs"),
        ("joined", '"DT_INT64"', '"DT_INT32"', "inputs"),
        ("shifted", '("Int", by)', '("Float", by)', "attributes"),
        ("shifted", '("Int", by)', '("Int", 1)', "attributes"),
        ("shifted", '"y"', '"z"', "outputs"),
    ],
)
def test_the_generated_test_fails_on_a_planted_fault(name, right, wrong, part, monkeypatch):
    x = Random(torch.float32, [3])
    call = Call(f"own::{name}", {"x": x, "by": 4} if name == "shifted" else {"a": x, "b": copy.copy(x), "edges": [1]})
    ge_node(call)
    monkeypatch.delattr(call.op, "_ge_converter")
    exec(Path("package/generated/own/_opgen_converters.py").read_text().replace(right, wrong), {})
    with pytest.raises(AssertionError, match=f"the node's {part} are"):
        ge_node(call)


def test_without_protobuf_the_generated_test_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "google.protobuf", None)
    with pytest.raises(pytest.skip.Exception, match="pip install protobuf"):
        exported(lambda: None)


def test_the_host_says_that_it_runs_no_graph():
    import torchair

    torch.compiler.reset()
    with pytest.raises(RuntimeError, match="a GE graph can be exported, but not run"):
        torch.compile(lambda x: own.shifted(x), backend=torchair.get_npu_backend())(ones(3))
