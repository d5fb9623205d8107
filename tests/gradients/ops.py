"""What a generated op is: its arguments, the arithmetic of what it returns and writes, and how its specs spell that."""

from dataclasses import dataclass, field

from .algebra import Kind, Term

LIST_LENGTH = 2


def slots_of(name, is_list):
    return [f"{name}[{at}]" for at in range(LIST_LENGTH)] if is_list else [name]


def owner(slot):
    """The argument or result that a slot such as `xs[0]` is part of."""
    return slot.partition("[")[0]


@dataclass
class Argument:
    name: str
    type: str = "Tensor"
    is_written: bool = False
    is_differentiable: bool = True

    @property
    def is_tensor(self):
        return self.type.startswith("Tensor")

    @property
    def slots(self):
        return slots_of(self.name, self.type == "Tensor[]")


@dataclass
class Result:
    """It is a written argument, if it has the name of one."""

    name: str
    is_list: bool = False
    is_differentiable: bool = True
    # Whether the formulas `detach()` it, which is right only for a constant.
    is_detached: bool = False
    # The output's `value` key, in which `{}` is the scratch tensor that holds the sum.
    value: str | None = None

    @property
    def slots(self):
        return slots_of(self.name, self.is_list)


@dataclass
class Op:
    name: str
    arguments: list[Argument]
    results: list[Result] = field(default_factory=list)
    # For each slot that is returned or written, its new value in terms of the old values of the arguments.
    sums: dict[str, list[Term]] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    # What an alternative returns for each result when the argument `skip` is set.
    shortcut: str | None = None
    # The out form whose description it shares.
    inherits: str | None = None
    has_entry: bool = True
    # The written arguments that are not returned, and whose gradients the formulas read as `grad_NAME`.
    tracked: list[str] = field(default_factory=list)
    # Whether `output_differentiability` keeps the other such arguments outside the graph.
    has_buffers: bool = False

    # The rest changes how the specs are spelled, and not what the op means.
    names_results: bool = False
    gradient_style: str = "grads[i]"
    has_joint_formula: bool = False
    reads_results: bool = True
    reads_sizes: bool = False
    says_original_self: bool = False
    multiplies_by_op: bool = False

    @property
    def tensors(self):
        return [argument for argument in self.arguments if argument.is_tensor]

    @property
    def written(self):
        return [argument for argument in self.arguments if argument.is_written]

    @property
    def new_results(self):
        written = {argument.name for argument in self.written}
        return [result for result in self.results if result.name not in written]

    @property
    def unreturned(self):
        returned = {result.name for result in self.results}
        return [argument for argument in self.written if argument.name not in returned]

    @property
    def untracked(self):
        return [argument for argument in self.unreturned if argument.name not in self.tracked]

    @property
    def returns_written(self):
        return len(self.new_results) < len(self.results)

    @property
    def is_out_form(self):
        return self.name.endswith(".out")

    @property
    def is_random(self):
        return any(each.kind is Kind.NOISE for terms in self.sums.values() for term in terms for each in term.factors)

    @property
    def schema(self):
        marks = {argument.name: f"Tensor({mark}!)" for argument, mark in zip(self.written, "abc", strict=False)}
        arguments = [
            f"{each.type.replace('Tensor', marks.get(each.name, 'Tensor'))} {each.name}" for each in self.arguments
        ]
        if self.is_out_form:
            arguments.insert(-1, "*")
        results = [
            marks.get(each.name) or "Tensor" + "[]" * each.is_list + f" {each.name}" * self.names_results
            for each in self.results
        ]
        returns = results[0] if len(results) == 1 and not self.names_results else f"({', '.join(results)})"
        return f"{self.name}({', '.join(arguments)}) -> {returns}"
