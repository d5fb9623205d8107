"""Draws ops. The families take turns, so that a small batch has one of each of the first."""

import itertools
import random
from dataclasses import replace

from .algebra import FUNCTIONS, Factor, Kind, Term, derivative
from .ops import Argument, Op, Result

X = Factor(Kind.TENSOR, "x")
NOISE = Factor(Kind.NOISE)

# Formulas call these two, so every package has them.
HELPERS = [
    Op(
        "level",
        [Argument("x"), Argument("w", "Tensor?", is_differentiable=False)],
        [Result("r0")],
        {"r0": [Term(1.0, (X, Factor(Kind.LEVEL, "w")))]},
    ),
    Op(
        "times",
        [Argument("x"), Argument("y")],
        [Result("r0")],
        {"r0": [Term(1.0, (X, Factor(Kind.TENSOR, "y")))]},
        has_entry=False,
    ),
]


def draw_term(rng, op, lead):
    """A product of a function of the slot `lead`, and of up to two factors more."""
    pool = [
        (argument, slot) for argument in op.arguments for slot in argument.slots if slot not in ("out", "generator")
    ]
    chosen = [pair for pair in pool if pair[1] == lead] + rng.sample(pool, min(len(pool), rng.choice([0, 1, 1, 1, 2])))
    factors = []
    for argument, slot in chosen:
        if argument.type == "Tensor?":
            factors += [Factor(Kind.OPTIONAL, slot), Factor(Kind.LEVEL, slot)][: rng.choice([1, 2, 2])]
        elif argument.is_tensor:
            factors.append(Factor(rng.choice([Kind.TENSOR] * 5 + list(FUNCTIONS)), slot))
        else:
            factors.append(Factor(Kind.SCALAR, slot))
    return Term(rng.choice([1.0, 1.0, -1.0, 0.5, 2.0]), tuple(factors))


def draw_op(rng, name, arguments, results):
    """Adds further arguments to those given, and arithmetic in which every tensor takes part."""
    extras = [
        (0.75, Argument("y", is_differentiable=rng.random() < 0.9)),
        (0.25, Argument("w", "Tensor?")),
        (0.12, Argument("xs", "Tensor[]")),
        (0.25, Argument("alpha", "Scalar")),
    ]
    given = {argument.name for argument in arguments}
    arguments = arguments + [each for share, each in extras if rng.random() < share and each.name not in given]
    op = Op(
        name,
        sorted(arguments, key=lambda argument: argument.name == "out"),
        results,
        tags=["pointwise"] * (rng.random() < 0.2),
        gradient_style=rng.choice(["grad", "grads[i]", "grad_NAME"]),
        has_joint_formula=rng.random() < 0.15,
        reads_results=rng.random() < 0.7,
        reads_sizes=rng.random() < 0.15,
        says_original_self=rng.random() < 0.5,
        multiplies_by_op=rng.random() < 0.1,
    )
    op.names_results = bool(results) and not op.returns_written and rng.random() < 0.5
    inputs = [slot for argument in op.tensors for slot in argument.slots if slot != "out"]
    for slot in (slot for each in op.new_results + op.written for slot in each.slots):
        lead = slot if slot in inputs and rng.random() < 0.8 else inputs[0]
        op.sums[slot] = [draw_term(rng, op, lead)]
    for slot in inputs:
        if not any(derivative(terms, slot) for terms in op.sums.values()):
            rng.choice(list(op.sums.values())).append(draw_term(rng, op, slot))
    return op


def new_results(count):
    return [Result(f"r{at}") for at in range(count)]


def add_kept_result(rng, op, term, is_detached=False):
    """Returns the term too, with no gradient. The formulas then read it in place of its factors."""
    op.results.insert(rng.randint(0, len(op.results)), Result("kept", is_differentiable=False, is_detached=is_detached))
    op.sums["kept"] = [term]
    op.reads_results = True


def optional(rng, name):
    op = draw_op(rng, name, [Argument("x"), Argument("w", "Tensor?")], new_results(1))
    op.sums["r0"].append(Term(1.0, (X, Factor(Kind.LEVEL, "w"))))
    return [op]


def several(rng, name):
    op = draw_op(rng, name, [Argument("x"), Argument("y")], new_results(rng.choice([2, 2, 3])))
    op.results[0].value = rng.choice([None, "{}.view(x.sizes())", "{}.t().contiguous().t()", "{}.to(x.scalar_type())"])
    op.sums["r1"] = [Term(1.0, (Factor(Kind.EXP, "x"), Factor(Kind.TENSOR, "y")))]
    if len(op.results) == 3:
        op.results[2].value = rng.choice(["x.clone()", "x.contiguous()", "x.to(x.scalar_type())"])
        op.sums["r2"] = [Term(1.0, (X,))]
    return [op]


def slope(rng, name):
    op = draw_op(rng, name, [Argument("x")], new_results(1))
    op.sums["r0"].append(Term(1.0, (Factor(Kind.SIN, "x"),)))
    add_kept_result(rng, op, Term(1.0, (Factor(Kind.COS, "x"),)))
    return [op]


def lists(rng, name):
    results = rng.choice([new_results(1), [Result("rs", is_list=True)]])
    return [draw_op(rng, name, [Argument("x"), Argument("xs", "Tensor[]")], results)]


def shortcut(rng, name, returned="x"):
    op = draw_op(rng, name, [Argument("x")], new_results(rng.choice([1, 1, 2])))
    op.arguments.append(Argument("skip", "bool"))
    op.shortcut = returned
    taken = Term(1.0, (Factor(Kind.REVERSED, "x"), Factor(Kind.IF, "skip")))
    for slot, terms in op.sums.items():
        op.sums[slot] = [taken, *(term.times(Factor(Kind.UNLESS, "skip")) for term in terms)]
    return [op]


def copied(rng, name):
    return shortcut(rng, name, rng.choice(["x.clone()", "x.clone()", "x.contiguous()", "x.view(x.sizes())"]))


def noisy(rng, name):
    generator = [Argument("generator", "Generator?")] * (rng.random() < 0.3)
    op = draw_op(rng, name, [Argument("x"), *generator], new_results(1))
    if rng.random() < 0.5:
        op.sums["r0"].append(Term(1.0, (NOISE,)))
    else:
        op.sums["r0"].append(Term(1.0, (X, NOISE)))
        add_kept_result(rng, op, Term(1.0, (NOISE,)), is_detached=rng.random() < 0.5)
    return [op]


def tagged(rng, name):
    (op,) = noisy(rng, name)
    op.tags = ["nondeterministic_seeded", "pointwise"]
    return [op]


def inplace(rng, name):
    op = draw_op(rng, f"{name}_", [Argument("self", is_written=True), Argument("y")], [Result("self")])
    op.sums["self"][0] = Term(1.0, (Factor(rng.choice([Kind.TENSOR, Kind.EXP]), "self"), Factor(Kind.TENSOR, "y")))
    return [op]


def beside(rng, name):
    """An op that returns a new tensor beside the one that it writes."""
    return [
        draw_op(rng, f"{name}_", [Argument("self", is_written=True), Argument("y")], [Result("self"), Result("r1")])
    ]


def out(rng, name):
    written = Argument("out", is_written=True, is_differentiable=rng.random() < 0.5)
    op = draw_op(rng, f"{name}.out", [Argument("x"), written], [Result("out")])
    return [op if rng.random() < 0.5 else without_entry(op)]


def without_entry(op):
    return replace(op, has_entry=False, arguments=[replace(each, is_differentiable=True) for each in op.arguments])


def forms(rng, name):
    """The three forms of one op, which share a description. The in-place one may lack a derivative."""
    shared = draw_op(rng, f"{name}.out", [Argument("self"), Argument("out", is_written=True)], [Result("out")])
    inputs, terms = shared.arguments[:-1], shared.sums["out"]
    heir = replace(shared, inherits=shared.name)
    functional = replace(heir, name=name, arguments=inputs, results=new_results(1), sums={"r0": terms})
    arguments = [Argument("self", is_written=True), *inputs[1:]]
    in_place = replace(heir, name=f"{name}_", arguments=arguments, results=[Result("self")], sums={"self": terms})
    return [without_entry(shared), functional, in_place if rng.random() < 0.5 else without_entry(in_place)]


def stateful(rng, name, types, result_count, tracked_count):
    """An op that writes arguments which it does not return."""
    states = [Argument(f"state{at}", type, is_written=True) for at, type in enumerate(types)]
    op = draw_op(rng, name, [Argument("x"), *states], new_results(result_count))
    op.tracked = [state.name for state in states[:tracked_count]]
    return [op if result_count or tracked_count else without_entry(op)]


def untracked(rng, name):
    return stateful(rng, name, ["Tensor"], 1, 0)


def tracked(rng, name):
    return stateful(rng, name, [rng.choice(["Tensor", "Tensor", "Tensor[]"])], rng.choice([1, 1, 2]), 1)


def buffered(rng, name):
    types = rng.choice([["Tensor"], ["Tensor?"], ["Tensor", "Tensor"], ["Tensor", "Tensor[]"]])
    (op,) = stateful(rng, name, types, 1, len(types) - 1)
    return [replace(op, has_buffers=True)]


def void(rng, name):
    return stateful(rng, name, [rng.choice(["Tensor", "Tensor[]"])], 0, 0)


def void_tracked(rng, name):
    types = rng.choice([["Tensor"], ["Tensor[]"], ["Tensor", "Tensor"]])
    return stateful(rng, name, types, 0, len(types))


def mixed(rng, name):
    types = ["Tensor", rng.choice(["Tensor", "Tensor?", "Tensor[]"])]
    return stateful(rng, name, types, rng.choice([0, 1]), rng.choice([0, 1]))


def plain(rng, name):
    return [draw_op(rng, name, [Argument("x"), Argument("y")], new_results(1))]


FAMILIES = [
    *(optional, several, slope, lists, shortcut, copied, noisy, inplace, out, untracked, tracked, void, void_tracked),
    *(buffered, tagged, forms, beside, mixed, plain, inplace, tracked),
]


def draw_ops(seed, count):
    """A larger count gives the same ops first."""
    ops = list(HELPERS)
    for at, family in enumerate(itertools.cycle(FAMILIES)):
        if len(ops) >= count:
            return ops[:count]
        ops += family(random.Random(f"{seed} {at}"), f"{family.__name__}{at}")
