"""Generated Metas in real torch: those of op-plugin's custom ops, and those of specs written here."""

import ast
import contextlib
import json
import random
import shutil
import sys
from types import SimpleNamespace
from unittest import mock

import metas
import pytest
import torch
import yaml
from conftest import package_folder
from torch.fx.experimental import sym_node

TWINS = [
    # opgen knows this helper already, and the spec's own rule takes its place.
    {
        "rule": "rms_norm_npu_output_size(Tensor x, Tensor gamma) -> int[][]",
        "is": "{x.sizes(), concat_dims(slice_dims(x, 0, x.dim() - gamma.dim()), repeat_dim(1, gamma.dim()))}",
        "has_helper": True,
    },
    {
        "rule": "npu_group_norm_silu_dst_type(Tensor x, Tensor? weight, Tensor? bias) -> ScalarType",
        "is": "x",
        "has_helper": True,
    },
]
# Where a hand-written Meta says something other than the spec, and so than the adapter: what differs, and why.
HAND_WRITTEN_DIFFERS = {
    ("l1_loss_backward", "shape"): "the spec broadcasts its three inputs; the Meta copies one",
    ("l1_loss_backward", "dtype"): "the spec promotes its three inputs; the Meta copies one",
    ("npu_gelu_backward", "shape"): "the spec broadcasts its two inputs; the Meta copies one",
    ("npu_gelu_backward", "dtype"): "the spec promotes its two inputs; the Meta copies one",
    ("npu_cross_entropy_loss", "shape"): "the adapter leaves the z-loss results empty unless they are asked for",
    ("npu_cross_entropy_loss_backward", "dtype"): "the spec follows grad_loss; the Meta follows log_prob",
    ("npu_group_norm_swish", "dtype"): "for mean and rstd, the spec follows weight; the Meta follows input",
    ("npu_moe_compute_expert_tokens", "dtype"): "the spec follows the input; the Meta always says int32",
    ("npu_moe_update_expert", "shape"): "the spec copies expert_ids; the Meta keeps its first two dimensions",
}
NOT_IN_THE_WHEEL = {"npu_moe_distribute_combine_teardown"}
RANK_3, RANK_5, ORDER = {"*": "float16[6, 4, 8]"}, {"*": "float16[2, 3, 4, 6, 8]"}, {"sorted_indices": "int32[4]"}
# Each op's calls, by the arguments that are not the usual ones. `*` stands for all of its tensors.
TRACED = {
    "npu_gelu_mul": [{"input": "float16[3, 4, 10]"}],
    "npu_add_rms_norm": [{"gamma": "float16[8]"}, {**RANK_3, "gamma": "float16[4, 8]"}],
    "npu_add_rms_norm_cast": [{"gamma": "float16[8]"}],
    "npu_fused_floyd_attention": [RANK_5],
    "npu_fused_floyd_attention_backward": [RANK_5],
    "npu_group_quant": [{}, {"dst_dtype": "quint4x2"}, {"dst_dtype": "qint8"}],
    "npu_swiglu": [{}, {**RANK_3, "dim": 0}],
    "npu_clipped_swiglu": [{"dim": -2}],
    "npu_cross_entropy_loss": [
        {},
        {"reduction": "none", "return_zloss": True, "lse_square_scale_for_zloss": 0.5},
        {"return_zloss": True},
    ],
    "npu_gather_sparse_index": [{"index": "int64[3, 5]"}, {"input": "float16[]"}],
    "npu_moe_distribute_combine_teardown": [{"expert_ids": "int32[3, 2]"}],
    "npu_nsa_compress_attention": [RANK_3],
    "npu_nsa_compress_attention_infer": [RANK_3, {**RANK_3, "query": "float16[3, 5, 4, 8]", "layout": "BSND"}],
    "npu_nsa_select_attention": [RANK_3],
    "npu_moe_token_permute": [{"indices": "int32[4, 3]", "num_out_tokens": kept} for kept in (None, 5, 50, -2)],
    "npu_moe_token_permute_grad": [{"grad_permuted_tokens": "float16[12, 6]"}],
    "npu_moe_token_unpermute_grad": [ORDER, {**ORDER, "probs": "float32[2, 3]"}],
    "npu_moe_token_unpermute_grad_v2": [ORDER, {**ORDER, "probs": "float32[2, 3]"}],
}


@pytest.fixture(scope="module")
def master(opgen, corpus, tmp_path_factory):
    """Master's specs as they are, and with rules beside them."""
    folder, specs = tmp_path_factory.mktemp("custom"), corpus / "op-plugin/master/op_plugin/config"
    twinned = folder / "specs"
    twinned.mkdir()
    for path in specs.iterdir():
        shutil.copyfile(path, twinned / path.name)
    (twinned / "rules.yaml").write_text(yaml.safe_dump({"rules": TWINS}))

    def read(specs, name):
        ops = json.loads(opgen("show", specs, "--torch", metas.TORCH, "--format", "json").stdout)["ops"]
        ops = [op for op in ops if op["section"] == "custom" and op["adapter"] == "generated"]
        derived = {op["name"]: op["schema"] for op in ops if op["meta"] == "generated"}
        out = metas.generate(opgen, specs, folder / name)
        return SimpleNamespace(ops=ops, derived=derived, out=out, module=metas.load(out, name, derived.values()))

    return SimpleNamespace(plain=read(specs, "master_metas"), twinned=read(twinned, "twinned_metas"))


@pytest.fixture(scope="module")
def hand_written():
    """The wheel's Meta functions by op. They are collected, and not registered."""
    path = package_folder("torch_npu") / "op_plugin/meta/_meta_registrations.py"
    functions, stub = {}, mock.MagicMock()
    stub.ops_error.return_value = ""
    modules = ["torch_npu", "torch_npu.utils._error_code", "torch_npu.npu.utils", "torch_npu.npu._backends"]

    def impl(_library, name, *_):
        return lambda function: functions.setdefault(name, function)

    tree = ast.parse(path.read_bytes())
    # Bare calls at the top level mark `npu::` ops, which do not exist here.
    tree.body = [statement for statement in tree.body if not isinstance(statement, ast.Expr)]
    with (
        mock.patch.dict(sys.modules, dict.fromkeys(modules, stub)),
        mock.patch.multiple(torch.library, impl=impl, Library=mock.MagicMock()),
    ):
        exec(compile(tree, path, "exec"), {})
    return functions


def calls(op, count=60):
    """Arguments of one rank, and mostly of one shape and dtype, which is what most of these ops want."""
    rng = random.Random(op._schema.name.split("::")[1])
    for _ in range(count):
        shape = rng.sample([2, 4, 6, 8, 16], rng.randint(1, 5))
        is_mixed, is_ragged = rng.random() < 0.3, rng.random() < 0.3
        positional, keywords = [], {}
        for argument in op._schema.arguments:
            ty = str(argument.type)
            if "Tensor" in ty:
                dtype = rng.choice([torch.half, torch.bfloat16, torch.float]) if is_mixed else torch.half
                sizes = [rng.choice([1, size]) for size in shape] if is_ragged else shape
                sizes = sizes[-1:] if argument.name == "gamma" else sizes
                value = torch.empty(sizes[::-1], dtype=dtype, device="meta").permute(*reversed(range(len(sizes))))
            elif argument.has_default_value():
                value = argument.default_value
            else:
                ty = ty if str(argument.real_type) != "ScalarType" else "dtype"
                value = {
                    "dtype": torch.half,
                    "int": 2,
                    "float": 1.0,
                    "str": "a",
                    "List[int]": [2, 2],
                    "List[bool]": [True] * 3,
                }[ty]
            if argument.kwarg_only:
                keywords[argument.name] = value
            else:
                positional.append(value)
        yield positional, keywords


def test_most_custom_ops_get_a_meta_that_runs(master, repo):
    assert len(master.plain.ops) == 58 and len(master.plain.derived) >= 52
    metas.lint(repo, master.twinned.out)
    for name in master.plain.derived:
        op, results = metas.overload("master_metas", name), []
        for positional, keywords in calls(op):
            # A rank may be too low for the op.
            with contextlib.suppress(IndexError):
                results.append(op(*positional, **keywords))
        assert results, name
        for result in results:
            tensors = result if isinstance(result, tuple) else [] if result is None else [result]
            assert len(tensors) == len(op._schema.returns), name
            assert op._schema.is_mutable or all(tensor.is_contiguous() for tensor in tensors), name


def test_derived_metas_agree_with_the_hand_written(master, hand_written):
    compared, found = set(), {}
    for name in master.plain.derived.keys() & hand_written.keys():
        op = metas.overload("master_metas", name)
        for positional, keywords in calls(op):
            try:
                expected = metas.described(hand_written[name](*positional, **keywords))
                ours = metas.described(op(*positional, **keywords))
            except (RuntimeError, IndexError, ValueError):
                continue
            compared.add(name)
            for at, kind in enumerate(["shape", "dtype"]):
                if [each[at] for each in ours] != [each[at] for each in expected]:
                    found.setdefault((name, kind), f"{ours}, not {expected}")
    print(f"{len(compared)} compared, {len({name for name, _ in found})} differ")
    unlisted = [f"{key}: {found[key]}" for key in sorted(found.keys() - HAND_WRITTEN_DIFFERS.keys())]
    assert not unlisted, "\n".join(unlisted)
    assert not HAND_WRITTEN_DIFFERS.keys() - found.keys(), "these now agree, and have to leave the list"
    assert len(compared) >= 31 and "npu_add_rms_norm" in compared


def traced_calls(name, schema):
    """Calls that the real adapter accepts: every required argument has its usual value, unless `TRACED` has one."""
    usual = {
        "Tensor": "float16[4, 8]",
        "int": 2,
        "float": 1.0,
        "str": "a",
        "List[int]": [2, 2],
        "List[bool]": [True] * 3,
    }
    required = [argument for argument in torch._C.parse_schema(schema).arguments if not argument.has_default_value()]
    values = {
        argument.name: "float16" if str(argument.real_type) == "ScalarType" else usual.get(str(argument.type))
        for argument in required
    }
    # torch_npu registers several out arguments as one list.
    if len(outs := [argument.name for argument in required if argument.is_out]) > 1:
        values["out"] = [values.pop(name) for name in outs]
    for own in TRACED.get(name, [{}]):
        tensors = {key: own["*"] for key, value in values.items() if value == usual["Tensor"] and "*" in own}
        yield {"op": name, "with": {**values, **tensors, **{key: own[key] for key in own.keys() - {"*"}}}}


def test_every_derived_meta_agrees_with_the_real_adapter(master, opgen, cxx, tmp_path):
    listed = [call for name, schema in master.plain.derived.items() for call in traced_calls(name, schema)]
    (tmp_path / "calls.yaml").write_text(yaml.safe_dump({"calls": listed}))
    flags = ["--calls", tmp_path / "calls.yaml", "--python", sys.executable, "--format", "json"]
    done = opgen("trace", "--installed", *flags, timeout=900)
    assert done.stdout.startswith("{"), done.stderr
    confirmed, wrong = set(), []
    for given, call in zip(listed, json.loads(done.stdout)["calls"], strict=True):
        if call["op"] in NOT_IN_THE_WHEEL:
            assert "no such op" in call["error"]
        elif call["error"] or metas.replay("master_metas", call) != call["results"]:
            wrong.append(f"{given}: {call['error'] or call['results']}")
        else:
            confirmed.add(call["op"])
    print(f"{len(confirmed)} confirmed in {len(listed)} calls")
    assert not wrong, "\n".join(wrong)
    assert len(confirmed) >= 51


def test_a_twin_gives_a_meta_and_changes_no_cpp(master):
    def cpp(out):
        return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.suffix in (".h", ".cpp")}

    assert master.twinned.derived.keys() - master.plain.derived.keys() == {"npu_group_norm_silu"}
    assert cpp(master.twinned.out) == cpp(master.plain.out) != {}


SIZES = {
    "division": ("{(x.size(0) + k - 1) / k, (3 - x.size(0)) / -2}", lambda n: [(n + 3) // 4, (n - 3) // 2]),
    "remainder": ("{x.size(0) % 4 + 2, 9 + -x.size(0) % k}", lambda n: [n % 4 + 2, 9 - n % 4]),
    "extremes": ("{std::min(x.size(0), 16), std::max<int64_t>(x.size(0), 16)}", lambda n: [min(n, 16), max(n, 16)]),
    "floats": ("{int64_t(x.size(0) * 1.5), int64_t(std::ceil(x.size(0) / 4.0))}", lambda n: [n * 3 // 2, -(-n // 4)]),
    "broadcast": ("broadcast_ops_npu_output_size(x, y)", lambda n: [n, 8]),
    "dims": ("insert_dim(drop_dim(x, -1), 0, x.numel())", lambda n: [n * 8, n]),
}
# On a tensor of shape [2, 3, 4]. C++ has no such functions with which to compare these.
OWN_FUNCTIONS = {
    "concat_dims(x, {5})": [2, 3, 4, 5],
    "slice_dims(x, 0, -1)": [2, 3],
    "drop_dim(x, 0)": [3, 4],
    "replace_dim(x, -1, 7)": [2, 3, 7],
    "insert_dim(x, -1, 7)": [2, 3, 4, 7],
    "repeat_dim(1, x.dim())": [1, 1, 1],
}
AWKWARD = ["lambda", "from", "yield", "len", "list", "torch", "abs", "range", "kwargs", "_empty", "l", "input"]


@pytest.fixture(scope="module")
def own(opgen, repo, tmp_path_factory):
    def entry(name, parameters, size, **keys):
        return {"func": f"{name}({parameters}) -> Tensor", "meta": {"out": {"size": size, "dtype": "x"}}, **keys}

    checks = [{"that": "x.size(0) > 1 && x.size(-1) == y.size(-1)", "else": "x and y do not fit"}]
    entries = [entry(name, "Tensor x, Tensor y, int k", size, checks=checks) for name, (size, _) in SIZES.items()]
    parameters = ", ".join(f"int {name}={at}" for at, name in enumerate(AWKWARD))
    size = f"concat_dims({{{', '.join(AWKWARD)}}}, repeat_dim(std::abs(-1), int64_t(x.sizes().size())))"
    entries += [entry(size.split("(")[0], "Tensor x", size) for size in OWN_FUNCTIONS]
    entries += [
        entry("positional", f"Tensor x, {parameters}", size),
        entry("keyword", f"Tensor x, *, {parameters}", size),
        entry("unguarded", "Tensor x, int? n, int at", "{n.value() == 3, x.sizes()[at]}"),
    ]
    folder = tmp_path_factory.mktemp("own")
    out = metas.generate(opgen, metas.write_specs(folder / "specs", entries), folder / "out")
    metas.lint(repo, out)
    module = metas.load(out, "own_metas", [entry["func"] for entry in entries])
    yield torch.ops.own_metas
    del module


@pytest.mark.parametrize("name", SIZES)
def test_three_batch_sizes_compile_once(own, name):
    op, graphs = getattr(own, name), []

    def backend(graph, _inputs):
        graphs.append(graph)
        return graph

    def sizes(x, y):
        return op(x, y, 4).shape

    torch.compiler.reset()
    compiled = torch.compile(sizes, backend=backend, dynamic=True, fullgraph=True)
    for batch in (11, 20, 37):
        assert list(compiled(torch.empty(batch, 8, device="meta"), torch.empty(8, device="meta"))) == SIZES[name][1](
            batch
        )
    # These batches lie on both sides of 16, and torch 2.7's own `sym_min` and `sym_max` guard on the side.
    assert len(graphs) == (2 if name == "extremes" and hasattr(sym_node, "alternate_impl_if_hinted_methods") else 1)


@pytest.mark.parametrize("size", OWN_FUNCTIONS)
def test_opgens_own_shape_functions(own, size):
    op = getattr(own, size.split("(")[0])
    assert list(op(torch.empty(2, 3, 4, device="meta")).shape) == OWN_FUNCTIONS[size]


def test_a_failed_check_raises_its_message(own):
    with pytest.raises(RuntimeError, match="dims: x and y do not fit"):
        own.dims(torch.empty(4, 8, device="meta"), torch.empty(7, device="meta"), 1)


def test_python_raises_where_cpp_would(own):
    x = torch.empty(4, 8, device="meta")
    assert own.unguarded(x, 3, 1).shape == (1, 8)
    with pytest.raises(RuntimeError, match="optional argument is needed"):
        own.unguarded(x, None, 1)
    with pytest.raises(RuntimeError, match="index -1 is out of range"):
        own.unguarded(x, 3, -1)


@pytest.mark.parametrize("name", ["positional", "keyword"])
def test_arguments_may_have_pythons_own_names(own, name):
    op, x = getattr(own, name), torch.empty(5, device="meta")
    given = {name: len(AWKWARD) - at for at, name in enumerate(AWKWARD)}
    assert list(op(x).shape) == [*range(len(AWKWARD)), 1]
    assert list(op(x, **given).shape) == [*given.values(), 1]
