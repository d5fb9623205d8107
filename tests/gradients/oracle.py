"""An op's arithmetic in plain torch, which autograd differentiates by itself."""

import torch

from .algebra import FUNCTIONS, Kind
from .ops import owner


def by_slot(op, args, kwargs):
    slots = {}
    for argument, value in zip(op.arguments, [*args, *kwargs.values()], strict=True):
        slots |= zip(argument.slots, value if isinstance(value, list) else [value], strict=True)
    return slots


def compute(op, given, draw_noise):
    """Writes the written arguments, and gives the value of each slot of the results.

    Autograd sees only copies, so nothing that it saves can be overwritten, and the gradient is the mathematical one.
    """
    old = dict(given)
    for argument in op.tensors:
        for slot in argument.slots:
            if given[slot] is not None:
                old[slot] = given[slot].clone() if argument.is_differentiable else given[slot].detach().clone()
    shape = given[op.arguments[0].name].shape
    noise = draw_noise(shape) if op.is_random else None
    new = {}
    for slot, terms in op.sums.items():
        new[slot] = torch.zeros(shape)
        for term in terms:
            product = term.coefficient
            for factor in term.factors:
                product = product * (noise if factor.kind is Kind.NOISE else evaluate(factor.kind, old[factor.slot]))
            new[slot] = new[slot] + product
    # A buffer with no history stays outside the graph.
    for slot in (slot for argument in op.untracked for slot in argument.slots if op.has_buffers):
        if given[slot] is not None and not given[slot].requires_grad:
            new[slot] = new[slot].detach()
    for slot in (slot for argument in op.written for slot in argument.slots if given[slot] is not None):
        if given[slot].shape != shape:
            given[slot].resize_(shape)
        # A view whose base has just been given a history passes for a leaf, until it is asked for its own.
        _ = given[slot].grad_fn
        new[slot] = given[slot].copy_(new[slot])
    constants = {result.name for result in op.results if not result.is_differentiable}
    return {slot: value.detach() if owner(slot) in constants else value for slot, value in new.items()}


def as_returned(op, values):
    results = [[values[slot] for slot in each.slots] if each.is_list else values[each.name] for each in op.results]
    return results[0] if len(results) == 1 else tuple(results) or None


def evaluate(kind, value):
    match kind:
        case Kind.TENSOR | Kind.SCALAR:
            return value
        case Kind.SIN | Kind.COS | Kind.EXP:
            return getattr(torch, FUNCTIONS[kind])(value)
        case Kind.REVERSED:
            return 2 * value.detach() - value
        case Kind.OPTIONAL:
            return 1 if value is None else value
        case Kind.LEVEL:
            return 2 if value is None else 3
        case Kind.IF:
            return float(value)
        case Kind.UNLESS:
            return float(not value)
