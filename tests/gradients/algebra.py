"""Sums of products: arithmetic that is simple to launch, to differentiate and to do in plain torch."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    TENSOR = auto()
    SIN = auto()
    COS = auto()
    EXP = auto()
    REVERSED = auto()  # The tensor itself, with a gradient of the opposite sign.
    OPTIONAL = auto()  # The tensor, or 1 if it is absent.
    LEVEL = auto()  # 3 if the tensor is present, and 2 if it is absent.
    SCALAR = auto()
    IF = auto()  # 1 if the flag is set, and otherwise 0.
    UNLESS = auto()
    NOISE = auto()  # Uniform random numbers, drawn once in each call.


FUNCTIONS = {Kind.SIN: "sin", Kind.COS: "cos", Kind.EXP: "exp"}

# A factor's derivative is a sign times another factor of the same tensor, if any. The other kinds are constants.
DERIVATIVES = {
    Kind.TENSOR: (1, None),
    Kind.OPTIONAL: (1, None),
    Kind.REVERSED: (-1, None),
    Kind.SIN: (1, Kind.COS),
    Kind.COS: (-1, Kind.SIN),
    Kind.EXP: (1, Kind.EXP),
}


@dataclass(frozen=True)
class Factor:
    kind: Kind
    # An argument, or an item of one such as `xs[0]`.
    slot: str = ""


@dataclass(frozen=True)
class Term:
    coefficient: float
    factors: tuple[Factor, ...]

    def times(self, factor):
        return Term(self.coefficient, (*self.factors, factor))

    def over(self, divisor):
        """The quotient, or None unless all of the divisor's factors are here."""
        rest = list(self.factors)
        for factor in divisor.factors:
            if factor not in rest:
                return None
            rest.remove(factor)
        return Term(self.coefficient / divisor.coefficient, tuple(rest))


def derivative(terms, slot):
    found = []
    for term in terms:
        for at, factor in enumerate(term.factors):
            if factor.slot == slot and factor.kind in DERIVATIVES:
                sign, kind = DERIVATIVES[factor.kind]
                inner = (Factor(kind, slot),) if kind else ()
                found.append(Term(sign * term.coefficient, term.factors[:at] + inner + term.factors[at + 1 :]))
    return found
