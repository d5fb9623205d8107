"""Calls of one overload, from the samples of all of its family: its own, and its plain, out and in-place forms."""

from __future__ import annotations

import re
from typing import Any

import torch
from opgen_samples import Random
from opgen_variations import Sample
from torch.utils._pytree import tree_map_only


def outs(op: Any) -> list[Any]:
    return [formal for formal in op._schema.arguments if formal.kwarg_only and formal.alias_info]


def inputs(op: Any) -> dict[str, str]:
    """The type of each, with no word of whether it is symbolic."""
    written = [formal.name for formal in outs(op)]
    formals = (formal for formal in op._schema.arguments if formal.name not in written)
    return {formal.name: re.sub("Optional\\[(.*)\\]", r"\1", str(formal.type)) for formal in formals}


def fitted(sample: Sample, source: Any, op: Any) -> Sample | None:
    """The inputs of a call of `source`, as those of `op`."""
    theirs, ours = inputs(source), inputs(op)
    fit: Sample = {}
    # Overloads may name one argument differently, as in `scalar` and `other`.
    spare = [name for name in theirs if name not in ours and name in sample]
    for formal in (formal for formal in op._schema.arguments if formal.name in ours):
        name = formal.name
        given = name if name in theirs else spare.pop(0) if spare and not formal.has_default_value() else None
        if name == "device":
            fit[name] = "npu"
        elif given in sample:
            fit[name] = converted(sample[given], ours[name], sample)
        elif not formal.has_default_value():
            default = next((other.default_value for other in source._schema.arguments if other.name == name), None)
            if default is None and formal.real_type.kind() == "ScalarTypeType":
                default = torch.float32
            elif default is None and formal.type.kind() != "OptionalType":
                return None
            fit[name] = default
    return fit


def converted(value: Any, ty: str, sample: Sample) -> Any:
    """Overloads differ mostly in taking a number or a tensor, and one of them or a list."""
    first = next(iter(sample.values()))
    if value is None:
        return None
    if ty.startswith("List[") != isinstance(value, list):
        count = len(first) if isinstance(first, list) else 1
        value = [value] * count if ty.startswith("List[") else (value or [0])[0]
    if "Tensor" not in ty:
        return tree_map_only(Random, number_like, value)
    return tree_map_only((int, float), lambda number: Random(torch.tensor(number).dtype, [], elements=[number]), value)


def number_like(tensor: Random) -> float:
    return True if tensor.dtype == torch.bool else 2.5 if tensor.dtype.is_floating_point else 2


def with_outs(sample: Sample, op: Any, results: list[Any], is_sized: bool) -> Sample | None:
    """`results` are those of the plain form. An op has to resize an out argument that has no elements."""
    if not all(result and "dtype" in result for result in results):
        return None
    tensors = [
        Random(getattr(torch, result["dtype"]), result["size"] if is_sized and None not in result["size"] else [0])
        for result in results
    ]
    formals = outs(op)
    if [formal.type.kind() for formal in formals] == ["ListType"]:
        return {**sample, formals[0].name: tensors}
    if len(tensors) < len(formals):
        return None
    return {**sample, **{formal.name: tensor for formal, tensor in zip(formals, tensors)}}


def is_unresized(written: list[Any], plain: list[Any]) -> bool:
    return any(ours["size"] == [0] != theirs["size"] for ours, theirs in zip(written, plain))
