"""Changes to a refused call that may get it past the refusal, the most promising first."""

from __future__ import annotations

import itertools
import re
from typing import Any, Iterator

from opgen_hints import Hint, distinct
from opgen_samples import Random
from opgen_variations import (
    COMMON,
    Sample,
    Variations,
    mapped,
    model_of,
    of_rank,
    resized,
    retyped,
    tensors_of,
    with_dtype,
    with_rank,
    with_size,
    with_tensor,
)

MOST_DIMENSIONS = 6


def repairs(variations: Variations, sample: Sample, refusal: str, free: list[str]) -> Iterator[Sample]:
    """Only the arguments that are `free` change. Those that the refusal names go first, and take what it mentions."""
    named = [name for name in variations.hints.named_in(refusal) if name in free]
    yield from interleaved([of_argument(variations, sample, name, refusal, free) for name in named])
    if set(sample) <= set(free):
        yield from of_kin(sample, refusal)
        yield from of_all_tensors(sample, Hint.read(refusal))
        # An adapter may need several numbers that it does not name to be other than zero, or equal.
        counts = [
            name for name in sample if variations.parameters[name].kind == "Int" and isinstance(sample[name], int)
        ]
        yield from ({**sample, **dict.fromkeys(counts, number)} for number in (1, 16))
    others = [name for name in free if name not in named]
    yield from interleaved([of_argument(variations, sample, name, refusal, []) for name in others])


def interleaved(streams: list[Iterator[Sample]]) -> Iterator[Sample]:
    return (sample for row in itertools.zip_longest(*streams) for sample in row if sample is not None)


def ranks_in(said: Hint) -> list[int]:
    return [number for number in said.numbers if 0 <= number <= MOST_DIMENSIONS]


def of_kin(sample: Sample, refusal: str) -> Iterator[Sample]:
    """A refusal may speak of several tensors by a word of their names, as in `the softmax tensors`."""
    for word in distinct(re.findall(r"[a-z]{3,}", refusal.lower())):
        kin = {name: value for name, value in sample.items() if word in name.split("_")}
        if len(tensors_of(kin)) > 1:
            yield from ({**sample, **changed} for changed in of_all_tensors(kin, Hint.read(refusal)))


def of_all_tensors(sample: Sample, said: Hint) -> Iterator[Sample]:
    model = model_of(sample)
    yield from (with_dtype(sample, model.dtype, dtype) for dtype in said.tensor_dtypes())
    yield from (with_rank(sample, len(model.shape), rank) for rank in ranks_in(said))
    # A message about a size often gives both the one that it got and the one that it wants.
    sizes = distinct(size for tensor in tensors_of(sample) for size in tensor.shape)
    for old in distinct([*(size for size in sizes if size in said.numbers), *model.shape[-1:]]):
        yield from (with_size(sample, old, new) for new in said.numbers if new > 0)
    # Sizes that have to be equal, or multiples of each other, are so once all are the same.
    yield mapped(sample, lambda tensor: resized(tensor, [16] * len(tensor.shape)))


def of_argument(variations: Variations, sample: Sample, name: str, refusal: str, kin: list[str]) -> Iterator[Sample]:
    """Of an argument that the refusal does not name, less is tried, and it has no `kin` that may change with it."""
    parameter, value = variations.parameters[name], variations.value(sample, name)
    said = Hint.read(refusal)
    hint = said + variations.hints.about[name]
    if value is None or (value == [] and parameter.is_list):
        value = variations.guess(parameter, model_of(sample))
        yield {**sample, name: value}
    elif parameter.is_optional:
        yield {**sample, name: None}
    if value is None or (name not in sample and not kin):
        return
    if parameter.kind == "Tensor":
        for tensor in tensors_of({name: value})[:1]:
            # Tensors that are alike often have to stay so, though no adapter checks it.
            twins = [twin for twin in kin if sample.get(twin) == value]
            for other in other_tensors(tensor, sample, refusal, hint):
                alone = with_tensor({**sample, name: value}, name, other)
                yield {**alone, **dict.fromkeys(twins, alone[name])}
                yield alone
    items: list[Any] = []
    if parameter.takes_dtype():
        items = hint.dtypes + COMMON
    elif parameter.kind == "Int":
        sizes = [size for tensor in tensors_of(sample) for size in tensor.shape]
        items = [*said.numbers, 1, 0, 2, -1, *hint.numbers, *sizes]
    elif parameter.kind in ("Float", "Number"):
        items = [1.0, 0.0, 0.5]
    elif parameter.kind == "String":
        items = said.words + variations.words(name) + said.capitals
    elif parameter.kind == "Bool":
        items = [True, False]
    if parameter.is_list:
        lengths = distinct([*ranks_in(said), len(model_of(sample).shape), 1, 2, 3, 4])
        yield from ({**sample, name: (value * length)[:length]} for length in lengths)
        rising = [list(range(len(value))), [8 * at for at in range(len(value))]] if parameter.kind == "Int" else []
        items = rising + [[item] * len(value) for item in distinct(items)]
    yield from ({**sample, name: item} for item in items)


def other_tensors(tensor: Random, sample: Sample, refusal: str, hint: Hint) -> Iterator[Random]:
    said, shape = Hint.read(refusal), tensor.shape
    if re.search(r"(\b|_)(nz|cpu)\b", refusal, re.IGNORECASE):
        yield Random(tensor.dtype, shape, nz=len(shape) > 1)
        yield Random(tensor.dtype, shape, on_cpu=True)
    yield from (retyped(tensor, dtype) for dtype in said.tensor_dtypes())
    yield from (of_rank(tensor, rank) for rank in ranks_in(said))
    places = [at for at, size in enumerate(shape) if size in said.numbers] or list(reversed(range(len(shape))))
    for at, size in itertools.product(places, [number for number in said.numbers if number > 0]):
        yield resized(tensor, [*shape[:at], size, *shape[at + 1 :]])
    yield from (resized(tensor, [count]) for count in said.numbers if count > 0)
    for other in tensors_of(sample):
        shapes = [other.shape, other.shape[:1], other.shape[-1:], other.shape[:-1], other.shape[::-1]]
        yield from (resized(tensor, shape) for shape in shapes)
    yield from (retyped(tensor, dtype) for dtype in hint.tensor_dtypes() + COMMON)
    yield from (resized(tensor, [1]), resized(tensor, shape[1:]), of_rank(tensor, len(shape) + 1))
