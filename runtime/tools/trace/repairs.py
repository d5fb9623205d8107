"""Changes to a refused call that may get it past the refusal, the most promising first."""

from __future__ import annotations

import dataclasses
import itertools
from typing import Any, Iterator

import torch
from opgen_hints import Hint, distinct
from opgen_samples import Random
from opgen_variations import (
    FLOATS,
    SIZES,
    Sample,
    Variations,
    mapped,
    model_of,
    resized,
    retyped,
    tensors_of,
    with_size,
    with_tensor,
)

MOST_DIMENSIONS = 6
DTYPES = [*FLOATS, torch.int32, torch.int64, torch.int8, torch.uint8, torch.bool]


def repairs(variations: Variations, sample: Sample, refusal: str, free: list[str]) -> Iterator[Sample]:
    """Only the arguments that are `free` change. Those that the refusal names go first, and take what it mentions."""
    said = Hint.read(refusal)
    named = [name for name in variations.hints.named_in(refusal) if name in free]
    yield from interleaved([of_argument(variations, sample, name, said, is_named=True) for name in named])
    if set(sample) <= set(free):
        yield from of_all_tensors(sample, said)
    others = [name for name in free if name not in named]
    yield from interleaved([of_argument(variations, sample, name, said, is_named=False) for name in others])


def interleaved(streams: list[Iterator[Sample]]) -> Iterator[Sample]:
    return (sample for row in itertools.zip_longest(*streams) for sample in row if sample is not None)


def ranks_in(said: Hint) -> list[int]:
    return [number for number in said.numbers if 0 <= number <= MOST_DIMENSIONS]


def of_rank(shape: list[int], rank: int) -> list[int]:
    return ([2] * rank + SIZES[: max(len(SIZES) - len(shape), 0)] + shape)[-rank:] if rank else []


def of_all_tensors(sample: Sample, said: Hint) -> Iterator[Sample]:
    model = model_of(sample)
    for dtype in said.tensor_dtypes():
        yield mapped(sample, lambda tensor: retyped(tensor, dtype), dtype=model.dtype)
    for rank in ranks_in(said):
        yield mapped(sample, lambda tensor: resized(tensor, of_rank(tensor.shape, rank)), rank=len(model.shape))
    # A message about a size often gives both the one that it got and the one that it wants.
    sizes = distinct(size for tensor in tensors_of(sample) for size in tensor.shape)
    for old in distinct([*(size for size in sizes if size in said.numbers), *model.shape[-1:]]):
        yield from (with_size(sample, old, new) for new in said.numbers if new > 0)


def of_argument(variations: Variations, sample: Sample, name: str, said: Hint, is_named: bool) -> Iterator[Sample]:
    parameter, value = variations.parameters[name], variations.value(sample, name)
    hint = said + variations.hints.about[name]
    if value is None or (value == [] and parameter.is_list):
        value = variations.guess(parameter, model_of(sample))
        yield {**sample, name: value}
    elif parameter.is_optional:
        yield {**sample, name: None}
    if value is None or (name not in sample and not is_named):
        return
    if parameter.kind == "Tensor":
        for tensor in tensors_of({name: value})[:1]:
            others = other_tensors(tensor, sample, said, hint)
            yield from (with_tensor({**sample, name: value}, name, other) for other in others)
    items: list[Any] = []
    if parameter.takes_dtype():
        items = hint.dtypes + DTYPES
    elif parameter.kind == "Int":
        sizes = [size for tensor in tensors_of(sample) for size in tensor.shape]
        items = [*said.numbers, 1, 0, 2, -1, *hint.numbers, *sizes]
    elif parameter.kind in ("Float", "Number"):
        items = [1.0, 0.0, 0.5]
    elif parameter.kind == "String":
        items = hint.words
    elif parameter.kind == "Bool":
        items = [True, False]
    if parameter.is_list:
        lengths = distinct([*ranks_in(said), len(model_of(sample).shape), 1, 2, 3, 4])
        yield from ({**sample, name: (value * length)[:length]} for length in lengths)
        items = [[item] * len(value) for item in distinct(items)]
    yield from ({**sample, name: item} for item in items)


def other_tensors(tensor: Random, sample: Sample, said: Hint, hint: Hint) -> Iterator[Random]:
    shape = tensor.shape
    yield from (retyped(tensor, dtype) for dtype in said.tensor_dtypes())
    yield from (resized(tensor, of_rank(shape, rank)) for rank in ranks_in(said))
    places = [at for at, size in enumerate(shape) if size in said.numbers] or list(reversed(range(len(shape))))
    for at, size in itertools.product(places, [number for number in said.numbers if number > 0]):
        yield resized(tensor, [*shape[:at], size, *shape[at + 1 :]])
    for other in tensors_of(sample):
        shapes = [other.shape, other.shape[:1], other.shape[-1:], other.shape[:-1], other.shape[::-1]]
        yield from (resized(tensor, shape) for shape in shapes)
    yield from (retyped(tensor, dtype) for dtype in hint.tensor_dtypes() + DTYPES)
    yield from (resized(tensor, shape) for shape in ([1], shape[1:], of_rank(shape, len(shape) + 1)))
    yield dataclasses.replace(tensor, nz=len(shape) > 1, strides=None, on_cpu=len(shape) < 2)
