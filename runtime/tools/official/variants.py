"""The calls that differ from a sample in one thing. The CPU decides which of them are legal."""

from __future__ import annotations

import dataclasses
import re
from typing import Any, Callable, Iterator, Sequence, Tuple

import torch
from opgen_samples import Random
from opgen_variations import Change, Sample, changed, mapped, tensors_of

Variant = Tuple[Change, Sample]
DTYPES = (torch.int64, torch.float16, torch.uint8, torch.bfloat16, torch.complex64)
# With these as the dtypes of one operand and of the others, each way to promote gives another result.
MIXED = (
    (torch.float16, torch.float32),
    (torch.float32, torch.float16),
    (torch.int32, torch.float16),
    (torch.float16, torch.int64),
    (torch.int64, torch.int32),
    (torch.int32, torch.int64),
    (torch.bool, torch.int32),
)


def retyped(value: Any, old: torch.dtype, new: torch.dtype) -> Any:
    """Integers start at one, so that they can be divisors."""
    bounds = (1, 3) if new in (torch.int64, torch.int32, torch.uint8) else ()
    return changed(value, lambda own: Random(new, own.shape, bounds, on_cpu=own.on_cpu) if own.dtype == old else own)


def reshaped(tensor: Random, shape: list[int]) -> Random:
    if shape == tensor.shape:
        return tensor
    bounds = (min(tensor.elements), max(tensor.elements) + 1) if tensor.elements and tensor.dtype != torch.bool else ()
    return dataclasses.replace(tensor, shape=shape, elements=None, bounds=tensor.bounds or bounds)


def operands(sample: Sample) -> list[str]:
    """The arguments that have the dtype of the first tensor, as opposed to indices and masks."""
    firsts = {name: found[0].dtype for name, value in sample.items() if (found := tensors_of(value))}
    return [name for name, dtype in firsts.items() if dtype == next(iter(firsts.values()))]


def with_dtype(sample: Sample, dtype: torch.dtype) -> Sample:
    return {**sample, **{name: retyped(sample[name], tensors_of(sample)[0].dtype, dtype) for name in operands(sample)}}


def of_integers(sample: Sample, op: Any) -> Iterator[Variant]:
    for dtype in (torch.int32, torch.bool):
        yield Change.DTYPE, with_dtype(sample, dtype)


def of_dtypes(sample: Sample, op: Any) -> Iterator[Variant]:
    """The operands get another dtype, and then each number and the dtype that is asked for, which may promote it."""
    formals = op._schema.arguments
    numbers = [formal.name for formal in formals if str(formal.type) in ("number", "Optional[number]")]
    numbers = [name for name in numbers if sample.get(name) is not None][:3]
    # This is how `x + 2` reaches `add.Tensor`.
    if torch._C._should_allow_numbers_as_tensors(op.name().partition("::")[2].partition(".")[0]):
        numbers += operands(sample)[1:2]
    for dtype in DTYPES:
        yield Change.DTYPE, with_dtype(sample, dtype)
    for base in (with_dtype(sample, dtype) for dtype in (torch.float16, torch.int32, torch.bool)):
        yield from ((Change.NUMBER, {**base, name: number}) for name in numbers for number in (2, 2.5, True))
        if any(formal.name == "dtype" for formal in formals):
            yield from ((Change.DTYPE_CODE, {**base, "dtype": asked}) for asked in (None, torch.float32, torch.int32))


def of_flags(sample: Sample, op: Any) -> Iterator[Variant]:
    for formal in op._schema.arguments:
        if str(formal.type) == "bool":
            yield Change.FLAG, {**sample, formal.name: not sample.get(formal.name, formal.default_value)}


def checks_arguments(op: Any) -> bool:
    """Only torch calls some ops, such as private ones, and the CPU may take tensors for them that do not fit."""
    return not re.search(r"::_(?!_|foreach)|backward|slow_conv|lstm|gru", op.name())


def of_operands(sample: Sample, op: Any) -> Iterator[Variant]:
    """One operand has a dtype of its own, as a whole tensor, or as a scalar on either device."""
    names = operands(sample)
    for name in names[:3] if len(tensors_of([sample[name] for name in names])) > 1 and checks_arguments(op) else []:
        old = tensors_of(sample[name])[0].dtype
        for own, others in MIXED:
            base = {**sample, **{other: retyped(sample[other], old, others) for other in names}}
            one = retyped(sample[name], old, own)
            if len(names) == 1:
                yield Change.ONE_TENSOR, {**base, name: [one[0], *base[name][1:]]}
                continue
            yield Change.ONE_TENSOR, {**base, name: one}
            if isinstance(one, Random) and own.itemsize > 2:
                for on_cpu in (False, True):
                    yield Change.ONE_TENSOR, {**base, name: dataclasses.replace(reshaped(one, []), on_cpu=on_cpu)}


def everywhere(sample: Sample, change: Callable[[list[int], list[int]], list[int]]) -> Sample:
    """`change` gets a tensor's shape, and that of the first."""
    return mapped(sample, lambda own: reshaped(own, change(own.shape, tensors_of(sample)[0].shape)))


def of_empties(sample: Sample, op: Any) -> Iterator[Variant]:
    """One size becomes zero, in the tensors that have it in that place, or wherever it stands."""
    changes: list[Callable[[list[int], list[int]], list[int]]] = [
        lambda own, first: [0, *own[1:]] if own and own[:1] == first[:1] else own,
        lambda own, first: [*own[:-1], 0] if own and own[-1:] == first[-1:] else own,
        lambda own, first: [0 if [size] == first[1:2] else size for size in own],
    ]
    return ((Change.EMPTY, everywhere(sample, change)) for change in changes)


def of_shapes(sample: Sample, op: Any) -> Iterator[Variant]:
    """All tensors lose dimensions, or one of them has to be broadcast."""
    if not checks_arguments(op):
        return
    yield Change.RANK, everywhere(sample, lambda own, first: [] if own == first else own)
    yield Change.RANK, everywhere(sample, lambda own, first: own[1:] if len(own) == len(first) else own)
    single = [name for name, value in sample.items() if isinstance(value, Random)]
    for name in single[:3] if len(single) > 1 else []:
        shape = sample[name].shape
        for other in ([], shape[1:], [*shape[:-1], 1], [2, *shape], [0, *shape]):
            yield Change.ONE_TENSOR, {**sample, name: reshaped(sample[name], other)}


def of_kinds(kinds: Sequence[Callable[[Sample, Any], Iterator[Variant]]], sample: Sample, op: Any) -> Iterator[Variant]:
    return (variant for kind in kinds for variant in kind(sample, op))
