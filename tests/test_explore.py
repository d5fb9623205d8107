"""`opgen trace --explore`, on ops with planted faults and on some of the installed torch_npu."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "explore"
PLANS = runpy.run_path(FOLDER / "plans.py")["plans"]()
PYTHON = ["--python", sys.executable]


def op_with(trigger, fault):
    return next(plan.name for plan in PLANS if (plan.trigger, plan.fault) == (trigger, fault))


@pytest.fixture(scope="module")
def trace(opgen, cxx):
    def run(*flags, status, module="planted"):
        done = opgen("trace", "--import", module, "--namespace", module, *PYTHON, *flags, cwd=FOLDER, timeout=900)
        assert done.returncode == status, done.stderr[-6000:]
        return json.loads(done.stdout) if "--format" in flags else done.stderr

    return run


@pytest.fixture(scope="module")
def explored(trace):
    return trace("--explore", "--format", "json", status=1)


def test_the_likely_findings_are_the_planted_faults(explored):
    likely = [(found["op"], found["kind"]) for found in explored["findings"] if found["likely"]]
    assert sorted(likely) == sorted((plan.name, plan.fault) for plan in PLANS if plan.fault)
    assert explored["coverage"] == {"ops": len(PLANS), "ran": len(PLANS), "compared": len(PLANS) - 1}


def test_a_difference_on_an_illegal_call_is_doubtful_and_comes_last(explored):
    doubtful = {found["op"] for found in explored["findings"] if not found["likely"] and found["kind"] == "size"}
    assert doubtful >= {plan.name for plan in PLANS if not plan.fault}
    ranks = [(not found["likely"], found["kind"] == "strides") for found in explored["findings"]]
    assert ranks == sorted(ranks)


def test_a_finding_has_a_neighbour_that_differs_in_one_thing(explored):
    found = next(found for found in explored["findings"] if found["op"] == op_with("flag", "size") and found["likely"])
    assert found["with"] == {**found["neighbour"], "keep": True}


def test_each_finding_replays_as_it_stands(trace, explored, tmp_path):
    calls = [{"op": found["op"], "with": found["with"]} for found in explored["findings"]]
    (tmp_path / "calls.yaml").write_text(json.dumps({"calls": calls}))
    replayed = trace("--calls", tmp_path / "calls.yaml", "--format", "json", status=1)
    assert {call["verdict"] for call in replayed["calls"]} == {"failed"}
    assert all(found["likely"] for found in replayed["findings"])

    def topics(report):
        return {(found["op"], found["kind"], found["result"]) for found in report["findings"]}

    assert topics(replayed) == topics(explored)


def test_a_seed_gives_the_same_calls_whichever_ops_are_chosen(trace, explored):
    def calls(report):
        return [call["with"] for call in report["calls"] if call["op"] == op_with(None, None)]

    assert calls(trace("--ops", op_with(None, None), "--format", "json", status=0)) == calls(explored)
    assert calls(trace("--ops", op_with(None, None), "--seed", 1, "--format", "json", status=0)) != calls(explored)


def test_mistakes_that_people_make(trace):
    report = trace("--explore", "--format", "json", status=1, module="usual")
    assert {(found["op"], found["kind"]) for found in report["findings"] if found["likely"]} == {
        ("ignores_dtype", "dtype"),
        ("needs_optional", "meta-raises"),
        ("returns_one", "meta-raises"),
        ("reads_values", "meta-raises"),
        ("on_cpu", "dtype"),
        ("ignores_mode", "size"),
        ("splits_otherwise", "presence"),
        ("does_not_resize", "size"),
    }
    doubtful = {found["op"] for found in report["findings"] if not found["likely"]}
    assert doubtful >= {"ignores_weight", "rounds_down", "repeats_first", "promotes_nothing", "right_for_matrices"}
    assert {call["reason"] for call in report["calls"] if call["op"] == "has_no_fake"} == {"the op has no Meta"}
    [shared] = [found["message"] for found in report["diagnostics"] if found["code"] == "shared-memory"]
    assert shared == "a result of `returns_input` has the memory of `x` from its adapter, and not from its Meta"
    lines = (FOLDER / "usual.py").read_text().splitlines()
    first = next(found for found in report["diagnostics"] if found["op"] == "ignores_dtype")
    assert lines[first["line"] - 1].strip() == "lambda x, dtype=None: new(x, x.shape),"


def test_a_baseline_hides_only_what_it_recorded(trace, tmp_path):
    baseline = tmp_path / "known.txt"
    old, new = op_with("flag", "size"), op_with("none", "dtype")
    said = trace("--ops", f"{old},{new}", "--baseline", baseline, "--write-baseline", status=0)
    assert "2 ops chosen, 2 run, 2 compared. 0 likely findings" in said
    line = f"{new} meta-differs: the dtype of result 1"
    assert f"{line}\n" in baseline.read_text()

    baseline.write_text(baseline.read_text().replace(line, f"{line}, doubtful"))
    sarif = trace("--ops", f"{old},{new}", "--baseline", baseline, "--format", "sarif", status=1)
    [result] = sarif["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("meta-differs", "error") and new in result["message"]["text"]
    place = result["locations"][0]["physicalLocation"]
    assert (
        (FOLDER / "planted.py").read_text().splitlines()[place["region"]["startLine"] - 1].startswith("    def meta(")
    )


def test_a_baseline_replaces_no_other_file(opgen, tmp_path):
    (tmp_path / "notes.txt").write_text("mine\n")
    done = opgen("trace", "--installed", "--explore", "--baseline", tmp_path / "notes.txt", "--write-baseline")
    assert done.returncode == 1 and "lacks the header" in done.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine\n"
    header = "# Known findings, which opgen leaves out. `opgen trace --write-baseline` rewrites this file."
    (tmp_path / "known.txt").write_text(f"{header}\nf meta-differs: the size of result 0  # a comment\n")
    done = opgen("trace", "--installed", "--explore", "--baseline", tmp_path / "known.txt", "--write-baseline")
    assert done.returncode == 1 and "known.txt:2 is not a warning" in done.stderr


def test_real_ops(opgen, cxx, repo):
    wrong = {
        ("_npu_dtype_cast", "strides"),
        ("npu_cross_entropy_loss", "size"),
        ("npu_fusion_attention_grad_v3", "presence"),
        ("npu_geglu_grad", "meta-raises"),
        ("npu_indexing", "crash"),
        ("npu_transpose", "strides"),
    }
    # The Metas of these differ from their adapters only on illegal calls.
    right = ["npu_fusion_attention", "npu_moe_update_expert"]
    ops = ",".join([*(op for op, _ in wrong), *right])
    done = opgen("trace", "--installed", "--ops", ops, *PYTHON, "--format", "json")
    report = json.loads(done.stdout)
    findings = report["findings"]
    assert wrong <= {(found["op"], found["kind"]) for found in findings if found["likely"]}
    assert {(found["op"], found["likely"]) for found in findings if found["op"] in right} == {
        (op, False) for op in right
    }

    shown = re.search(r"```console\n.*?\n(.*?)```", (repo / "docs/explore.md").read_text("utf-8"), re.S)[1]
    first = next(found for found in report["diagnostics"] if found["op"] == "npu_cross_entropy_loss")
    line = Path(first["file"]).read_text("utf-8").splitlines()[first["line"] - 1]
    said = f"error[{first['code']}]: {first['message']}\n{line}\n{first['help']}\n"
    assert [excerpt for excerpt in shown.split("  ...\n") if excerpt not in said] == []
