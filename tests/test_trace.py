"""`opgen trace` and `opgen record`, on the installed torch_npu and on the package in `trace/`."""

import json
import re
import sys
from pathlib import Path

import pytest
import yaml

PYTHON = ["--python", sys.executable]
SPECS = Path(__file__).parent / "trace"


def report(done, status):
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-6000:]
    return json.loads(done.stdout)


def calls_of(traced, op):
    return [call for call in traced["calls"] if call["op"] == op]


def trace_installed(opgen, folder, calls, *flags):
    (folder / "calls.yaml").write_text(calls, "utf-8")
    return opgen("trace", "--installed", "--calls", "calls.yaml", *PYTHON, *flags, cwd=folder)


@pytest.fixture(scope="module")
def trace_package(opgen, cxx, tmp_path_factory):
    out = tmp_path_factory.mktemp("traced")
    return lambda *flags: opgen("trace", SPECS, "--out", out, "--timeout", 8, *PYTHON, *flags, timeout=900)


@pytest.fixture(scope="module")
def package(trace_package):
    return report(trace_package("--compare", "--format", "json"), 1)


def test_each_kind_of_argument_is_shown(package):
    [call] = calls_of(package, "every_kind")
    [kernel] = call["kernels"]
    x, bias, more, dims, alpha, *plain, out = kernel["arguments"]
    assert kernel["name"] == "aclnnNobodyHasThis"
    assert (x["size"], x["stride"], x["dtype"], x["of"]) == ([2, 3], [1, 2], "float16", "x")
    assert bias == {"type": "null"}
    assert [(item["dtype"], item["format"]) for item in more["value"]] == [
        ("float8_e4m3fn", "ND"),
        ("int8", "FRACTAL_NZ"),
    ]
    assert (dims["value"], alpha["value"]) == ([1, -2], 2.5)
    assert [(number["type"], number["value"]) for number in plain] == [
        ("int64_t", -7),
        ("double", 0.125),
        ("bool", True),
        ("char*", "逐行"),
    ]
    assert out["of"] == "result 0"
    assert call["results"] == call["meta"] == [{"size": [2, 3], "dtype": "float32", "stride": [3, 1]}]


def test_an_op_that_is_not_installed_is_not_checked_against_it(package):
    [call] = calls_of(package, "every_kind")
    assert (call["verdict"], call["agrees"]) == ("not-checked", None)
    assert call["reason"] == "the installed torch_npu has no such op"
    assert package["uncalled"] == ["unsampled"]


def test_an_ascend_c_kernel_is_traced_by_its_name(package):
    [call] = calls_of(package, "doubled")
    [kernel] = call["kernels"]
    assert kernel["name"] == "double_all"
    assert [argument.get("of") or argument["value"] for argument in kernel["arguments"]][-3:] == ["x", "result 0", 5]


def test_a_call_that_fails_takes_no_other_with_it(package):
    raises, crashes, hangs, *_, fine = calls_of(package, "misbehave")
    assert "it was asked to" in raises["error"]
    assert "SIGSEGV" in crashes["error"]
    assert "hangs" in hangs["error"]
    assert [call["verdict"] for call in (raises, crashes, hangs)] == ["not-checked", "failed", "failed"]
    assert [call["agrees"] for call in (raises, crashes, hangs)] == [None] * 3
    assert fine["results"] == fine["meta"] is not None
    [found] = [found for found in package["diagnostics"] if found["code"] == "call-crashes"]
    assert "SIGSEGV" in found["message"] and "1 more call" in found["help"]


@pytest.mark.parametrize(
    ("calls", "status", "ending"),
    [
        (["fine", "raise"], 0, "refused the call with RuntimeError: it was asked to\n2 dry calls of 1 op"),
        (["fine", "crash"], 1, "1 passed, 1 failed, 0 not checked"),
        (["raise"], 1, "nothing was checked"),
    ],
)
def test_a_trace_passes_if_something_was_compared_and_nothing_failed(trace_package, tmp_path, calls, status, ending):
    listed = [{"op": "misbehave", "with": {"x": "float32[2]", "how": how}} for how in calls]
    (tmp_path / "calls.yaml").write_text(json.dumps({"calls": listed}))
    done = trace_package("--calls", tmp_path / "calls.yaml")
    assert done.returncode == status and ending in done.stderr, done.stderr


def test_a_meta_that_refuses_what_the_adapter_takes_fails(package):
    [call] = calls_of(package, "strict_meta")
    assert (call["error"], call["verdict"], call["agrees"]) == (None, "failed", False)
    [found] = [found for found in package["diagnostics"] if found["code"] == "meta-raises"]
    assert "expected a multiple of 2" in found["message"]


def test_each_difference_from_meta_is_found(package):
    size, dtype, stride, absent = calls_of(package, "misbehave")[3:7]
    assert [call["agrees"] for call in (size, dtype, stride, absent)] == [False] * 4
    assert absent["results"] == [None]
    kinds = [found["kind"] for found in package["findings"] if found["op"] == "misbehave"]
    assert kinds == ["crash", "presence", "size", "dtype", "strides"]
    [found] = [found for found in package["diagnostics"] if "from its Meta in size" in found["message"]]
    assert "float32[6] from the adapter, and float32[2, 3] from Meta" in found["message"]
    assert 'misbehave(x=float32[2, 3], how="size")' in found["help"]
    assert found["file"].endswith("csrc/misbehave.cpp")


def test_an_entry_is_held_against_the_installed_op(package):
    [same], [other] = calls_of(package, "npu_gelu_mul"), calls_of(package, "npu_swiglu")
    assert same["agrees"] is True and same["installed"]["kernels"][0]["name"] == "aclnnGeluMul"
    assert other["agrees"] is False and not other["meta_differences"]
    [found] = [found for found in package["diagnostics"] if found["code"] == "adapter-differs"]
    assert "aclnnSwiGlu is int64_t 1 from this op, and int64_t -1 from the installed op" in found["message"]


def test_people_are_told_that_nothing_was_computed(trace_package):
    done = trace_package("--ops", "npu_swiglu")
    assert done.returncode == 0, done.stderr
    assert "aclnnSwiGlu" in done.stdout and "misbehave" not in done.stdout
    assert "no value was computed" in done.stderr


def test_installed_ops_on_several_machines(opgen, cxx, tmp_path):
    calls = """calls:
      - {op: npu_rms_norm, with: {input: 'float16[2, 8]', gamma: 'float16[8]', epsilon: 0.25}}
      - {op: npu_bmmV2, with: {input: 'float16[2, 3, 4]', mat2: 'float16[2, 4, 5]', output_sizes: []}}
      - {op: npu_bmmV2, with: {input: 'float16[2, 3, 4]', mat2: 'float16[2, 4, 5]', output_sizes: []}, soc: ascend950}
      - {op: npu_fast_gelu, with: {input: 'float16[2]'}, without: aclnnFastGelu}
      - {op: _npu_format_cast, with: {input: 'float16[20, 40]', acl_format: 29}, soc: ascend950}
      - {op: npu_no_such_op}
    """
    done = trace_installed(opgen, tmp_path, calls, "--format", "json")
    norm, old, refused, fallback, cast, unknown = report(done, 0)["calls"]
    assert {"name": "epsilon", "type": "double", "value": 0.25} in norm["kernels"][0]["arguments"]
    assert [kernel["name"] for kernel in old["kernels"]] == ["BatchMatMul"]
    assert "only support aclnn" in refused["error"]
    assert [kernel["name"] for kernel in fallback["kernels"]] == ["FastGelu"]
    assert cast["results"][0]["size"] == [20, 40]
    assert (unknown["agrees"], unknown["error"]) == (None, "there is no such op in the installed torch_npu")


def test_a_call_that_does_not_fit_its_op_has_its_place_and_stops_no_other(opgen, cxx, tmp_path):
    call = "  - op: npu_fast_gelu\n    with: {{{}: 'float16[2]'}}\n"
    done = trace_installed(opgen, tmp_path, "calls:\n" + call.format("inptu") + call.format("input"))
    assert done.returncode == 1
    assert "calls.yaml:3:12" in done.stderr and "did you mean `input`?" in done.stderr
    assert "1 passed, 0 failed, 1 not checked" in done.stderr


def test_an_empty_file_of_calls_does_not_pass(opgen, tmp_path):
    done = trace_installed(opgen, tmp_path, "")
    assert done.returncode == 1 and "calls.yaml lists no calls" in done.stderr


def test_the_manual_shows_a_real_trace(opgen, cxx, repo, tmp_path):
    page = (repo / "docs/trace.md").read_text("utf-8")
    calls, shown = re.search(r"```yaml\n(.*?)```.*?```console\n.*?\n(.*?)```", page, re.S).groups()
    assert trace_installed(opgen, tmp_path, calls).stdout.strip() == shown.strip()


def test_the_wrong_metas_of_real_ops(opgen, cxx, corpus):
    import torch

    traced = report(opgen("trace", "--installed", "--calls", corpus / "calls.yaml", *PYTHON, "--format", "json"), 1)
    assert len(traced["calls"]) == len(yaml.safe_load((corpus / "calls.yaml").read_text("utf-8"))["calls"])
    # Before 2.8, torch lacks dtypes that some of the calls have.
    assert torch.__version__ < "2.8" or all(call["agrees"] is not None for call in traced["calls"])
    assert {call["op"] for call in traced["calls"] if call["agrees"] is False} == {
        "npu_add_rms_norm_dynamic_mx_quant",
        "npu_cross_entropy_loss",
        "npu_fusion_attention_grad_v3",
        "npu_moe_distribute_dispatch_v2",
        "npu_moe_token_unpermute_grad_v2",
        "npu_quant_matmul_gelu",
        "npu_rms_norm_quant_v2",
    }
    for found in traced["diagnostics"]:
        line = Path(found["file"]).read_text("utf-8").splitlines()[found["line"] - 1]
        assert line.startswith(("def npu_", "def _npu_")), found


PROGRAM = """
import torch, torch_npu
from torch._subclasses.fake_tensor import FakeTensorMode

x, gamma = torch.ones(8, 2).npu().t(), torch.ones(8).npu().requires_grad_()
for _ in range(2):
    torch_npu.npu_rms_norm(x, gamma, epsilon=1e-3)
with FakeTensorMode():
    torch.ops.npu.npu_gelu_mul.default(torch.empty(4, 8), approximate="tanh")
    torch.ops.npu.npu_rms_norm(torch.empty(2, 8, device="npu"), torch.empty(8, device="npu"))
raise SystemExit(3)
"""


def test_what_is_recorded_can_be_traced(opgen, cxx, tmp_path):
    done = opgen("record", "--out", "made.yaml", "--host", *PYTHON, "--", "python", "-c", PROGRAM, cwd=tmp_path)
    assert done.returncode == 0 and "exit status: 3" in done.stderr, done.stderr
    text = (tmp_path / "made.yaml").read_text("utf-8")
    calls = yaml.safe_load(text)["calls"]
    assert [call.pop("recorded") for call in calls] == [{"soc": "ascend910b", "cann": "8.5.0"}] * 3
    assert calls == [
        {"op": "npu_gelu_mul", "with": {"input": "float32[4, 8]", "approximate": "tanh"}},
        {
            "op": "npu_rms_norm",
            "with": {"input": "float32[2, 8] strides [1, 2]", "gamma": "float32[8] requires_grad", "epsilon": 0.001},
        },
        {"op": "npu_rms_norm", "with": {"input": "float32[2, 8]", "gamma": "float32[8]"}},
    ]
    traced = report(trace_installed(opgen, tmp_path, text, "--format", "json"), 1)
    # This op's Meta keeps the strides of its input, and its adapter does not.
    assert [call["agrees"] for call in traced["calls"]] == [True, False, True]


def test_a_call_is_made_again_on_its_machine_and_as_it_was_edited(opgen, cxx, tmp_path):
    def record(*sizes):
        program = f"import torch, torch_npu\nfor n in {sizes}: torch_npu.npu_fast_gelu(torch.empty(n, device='npu'))"
        machine = {"OPGEN_HOST_SOC": "Ascend950PR_9599", "OPGEN_HOST_CANN": "9.1.0"}
        done = opgen("record", "--out", path, "--host", *PYTHON, "--", "python", "-c", program, env=machine)
        assert done.returncode == 0, done.stderr

    def replayed(*flags):
        traced = report(trace_installed(opgen, tmp_path, path.read_text(), "--format", "json", *flags), 0)
        return [(call["with"]["input"], call["soc"], call["cann"]) for call in traced["calls"]]

    path = tmp_path / "made.yaml"
    record(1, 2)
    path.write_text(path.read_text().replace("float32[1]", "float32[9]"))
    record(1, 3)
    assert replayed() == [("float32[9]", "ascend950", "9.1.0"), ("float32[3]", "ascend950", "9.1.0")]
    assert replayed("--soc", "ascend910b")[0][1:] == ("ascend910b", "8.5.0")


def test_a_recording_replaces_no_other_file(opgen, tmp_path):
    (tmp_path / "calls.yaml").write_text("calls: []\n")
    done = opgen("record", "--out", "calls.yaml", "--", sys.executable, "-c", "", cwd=tmp_path)
    assert done.returncode == 2 and "left alone" in done.stderr
    assert (tmp_path / "calls.yaml").read_text() == "calls: []\n"


def test_a_result_can_take_the_format_of_an_nz_argument(opgen, cxx, tmp_path):
    # The second is too large to be given values.
    tensors = ["float32[16, 16] nz", "float16[512, 512] nz"]
    calls = json.dumps({"calls": [{"op": "npu_fast_gelu", "with": {"input": tensor}} for tensor in tensors]})
    traced = json.loads(trace_installed(opgen, tmp_path, calls, "--format", "json").stdout)
    formats = [[tensor["format"] for tensor in call["kernels"][-1]["arguments"]] for call in traced["calls"]]
    assert formats == [["FRACTAL_NZ", "FRACTAL_NZ"]] * 2
