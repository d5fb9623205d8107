"""`opgen trace --official` on the installed torch_npu. `test_checkout.py` has the case of a checkout's own files."""

import json
import sys

import pytest

FAULTS = {
    ("gelu.out", "size"): "an empty `out` is not resized",
    ("exp", "dtype"): "32-bit integers are not promoted",
    ("__rshift__.Tensor", "size"): "`self` is not broadcast",
    ("__rshift__.Tensor", "dtype"): "mixed dtypes are not promoted",
    ("native_layer_norm", "size"): "the statistics of an empty input lose dimensions",
}
RIGHT = ["add.Tensor", "add.out", "add_.Tensor", "index.Tensor", "threshold_backward"]
SIZED_BY_DATA = ["nonzero", "masked_select.out", "_unique", "where"]
ACCEPTED = "max_pool2d_with_indices"
DOUBTFUL = ("expm1", "dtype")


@pytest.fixture(scope="module")
def trace(opgen):
    return lambda *flags: opgen("trace", "--installed", "--python", sys.executable, *flags, timeout=900)


@pytest.fixture(scope="module")
def traced(trace):
    ops = [*(op for op, _ in [*FAULTS, DOUBTFUL]), *RIGHT, *SIZED_BY_DATA, ACCEPTED]
    done = trace("--official", "--ops", ",".join(ops), "--format", "json")
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)


def calls_of(traced, op):
    return [call for call in traced["calls"] if call["op"] == op]


def test_only_true_faults_are_likely(traced):
    found = {(finding["op"], finding["kind"]): finding["likely"] for finding in traced["findings"]}
    # These are other overloads of the names that were chosen.
    found = {key: likely for key, likely in found.items() if not key[0].startswith(f"{ACCEPTED}.")}
    assert found == {**dict.fromkeys(FAULTS, True), DOUBTFUL: False}
    assert {diagnostic["code"] for diagnostic in traced["diagnostics"]} == {"cpu-differs"}


@pytest.mark.parametrize("op", [*RIGHT, *SIZED_BY_DATA, ACCEPTED])
def test_an_op_with_no_finding_was_compared(traced, op):
    assert {call["verdict"] for call in calls_of(traced, op)} == {"passed"}


def test_only_a_size_that_depends_on_data_is_left_open(traced):
    def is_open(call):
        return None in call["meta"][0]["size"]

    assert all(any(map(is_open, calls_of(traced, op))) for op in SIZED_BY_DATA)
    assert all("bool" in call["with"]["indices"] for call in calls_of(traced, "index.Tensor") if is_open(call))
    assert not any(map(is_open, calls_of(traced, "add.Tensor")))


def test_operands_are_mixed_broadcast_and_empty(traced):
    operands = [(call["with"]["self"], call["with"]["other"]) for call in calls_of(traced, "add.Tensor")]
    assert any(first.startswith("int32") and second == "2.5" for first, second in operands)
    assert any(first.startswith("float16") and second.startswith("float32") for first, second in operands)
    assert any(second.endswith("on cpu") for _, second in operands)
    assert any("[0" in first for first, _ in operands)


def test_findings_replay_as_they_stand(trace, traced, tmp_path):
    calls = [{"op": finding["op"], "with": finding["with"]} for finding in traced["findings"]]
    calls += [
        {"op": "add.Tensor", "with": {"self": "int32[3]", "other": 2.5}},
        {"op": "aten::mm", "with": {"self": "float32[2, 3]", "mat2": "float32[2, 3]"}},
        {"op": ACCEPTED, "with": {"self": "float32[1, 2, 4, 4]", "kernel_size": [2, 2]}},
    ]
    (tmp_path / "calls.yaml").write_text(json.dumps({"calls": calls}))
    done = trace("--calls", tmp_path / "calls.yaml")
    assert done.returncode == 1
    assert f"2 passed, {len(traced['findings'])} failed, 1 not checked" in done.stderr, done.stderr
    assert all(f"DIFFERS: {finding['message']}" in done.stdout for finding in traced["findings"])
    assert "result 0  float32[3]  CPU: float32[3]" in done.stdout
    assert "not checked: `mm`: the CPU refused the call" in done.stderr
    assert f"accepted: `{ACCEPTED}`: the NPU's indices are a mask" in done.stderr


def test_specs_that_are_in_no_checkout_are_refused(opgen, repo):
    done = opgen("trace", repo / "tests/trace", "--official", "--python", sys.executable)
    assert done.returncode == 2 and "--installed needs no specs" in done.stderr
