"""Judges one call: what the package does, against the oracle and the contract."""

import re
from dataclasses import dataclass, field, replace

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from . import oracle
from .calls import Mode
from .contract import EXCUSES, REFUSALS, Stage
from .facts import Facts
from .running import run

WRONG = {Stage.CALL: "wrong value", Stage.BACKWARD: "wrong gradient", Stage.SECOND: "wrong second derivative"}


@dataclass
class Verdict:
    # Each is a kind and its detail.
    findings: list[tuple[str, str]] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)


class Refused(Exception):
    pass


def judge(call, function, device):
    expected, facts = consult_oracle(call, device)
    refusals = [rule for rule in REFUSALS if rule.applies(facts)]
    # The compiler copies what an op writes, which leaves nothing to refuse. A checkpoint turns off torch's check
    # of what was saved, so that there PyTorch's own ops have wrong gradients too.
    if refusals and not call.mode.is_plain or call.mode.is_checkpointed and facts.saved_was_overwritten:
        return judge(replace(call, mode=Mode.EAGER), function, device)

    verdict = Verdict(counts=[f"calls: {call.mode.value}"])
    if refusals:
        verdict.counts += [f"to be refused: {rule.name}" for rule in refusals]
        verdict.findings += judge_refusal(call, function, device, refusals, facts)
    else:
        assert expected.error is None, f"the oracle fails: {expected.error}\n{call}"
        found = run(call, function, device, call.mode)
        verdict.counts += [f"compared: {stage.value}" for stage in found.tensors]
        verdict.findings += compare(expected, found, facts)
        if found.error and (excuse := excuse_for(found, facts)):
            verdict.counts.append(f"excused: {excuse.name}")
        elif found.error:
            verdict.findings.append(unexpected(found, facts))
        if Stage.CALL in found.tensors and call.mode.is_plain:
            verdict.findings += watch(call, function, device, facts)
    verdict.findings = [(kind, f"{detail}\n{call}") for kind, detail in verdict.findings]
    return verdict


def consult_oracle(call, device):
    facts = None

    def draw_noise(shape):
        # The seed has just been set, so these are the numbers that the op will draw.
        return torch.empty(shape, device=device).uniform_().cpu()

    def function(*args, **kwargs):
        nonlocal facts
        given = oracle.by_slot(call.op, args, kwargs)
        facts = Facts(call, given)
        if any(rule.applies(facts) for rule in REFUSALS):
            raise Refused
        values = oracle.compute(call.op, given, draw_noise)
        facts.note_results(values)
        return oracle.as_returned(call.op, values)

    return run(call, function, "cpu", call.mode if call.mode.is_plain else Mode.EAGER), facts


def is_error_of(rule, error):
    return (
        isinstance(error, RuntimeError) and "INTERNAL ASSERT" not in str(error) and re.search(rule.message, str(error))
    )


def judge_refusal(call, function, device, rules, facts):
    def only_the_op(*args, **kwargs):
        function(*args, **kwargs)
        raise Refused("by nothing")

    error = run(call, only_the_op, device, call.mode).error
    if isinstance(error, Refused):
        yield f"not refused: {rules[0].name}", "the call returns"
    # A call can have several faults, and any of them may be the one that is reported.
    elif not any(is_error_of(rule, error) for rule in rules + [each for each in EXCUSES if each.applies(facts)]):
        yield f"refused for another reason: {rules[0].name}", repr(error)


def excuse_for(found, facts):
    # The compiler traces backward during the call, and torch.func runs it then.
    has_early_backward = facts.call.mode.is_compiled or facts.call.mode is Mode.TRANSFORMED
    for rule in EXCUSES:
        is_in_time = found.failed_stage in rule.stages or has_early_backward and Stage.BACKWARD in rule.stages
        if is_in_time and rule.applies(facts) and is_error_of(rule, found.error):
            return rule
    return None


def unexpected(found, facts):
    text = f"{type(found.error).__name__}: {found.error}"
    gist = re.sub(r"\w*\d[\w.]*", "_", text.splitlines()[0])[:100]
    return f"{found.failed_stage.value} raises: {gist}", text[:1500]


def compare(expected, found, facts):
    """Gives only the first difference, since the later stages follow from it."""
    for stage, tensors in found.tensors.items():
        for name, tensor in tensors.items():
            right = expected.tensors[stage][name]
            tolerance = 1e-3 * max([1.0, *right.abs().flatten().tolist()])
            if tensor.shape != right.shape or not torch.allclose(tensor, right, rtol=0, atol=tolerance):
                first_row = [each.flatten()[:6].double().round(decimals=4).tolist() for each in (tensor, right)]
                return [(WRONG[stage] + circumstance(facts, stage), "{}: {}, and not {}".format(name, *first_row))]
    return []


def circumstance(facts, stage):
    """The likeliest cause of a difference, by which findings are grouped."""
    call = facts.call
    suspects = {
        "a result with no gradient is saved": stage is Stage.SECOND and facts.reads_result_with_no_gradient,
        "an input shares memory with a written one": facts.shares_written_memory,
        "an argument is written and not returned": call.op.unreturned,
        "an argument is returned": call.texts.get("skip") == "True",
        "a random op is recomputed": call.op.is_random and call.mode.is_checkpointed,
        "an optional is absent": any(call.texts[each.slots[0]] == "None" for each in call.op.tensors),
    }
    return next((f", where {name}" for name, holds in suspects.items() if holds), "")


def watch(call, function, device, facts):
    """Runs the op once more, for what values do not show: what it saves, versions, aliases and strides."""
    op, findings = call.op, []

    def watched(*args, **kwargs):
        given, saved = oracle.by_slot(op, args, kwargs), []
        written = {slot for argument in op.written for slot in argument.slots}
        versions = {slot: given[slot]._version for slot in written & set(call.homes) if not given[slot].is_inference()}
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: saved.append(each) or each.detach(), lambda each: each
        ):
            returned = function(*args, **kwargs)
        if len(saved) > facts.saved_count:
            findings.append(("saves what no needed formula reads", f"{len(saved)} tensors, not {facts.saved_count}"))
        for slot in sorted(slot for slot, version in versions.items() if given[slot]._version == version):
            findings.append(("a write leaves the version as it was", slot))
        if op.new_results:
            findings.extend(judge_results(call, function, (args, kwargs), tree_leaves(returned)))
        return returned

    outcome = run(call, watched, device, Mode.EAGER if call.mode is Mode.TWICE else call.mode)
    if Stage.CALL not in outcome.tensors:
        findings.append(unexpected(outcome, facts))
    return findings


def judge_results(call, function, arguments, results):
    taken = {each.untyped_storage().data_ptr() for each in tree_leaves(arguments) if isinstance(each, torch.Tensor)}
    args, kwargs = tree_map_only(
        torch.Tensor, lambda each: torch.empty_strided(each.shape, each.stride(), device="meta"), arguments
    )
    for name, result, meta in zip(call.results, results, tree_leaves(function(*args, **kwargs)), strict=True):
        if name in [argument.name for argument in call.op.written]:
            continue
        if result.stride() != meta.stride():
            yield "strides differ from Meta's", f"{name}: {result.stride()}, and in Meta {meta.stride()}"
        if result.untyped_storage().data_ptr() in taken:
            yield "a result shares memory that its schema does not declare", name
        taken.add(result.untyped_storage().data_ptr())


def judge_tags(op, overload):
    expected = {*op.tags, *["nondeterministic_seeded"] * op.is_random}
    found = {name for name in ("nondeterministic_seeded", "pointwise") if getattr(torch.Tag, name) in overload.tags}
    for name in sorted(expected ^ found):
        yield f"the tag {name} is {'missing' if name in expected else 'not called for'}", f"it has {overload.tags}"
