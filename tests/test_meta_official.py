"""The Metas that opgen would derive for op-plugin's official ops, against PyTorch's own ops on the CPU.

No Meta is ever registered for an official op, so the entries are moved into `custom` under new names.
"""

import itertools
import json
import random
import re
import warnings

import metas
import pytest
import torch
import yaml

DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.int64, torch.int32, torch.bool, torch.complex64]
# The first tensor has the first shape, and the others the second.
SHAPES = [
    *[(shape, shape) for shape in [(), (4,), (4, 4), (2, 3), (0, 3), (2, 3, 4), (2, 1, 4, 2), (2, 3, 2, 2, 3)]],
    *[((2, 3), (3,)), ((3, 1), (2, 1, 4)), ((), (2,)), ((2,), ()), ((3, 4), (1,)), ((2, 3, 4), (3, 1))],
]
VALUES = {
    "int": [0, 1, -1, 2],
    "float": [0.5, 2.0],
    "bool": [False, True],
    "number": [1, 0.5, True],
    "List[int]": [[0], [-1], [0, 1], [], [2, 2], [1, 2, 3], [2, 1, 1, 3]],
}
CALLS = 120
# These CPU kernels trust their arguments, and crash or read out of bounds on random ones.
UNCHECKED = re.compile(r"_norm|ctc_loss|(pad|pool|sampler_).d_backward|cumprod|unpool|embedding|softmax_backward")

# Where the spec itself says something other than PyTorch does: the reason, what differs, and the ops.
SPECS_OWN = [
    (
        "the entry gives no size, so the out argument is never resized",
        "shape",
        """_add_relu.out _linalg_svd.U _softmax.out binary_cross_entropy.out bitwise_left_shift.Tensor_out
        bitwise_right_shift.Tensor_out softplus_backward.grad_input""",
    ),
    ("the size is that of self, where PyTorch broadcasts", "shape", "_add_relu.Tensor _prelu_kernel"),
    (
        "the dtype is that of one input, where PyTorch promotes",
        "dtype",
        """_add_relu.Tensor elu_backward hardtanh_backward leaky_relu_backward lerp.Tensor tanh_backward
        threshold_backward""",
    ),
    ("the dtype is promoted, where PyTorch takes that of self", "dtype", "mish_backward"),
    ("only bool and int64 become float, so int32 stays int32", "dtype", "exp"),
    ("all that is not floating becomes float, complex too", "dtype", "expm1"),
    ("the dtype is promoted, so complex inputs give a complex loss", "dtype", "l1_loss"),
    ("the out argument keeps its dtype, where PyTorch may hand back another", "dtype", "_add_relu.out"),
    (
        "the entry demands one dtype of the out argument, where PyTorch casts",
        "out dtype",
        "hardtanh_backward.grad_input pow.Tensor_Scalar_out tanh_backward.grad_input",
    ),
]


def renamed(name: str) -> str:
    return "npu_x" + name


@pytest.fixture(scope="module")
def derived(opgen, corpus, tmp_path_factory):
    """The names of the official ops for which opgen derives a Meta."""
    folder = tmp_path_factory.mktemp("official")
    original = corpus / "op-plugin/master/op_plugin/config"
    shown = json.loads(opgen("show", original, "--torch", metas.TORCH, "--format", "json").stdout)["ops"]
    schemas = {op["schema"] for op in shown if op["section"] == "official" and op["adapter"] == "generated"}
    names = {schema.split("(")[0] for schema in schemas}
    entries = {}
    for entry in yaml.safe_load((original / "op_plugin_functions.yaml").read_bytes())["official"]:
        name = entry["func"].split("(")[0]
        if name in names and "gen_opapi" in entry and not entry.get("structured"):
            body = {key: value for key, value in entry["gen_opapi"].items() if key != "integral_identity_tensor"}
            if "structured_inherit" in body:
                body["structured_inherit"] = renamed(body["structured_inherit"])
            entries[name] = {"func": renamed(entry["func"]), "gen_opapi": body}
    specs = metas.write_specs(folder / "specs", list(entries.values()))
    out = metas.generate(opgen, specs, folder / "out")
    module = metas.load(out, "official_metas", [entry["func"] for entry in entries.values()])
    yield [name for name in entries if hasattr(module, f"{renamed(name).replace('.', '_')}_meta")]


def arguments_for(schema: torch.FunctionSchema, rng: random.Random) -> dict:
    first_shape, other_shape = rng.choice(SHAPES)
    if "backward" in schema.name:
        other_shape = first_shape
    dtype, mixed = rng.choice(DTYPES[:1] * 3 + DTYPES), rng.random() < 0.25
    shapes = itertools.chain([first_shape], itertools.repeat(other_shape))

    def value(name: str, ty: str):
        if ty.startswith("Optional["):
            return None if rng.random() < 0.4 else value(name, ty.removeprefix("Optional[")[:-1])
        if ty == "Tensor" and name in ("index", "indices"):
            return torch.zeros(next(shapes), dtype=torch.long)
        if ty == "Tensor":
            return torch.ones(next(shapes), dtype=rng.choice(DTYPES) if mixed else dtype)
        if ty == "List[Tensor]":
            return [value(name, "Tensor") for _ in range(3)]
        if name == "reduction":
            return rng.choice([0, 1, 2])
        return rng.choice(VALUES.get(ty, [None]))

    return {each.name: value(each.name, str(each.type)) for each in schema.arguments if not each.is_out}


def copied(value, device: str):
    if isinstance(value, list):
        return [copied(item, device) for item in value]
    return value.to(device, copy=True) if isinstance(value, torch.Tensor) else value


def call(op, arguments: dict, device: str):
    """The arguments are taken in order, since a few of op-plugin's schemas name them differently."""
    given = [
        (each, copied(value, device)) for each, value in zip(op._schema.arguments, arguments.values(), strict=True)
    ]
    positional = [value for each, value in given if not each.kwarg_only]
    keywords = {each.name: value for each, value in given if each.kwarg_only}
    return metas.described(op(*positional, **keywords))


def compare(name: str) -> tuple[int, dict[str, str]]:
    """How many calls PyTorch accepted, and an example of each kind of difference."""
    theirs, ours = metas.overload("aten", name), metas.overload("official_metas", renamed(name))
    rng, accepted, differences = random.Random(name), 0, {}
    for _ in range(CALLS):
        arguments = arguments_for(theirs._schema, rng)
        like = next((value.dtype for value in arguments.values() if isinstance(value, torch.Tensor)), torch.float)
        dtype = rng.choice([like, like, torch.float32, torch.bool])
        for out in (each.name for each in theirs._schema.arguments if each.is_out):
            arguments[out] = torch.empty(0, dtype=torch.long if out == "indices" else dtype)
        try:
            expected = call(theirs, arguments, "cpu")
        except (RuntimeError, IndexError, ValueError, TypeError):
            continue
        accepted += 1
        shown = {key: metas.described(it) if isinstance(it, torch.Tensor) else it for key, it in arguments.items()}
        try:
            found = call(ours, arguments, "meta")
        except (RuntimeError, IndexError) as error:
            kind = "out dtype" if "expected an out tensor of dtype" in str(error) else "refusal"
            differences.setdefault(kind, f"{shown}: {error}")
            continue
        for at, kind in enumerate(["shape", "dtype"]):
            if [each and each[at] for each in found] != [each and each[at] for each in expected]:
                differences.setdefault(kind, f"{shown}: {found}, not {expected}")
    return accepted, differences


def test_derived_metas_agree_with_pytorch(derived):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = {name: compare(name) for name in derived if not UNCHECKED.search(name)}
    compared = {name: differences for name, (accepted, differences) in results.items() if accepted >= 3}
    found = {(name, kind): example for name in compared for kind, example in compared[name].items()}
    listed = {(name, kind) for _, kind, names in SPECS_OWN for name in names.split()}
    calls, agreeing = sum(results[name][0] for name in compared), sum(not each for each in compared.values())
    print(f"{len(derived)} derived, {len(compared)} compared in {calls} calls, {agreeing} agree throughout")

    unlisted = [f"{name} [{kind}] {found[name, kind]}" for name, kind in sorted(found.keys() - listed)]
    assert not unlisted, "\n".join(unlisted)
    assert not listed - found.keys(), "these now agree, and have to leave the list"
    assert len(compared) >= 250
