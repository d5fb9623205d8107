"""Writes a few samples for each ATen op that PyTorch's OpInfo samples reach, as a pickle.

Usage: official FILE

It has a process of its own, since torch_npu and torch's test helpers both change torch as they are imported.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import itertools
import os
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any, Iterator

import torch
from opgen_samples import Random
from opgen_variations import Sample

from . import cpu, opinfo

MOST_CANDIDATES = 100
MOST_SAMPLES = 24
MOST_ELEMENTS = 1 << 14
MOST_LISTED = 64
FEW = 8
# They change no size and no dtype.
LEFT_OUT = ("layout", "memory_format", "pin_memory", "generator")
ON_CPU = ("lengths", "batch_sizes", "scalars")
# The NPU has neither of the wide dtypes.
NARROWED = {torch.float64: torch.float32, torch.complex128: torch.complex64}


class Detail(enum.Enum):
    """What a sample keeps of a tensor's values."""

    NONE = enum.auto()
    BOUNDS = enum.auto()
    ELEMENTS = enum.auto()


class UnspellableError(Exception):
    """A value that a file of calls has no spelling for, or that is too large to be worth a call."""


def trait(value: Any) -> Any:
    """What an adapter may branch on."""
    if isinstance(value, torch.Tensor):
        return value.dtype, value.dim(), value.numel() == 0, 1 in value.shape
    if isinstance(value, (list, tuple)):
        return len(value), *map(trait, value[:3])
    if isinstance(value, (int, float)):
        return type(value), (value > 0) + (value > 1) - (value < 0)
    return str(value) if isinstance(value, (str, torch.dtype)) else value is None


def tensor(value: Any, on_cpu: bool, detail: Detail) -> Random:
    """Integers may be indices or lengths, which the CPU does not always check, so they keep at least their bounds."""
    if value.layout != torch.strided or value.is_quantized or value.is_nested or value.numel() > MOST_ELEMENTS:
        raise UnspellableError
    dtype, shape = NARROWED.get(value.dtype, value.dtype), list(value.shape)
    if value.numel() == 0 or dtype.is_complex or (dtype.is_floating_point and detail is Detail.NONE):
        return Random(dtype, shape, on_cpu=on_cpu)
    if not value.isfinite().all():
        raise UnspellableError
    if value.numel() <= (MOST_LISTED if detail is Detail.ELEMENTS else 0 if dtype.is_floating_point else FEW):
        return Random(dtype, shape, elements=value.flatten().tolist(), on_cpu=on_cpu)
    low, high = value.min().item(), value.max().item()
    bounds = (round(low, 2), round(high + 0.01, 2)) if dtype.is_floating_point else (low, high + 1)
    return Random(dtype, shape, () if dtype == torch.bool else bounds, on_cpu=on_cpu)


def sample_of(op: Any, arguments: Sample, detail: Detail) -> Sample:
    def spelt(formal: Any, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [spelt(formal, item) for item in value]
        if isinstance(value, torch.Tensor):
            return tensor(value, formal.name in ON_CPU, detail)
        if isinstance(value, torch.dtype):
            return NARROWED.get(value, value)
        if value is None or isinstance(value, (int, float, str)):
            return value
        raise UnspellableError

    sample: Sample = {}
    for formal in op._schema.arguments:
        if formal.name == "device":
            sample["device"] = "npu"
        elif formal.name in LEFT_OUT and formal.has_default_value():
            continue
        elif formal.name in arguments:
            value = None if formal.name in LEFT_OUT else spelt(formal, arguments[formal.name])
            if not (formal.has_default_value() and repr(value) == repr(formal.default_value)):
                sample[formal.name] = value
    return sample


def most_varied(candidates: dict[Any, Sample]) -> Iterator[Sample]:
    """After the first, each is the candidate that has the most traits, and pairs of them, that none had before."""
    codes: dict[Any, int] = {}
    coded = ([codes.setdefault(trait, len(codes)) for trait in traits] for traits in candidates)
    unseen = [set(itertools.combinations_with_replacement(traits, 2)) for traits in coded]
    calls, best = list(candidates.values()), 0
    while unseen[best]:
        yield calls[best]
        seen = set(unseen[best])
        for pairs in unseen:
            pairs -= seen
        best = max(range(len(calls)), key=lambda index: len(unseen[index]))


def accepted(op: Any, arguments: Sample) -> Sample | None:
    """The sample with the fewest values that the CPU still accepts."""
    for detail in Detail:
        with contextlib.suppress(Exception):
            sample = sample_of(op, arguments, detail)
            cpu.run(op, sample)
            return sample
    return None


def harvest() -> dict[str, list[Sample]]:
    noted: dict[Any, dict[Any, Sample]] = collections.defaultdict(dict)

    def note(op: Any, arguments: Sample) -> None:
        calls = noted[op]
        if len(calls) < MOST_CANDIDATES:
            calls.setdefault(tuple((name, trait(value)) for name, value in arguments.items()), arguments)

    opinfo.run_all(note)
    samples = {}
    for op, calls in noted.items():
        if op.namespace == "aten":
            kept = filter(None, (accepted(op, arguments) for arguments in most_varied(calls)))
            samples[op.name()[len("aten::") :]] = list(itertools.islice(kept, MOST_SAMPLES))
    return samples


def main(file: str) -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    # Runs that overlap must not read half a file.
    unfinished = Path(f"{file}.{os.getpid()}")
    unfinished.write_bytes(pickle.dumps(harvest()))
    unfinished.replace(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
