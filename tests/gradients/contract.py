"""Every error that a package may raise where the oracle has an answer. Any other error is a finding.

Each rule quotes the words of docs/extension.md that allow it. No rule excuses a wrong value: what a call gave before it
raised is compared all the same, and so is the answer of a call that was free to raise and did not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from .calls import Mode, Origin


class Stage(Enum):
    CALL = "the call"
    BACKWARD = "backward"
    SECOND = "the second derivative"


@dataclass(frozen=True)
class Rule:
    name: str
    quote: str
    # A pattern that the error has to match.
    message: str
    # Of a call's `Facts`.
    applies: Callable
    stages: tuple[Stage, ...] = (Stage.CALL,)


ANY_BACKWARD = (Stage.BACKWARD, Stage.SECOND)

# The call has to raise.
REFUSALS = [
    Rule(
        "a written tensor overlaps itself",
        "refuses to write a tensor that partly overlaps another argument or itself",
        "single memory location",
        lambda facts: facts.writes_expanded,
    ),
    Rule(
        "a written tensor partly overlaps another argument",
        "refuses to write a tensor that partly overlaps another argument",
        "single memory location",
        lambda facts: facts.overlaps_partly,
    ),
    Rule(
        "an inference tensor is written outside inference mode",
        "or an inference tensor outside inference mode",
        "inference tensor",
        lambda facts: facts.writes_inference_tensor and facts.call.mode is not Mode.INFERENCE,
    ),
    Rule(
        "a leaf that requires grad is written",
        "refuses to write a leaf",
        "leaf",
        lambda facts: facts.writes_leaf,
    ),
    Rule(
        "one tensor is written under two names",
        "or one tensor under two names",
        "twice",
        lambda facts: facts.writes_argument_twice and facts.is_recorded,
    ),
]

# The call may raise, or give the right answer.
EXCUSES = [
    Rule(
        "a needed formula reads an inference tensor",
        "or to save an inference tensor",
        "Inference tensors cannot be saved",
        lambda facts: facts.saves_inference_tensor,
    ),
    Rule(
        "an op that returns its written argument is compiled",
        "cannot functionalize a custom op that returns an argument that it writes",
        # With some out tensors, Dynamo gives up a step earlier.
        "(?i)functionaliz|out=",
        lambda facts: facts.op.returns_written and facts.call.mode.is_compiled,
    ),
    Rule(
        "a saved tensor was overwritten",
        "if a saved tensor was overwritten after the call",
        "modified by an inplace operation",
        lambda facts: facts.saved_was_overwritten,
        ANY_BACKWARD,
    ),
    Rule(
        "the op has no entry",
        "through an op with no entry",
        "not implemented",
        lambda facts: facts.is_recorded and not facts.op.has_entry,
        ANY_BACKWARD,
    ),
    Rule(
        "a needed formula calls an op with no entry",
        "through an op with no entry",
        "times is not implemented",
        lambda facts: any(formula.calls_op_with_no_derivative for formula in facts.needed),
        (Stage.SECOND,),
    ),
    Rule(
        "the loss reads a new value that no formula covers",
        "through the new value of a written argument whose gradient no formula reads, or of a buffer that came with a",
        "not implemented for the new value",
        lambda facts: facts.loss_reads_uncovered,
        ANY_BACKWARD,
    ),
    Rule(
        "an input of a compiled function gets a new value that no formula covers",
        "traces that gradient even if nothing asks for it",
        "not implemented for the new value",
        lambda facts: facts.call.mode.is_compiled and any(each.origin is Origin.LEAF for each in facts.uncovered),
    ),
    Rule(
        "a needed formula reads a result that is not differentiable",
        "for a second derivative through a result that a formula reads, and that is not differentiable",
        "second derivative",
        lambda facts: facts.reads_result_with_no_gradient,
        (Stage.SECOND,),
    ),
]
