"""A small batch of the judge in tests/gradients, in one package with some ops that are wrong on purpose."""

from dataclasses import replace

import pytest
from conftest import package_folder
from gradients.algebra import Factor, Kind, Term
from gradients.batch import Batch
from gradients.calls import Mode, draw_calls
from gradients.contract import EXCUSES, REFUSALS
from gradients.families import draw_ops
from gradients.ops import Argument, Op, Result
from gradients.report import Report

SEED = 1
X, STATE = Factor(Kind.TENSOR, "x"), Factor(Kind.TENSOR, "state")


def product(*factors):
    return [Term(1.0, factors)]


SAME = Op("same", [Argument("x")], [Result("r0")], {"r0": product(X)})
KEPT = Result("kept", is_differentiable=False)
WAVE = replace(
    SAME,
    results=[Result("r0"), KEPT],
    sums={"r0": product(Factor(Kind.SIN, "x")), "kept": product(Factor(Kind.COS, "x"))},
)
STEP = replace(
    SAME,
    arguments=[Argument("x"), Argument("state", is_written=True)],
    sums={"r0": product(X), "state": product(X, STATE)},
    tracked=["state"],
)

# What each op means, how its specs depart from that, and what the judge has to say.
PLANTED = {
    "squared": (SAME, {"sums": {"r0": product(X, X)}}, "wrong value"),
    "wrong_sign": (SAME, {"sums": {"r0": product(Factor(Kind.REVERSED, "x"))}}, "wrong gradient"),
    "detached": (WAVE, {"results": [Result("r0"), replace(KEPT, is_detached=True)]}, "wrong second derivative"),
    "no_history": (STEP, {"tracked": [], "has_buffers": True}, "wrong gradient"),
    "no_entry": (SAME, {"has_entry": False}, "backward raises"),
}


@pytest.fixture(scope="module")
def report(opgen, tmp_path_factory):
    package_folder("torch_npu")
    ops = draw_ops(SEED, 24)
    meant = [replace(op, name=name) for name, (op, _, _) in PLANTED.items()]
    written = [replace(op, **PLANTED[op.name][1]) for op in meant]
    calls = draw_calls(SEED, ops, 720) + draw_calls(SEED, meant, 12 * len(meant))
    return Batch(opgen.path, tmp_path_factory.mktemp("gradients")).run(ops + written, calls)


def test_drawn_ops_agree_with_plain_torch(report):
    findings = [finding for finding in report.findings if not (finding.op and finding.op.name in PLANTED)]
    assert not findings, str(Report(findings))


def test_the_batch_reaches_every_mode_and_refusal(report):
    assert all(report.counts[f"calls: {mode.value}"] for mode in Mode)
    assert all(report.counts[f"to be refused: {rule.name}"] for rule in REFUSALS)
    assert report.counts["compared: backward"] > 350 and report.counts["compared: the second derivative"] > 80


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_found(report, name):
    kinds = {finding.kind for finding in report.findings if finding.op and finding.op.name == name}
    assert any(kind.startswith(PLANTED[name][2]) for kind in kinds), kinds


def test_the_judge_allows_only_errors_that_the_manual_lists(repo):
    manual = " ".join((repo / "docs/extension.md").read_text(encoding="utf-8").split())
    assert [rule.quote for rule in REFUSALS + EXCUSES if rule.quote not in manual] == []
