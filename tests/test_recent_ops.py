"""The entries in `recent_ops/`, against the adapters that people wrote by hand for the same ops in torch_npu."""

import json
import re
import shutil
import sys
from pathlib import Path

import metas
import pytest
import torch
import yaml

SPECS = Path(__file__).parent / "recent_ops"
ENTRIES = {
    entry["func"].partition("(")[0]: entry
    for entry in yaml.safe_load((SPECS / "op_plugin_functions.yaml").read_bytes())["custom"]
}
OUR_OWN = {"npu_pack", "two_passes", "padded_by_chip"}
WITHOUT_META = {"_npu_moe_token_unpermute"}
# Each call, and how the adapter and Meta end their refusals. Meta accepts what only the machine refuses.
REFUSED = [
    (
        {
            "op": "npu_matmul_all_to_all",
            "with": {"x1": "int8[4, 8, 2]", "x2": "int8[8, 6]", "hcom": "a", "world_size": 2},
        },
        "expected x1.dim() == 2 && x2.dim() == 2 (x1.dim() is 3, x2.dim() is 2)",
        True,
    ),
    (
        {"op": "_npu_swiglu_backward_mx_quant_with_dual_axis", "with": {"x": "int8[]", "y_grad": "int8[]"}},
        "(x.dim() is 0, x is ",
        True,
    ),
    (
        {"op": "npu_dynamic_dual_level_mx_quant", "with": {"input": "float16[4, 33]"}},
        "expected a multiple of 2 (dimension -1 is 33)",
        True,
    ),
    (
        {"op": "npu_swiglu_mx_quant", "with": {"x": "float16[4, 64]", "glu_bias": "inf"}},
        "glu_bias is inf)",
        True,
    ),
    (
        {
            "op": "npu_mhc_pre",
            "with": {"x": "int8[2, 4, 8]", "phi": "int8[1, 1]", "alpha": "int8[3]", "bias": "int8[1]"},
        },
        "expected is_gte_cann_version_900()",
        False,
    ),
]
FALLBACK = """
  - func: falls_back(Tensor x, int dim) -> Tensor
    op_api: all_version
    acl_op: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - when: c10_npu::GetSocVersion() < c10_npu::SocVersion::Ascend950
          return: acl_op
        - when: is_nd_nz_format(x, x)
          return: acl_op::falls_back(x, -1)
        - when: dim == 0
          call: aclnnFirst, x, y
        - call: aclnnOther
"""


@pytest.fixture(scope="module")
def traced(opgen, cxx, tmp_path_factory):
    """The calls that succeed, and then those of `REFUSED`."""
    folder = tmp_path_factory.mktemp("recent")
    refused = "".join(f"  - {json.dumps(call)}\n" for call, *_ in REFUSED)
    (folder / "calls.yaml").write_text((SPECS / "calls.yaml").read_text("utf-8") + refused, "utf-8")
    flags = ["--compare", "--calls", folder / "calls.yaml", "--out", folder / "out", "--python", sys.executable]
    done = opgen("trace", SPECS, *flags, "--format", "json", timeout=1800)
    assert done.stdout.startswith("{"), done.stderr[-6000:]
    calls = json.loads(done.stdout)["calls"]
    return calls[: -len(REFUSED)], calls[-len(REFUSED) :]


@pytest.fixture(scope="module")
def fork(opgen, tmp_path_factory):
    """What the same entries give a fork, with one more that only a fork can have."""
    specs = shutil.copytree(
        SPECS, tmp_path_factory.mktemp("fork") / "specs", ignore=shutil.ignore_patterns("opgen.yaml")
    )
    with (specs / "op_plugin_functions.yaml").open("a", encoding="utf-8") as functions:
        functions.write(FALLBACK)
    return metas.generate(opgen, specs, specs.parent / "out")


def calls_of(traced, op):
    return [call for call in traced[0] if call["op"] == op]


def kernels(call):
    return [kernel["name"] for kernel in call["kernels"]]


@pytest.mark.parametrize("op", ENTRIES)
def test_an_entry_does_what_the_installed_adapter_does(traced, op):
    calls = calls_of(traced, op)
    assert calls
    for call in calls:
        assert (call["error"], call["installed_differences"], call["meta_differences"]) == (None, [], [])
        assert (call["installed"]["results"] is None) == (op in OUR_OWN)
        assert (call["meta"] is None) == (op in WITHOUT_META), call["meta_error"]


@pytest.mark.parametrize("op", ENTRIES)
def test_the_calls_reach_every_kernel_and_every_optional_output(traced, op):
    adapter, calls = ENTRIES[op]["gen_opapi"], calls_of(traced, op)
    named = set(re.findall(r"\baclnn\w+", json.dumps(adapter["exec"])))
    assert named <= {name for call in calls for name in kernels(call)}
    if any(isinstance(output, dict) and "when" in output for output in adapter.values()):
        presence = {tuple(result is not None and result["size"] != [0] for result in call["results"]) for call in calls}
        assert all(map(any, zip(*presence, strict=True))) and len(presence) > 1


def test_most_of_the_recent_ops_are_here(corpus):
    assert len(ENTRIES.keys() & set((corpus / "recent-ops.txt").read_text("utf-8").split())) >= 33


def test_the_first_alternative_that_holds_is_taken(traced):
    usual, grouped, on_old_cann = calls_of(traced, "npu_pack")
    assert [kernels(call) for call in (usual, grouped, on_old_cann)] == [
        ["aclnnInplaceCopy", kernel] for kernel in ("aclnnPackV2", "aclnnGroupedPack", "aclnnPack")
    ]
    _, state, code, y = usual["kernels"][1]["arguments"]
    assert (state["of"], code["type"], code["value"], y["dtype"]) == ("result 1", "int64_t", 35, "float8_e5m2")
    assert (grouped["kernels"][1]["arguments"][-1]["dtype"], grouped["results"][0]["dtype"]) == ("hifloat8", "uint8")


def test_steps_around_the_kernels_run_in_order(traced):
    both, empty, zeroed = calls_of(traced, "two_passes")
    copy = "aclnnInplaceCopy"
    assert kernels(both) == [copy, copy, "aclnnFirstPass", copy, "aclnnSecondPass", copy]
    [wrapped] = both["kernels"][2]["arguments"][1]["value"]
    assert (wrapped["dtype"], wrapped["stride"]) == ("hifloat8", [3, 1])
    assert (kernels(empty), kernels(zeroed)) == ([], ["aclnnInplaceZero"])


def test_an_output_can_take_a_format(traced):
    [call] = calls_of(traced, "padded_by_chip")
    assert [tensor["format"] for tensor in call["kernels"][0]["arguments"]] == ["FRACTAL_NZ", "ND", "FRACTAL_NZ"]


def test_a_refusal_shows_what_it_read(traced):
    for call, (_, message, meta_refuses) in zip(traced[1], REFUSED, strict=True):
        assert message in call["error"] and call["installed"]["error"]
        assert message in call["meta_error"] if meta_refuses else call["meta"]


def test_a_forks_meta_gives_the_same(traced, fork, repo):
    metas.lint(repo, fork)
    module = metas.load(
        fork,
        "recent_metas",
        [entry["func"] for entry in ENTRIES.values()] + ["falls_back(Tensor x, int dim) -> Tensor"],
    )
    for call in traced[0]:
        assert call["op"] in WITHOUT_META or metas.replay("recent_metas", call) == call["results"], call["with"]
    for call, (_, message, meta_refuses) in zip(traced[1], REFUSED, strict=True):
        if meta_refuses:
            with pytest.raises(RuntimeError, match=re.escape(message)):
                metas.replay("recent_metas", call)
        else:
            assert metas.replay("recent_metas", call)

    graphs = []
    quantize = torch.compile(
        lambda x: [
            result.shape for result in torch.ops.recent_metas.npu_swiglu_mx_quant_with_dual_axis(x, dst_type=296)
        ],
        backend=lambda graph, _: graphs.append(graph) or graph,
        dynamic=True,
        fullgraph=True,
    )
    for rows in (130, 200, 700):
        assert quantize(torch.empty(rows, 512, device="meta"))[2:] == [(rows, 128), (-(-rows // 64), 256, 2)]
    assert len(graphs) == 1
    del module


def test_a_forks_adapters_compile_against_op_plugins_headers(fork, cxx):
    shards = sorted((fork / "op_plugin/ops/opapi").glob("*.cpp"))
    text = "".join(shard.read_text("utf-8") for shard in shards if "Everything" not in shard.name)
    falls_back = text[text.index("at::Tensor falls_back(") :]
    steps = ["acl_op::falls_back(x, dim);", "acl_op::falls_back(x, -1);", "apply_tensor", "DO_COMPATIBILITY(aclnnFirst"]
    assert sorted(steps, key=falls_back.index) == steps
    assert "EXEC_NPU_NO_FORMAT_CHECK_CMD(aclnnPack," in text
    (fork / "all.cpp").write_text(text, "utf-8")
    cxx.run("-fsyntax-only", "-Wall", "-Werror", f"-I{fork}", *cxx.flags, fork / "all.cpp")
