"""Writes an op's derivative formulas, and notes which tensors each of them reads."""

from dataclasses import dataclass, field

from .algebra import FUNCTIONS, Kind, derivative
from .ops import owner


@dataclass
class Formula:
    # The arguments whose gradients it gives.
    names: list[str]
    text: str = ""
    arguments_read: set[str] = field(default_factory=set)
    results_read: set[str] = field(default_factory=set)
    reads_result_with_no_gradient: bool = False
    calls_op_with_no_derivative: bool = False


def derivative_entry(op):
    if not op.has_entry:
        return None
    entry = {"name": op.schema, "version": "all_version"}
    flags = [result.is_differentiable for result in op.results]
    # Formulas that read only `grad` say by themselves that only the first result is differentiable.
    is_implied = list(incoming(op).values()) == ["grad"] and flags[:1] == [True]
    if op.has_buffers:
        entry["output_differentiability"] = flags + [each.name in op.tracked for each in op.unreturned]
    elif not all(flags) and not is_implied:
        entry["output_differentiability"] = flags
    entry |= {", ".join(formula.names): formula.text for formula in formulas(op)}
    return entry | {each.name: "non_differentiable" for each in op.tensors if not each.is_differentiable}


def formulas(op):
    wanted = [each for each in op.tensors if each.is_differentiable and op.has_entry]
    joint = [each for each in wanted if each.type != "Tensor[]"]
    groups = [[each] for each in wanted]
    if op.has_joint_formula and len(joint) > 1:
        groups = [joint, *([each] for each in wanted if each not in joint)]
    return [Writer(op, group).formula for group in groups]


def incoming(op):
    """How the formulas spell the gradient of each slot that has one."""
    results = [slot for result in op.results if result.is_differentiable for slot in result.slots]
    tracked = [slot for each in op.unreturned if each.name in op.tracked for slot in each.slots]
    # In an op that returns nothing, `grad` and `grads` are the gradients of what it writes.
    numbered = results if op.results or op.untracked else tracked
    spelled = {slot: f"grad_{slot}" for slot in results + tracked}
    for at, slot in enumerate(numbered):
        if op.gradient_style == "grad" and numbered == [owner(slot)]:
            spelled[slot] = "grad"
        elif op.gradient_style != "grad_NAME" or slot in results and not op.names_results:
            spelled[slot] = f"grads[{at}]"
    return spelled


class Writer:
    def __init__(self, op, group):
        self.op = op
        self.incoming = incoming(op)
        self.formula = Formula([argument.name for argument in group])
        texts = [self.of_argument(argument) for argument in group]
        masked = ", ".join(f"grad_input_mask[{at}] ? {text} : at::Tensor()" for at, text in enumerate(texts))
        self.formula.text = f"std::make_tuple({masked})" if texts[1:] else texts[0]

    def of_argument(self, argument):
        texts = ", ".join(self.of_slot(slot) for slot in argument.slots)
        return f"std::vector<at::Tensor>{{{texts}}}" if argument.type == "Tensor[]" else texts

    def of_slot(self, slot):
        products = [
            self.product(gradient, term)
            for output, gradient in self.incoming.items()
            for term in derivative(self.op.sums[output], slot)
        ]
        text = " + ".join(products) or f"at::zeros_like({next(iter(self.incoming.values()))})"
        return f"({text}).reshape_symint({self.op.arguments[0].name}.sym_sizes())" if self.op.reads_sizes else text

    def product(self, gradient, term):
        text, term = self.with_result(gradient, term)
        for factor in term.factors:
            kind, slot = factor.kind, factor.slot
            if kind is Kind.SCALAR:
                text = f"{text} * {slot}"
            elif kind in (Kind.IF, Kind.UNLESS):
                text = f"{text} * ({'!' * (kind is Kind.UNLESS)}{slot} ? 1.0 : 0.0)"
            elif kind is Kind.LEVEL:
                text = f"level({text}, {self.read(slot)})"
            elif kind is Kind.OPTIONAL:
                text = f"{text} * ({self.read(slot)}.defined() ? {slot} : at::ones_like({gradient}))"
            elif kind in FUNCTIONS:
                text = f"{text} * {self.read(slot)}.{FUNCTIONS[kind]}()"
            elif self.op.multiplies_by_op:
                self.formula.calls_op_with_no_derivative = True
                text = f"times({text}, {self.read(slot)})"
            else:
                text = f"{text} * {self.read(slot)}"
        return text if term.coefficient == 1 else f"{text} * {term.coefficient}"

    def with_result(self, text, term):
        """Multiplies by a result that is part of the term, if there is one, and gives what is left of the term."""
        op = self.op
        # Results with no gradient come first, since only such a result can stand for random numbers.
        for at, result in sorted(enumerate(op.results), key=lambda pair: pair[1].is_differentiable):
            terms = op.sums.get(result.name, [])
            if op.reads_results and len(terms) == 1 and (rest := term.over(terms[0])):
                self.formula.results_read.add(result.name)
                self.formula.reads_result_with_no_gradient |= not (result.is_differentiable or result.is_detached)
                name = result.name if op.names_results else f"result{at}" if op.results[1:] else "result"
                return f"{text} * {name}{'.detach()' * result.is_detached}", rest
        return text, term

    def read(self, slot):
        self.formula.arguments_read.add(owner(slot))
        is_original = slot == "self" and self.op.says_original_self and self.op.arguments[0].is_written
        return "original_self" if is_original else slot
