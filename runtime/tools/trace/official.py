"""The calls of one ATen op, for `--official`. As in the search for a custom op's calls, they are judged in Rust."""

from __future__ import annotations

import itertools
import math
import pickle
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any, Callable

import opgen_samples
import torch
from opgen_variations import Change, Sample, tensors_of

from ..official import cpu, forms, variants
from .calls import find_op, spelt
from .launches import Json
from .worker import EndedError, GivenUpError, Worker

MOST_CRASHES = 2
MOST_SAMPLES = 36
# Only the plainest samples are also tried with empty tensors.
EMPTIED_SAMPLES = 8
# For each family of ops, the samples of each of its overloads.
SAMPLES: dict[str, dict[str, list[Sample]]] = {}


def with_npu_kernels() -> list[str]:
    names = (name for name in torch._C._dispatch_get_all_op_names() if name.startswith("aten::"))
    return [name for name in names if torch._C._dispatch_has_kernel_for_dispatch_key(name, "PrivateUse1")]


def load_samples(host_runtime: Path) -> None:
    """The first run keeps them with the host runtime, which is made anew for another torch."""
    sources = [*sorted(Path(cpu.__file__).parent.glob("*.py")), Path(opgen_samples.__file__)]
    kept = host_runtime / f"opinfo-{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}.pickle"
    try:
        samples = pickle.loads(kept.read_bytes())
    except Exception:
        status = subprocess.run([sys.executable, "-B", Path(__file__).parents[2], "official", kept]).returncode
        if status != 0:
            sys.exit(f"PyTorch's OpInfo samples could not be run (exit status {status})")
        samples = pickle.loads(kept.read_bytes())
    for name, own in samples.items():
        SAMPLES.setdefault(cpu.family(name), {})[name] = own


def plainness(sample: Sample) -> tuple[Any, ...]:
    """The best sample to vary has floats with several dimensions of several sizes, and few elements."""
    tensors = tensors_of(sample)
    counts = [math.prod(tensor.shape) for tensor in tensors]
    first = tensors[0].shape if tensors else []
    is_float = not tensors or tensors[0].dtype.is_floating_point
    return 0 in counts, not is_float, len(first) < 2, len(tensors) < 2, 1 in counts, sum(counts)


class Survey:
    def __init__(self, name: str, run_side: Callable[[str, str, Sample], Json]) -> None:
        self.name, self.op, self.run_side = name, find_op("aten", name), run_side
        first = next(iter(self.op._schema.arguments), None)
        self.is_out = bool(forms.outs(self.op))
        self.is_in_place = not self.is_out and bool(first and first.alias_info and first.alias_info.is_write)
        self.tried: set[str] = set()
        # Those for which the CPU has computed something.
        self.dtypes: set[Any] = set()
        self.calls: list[Json] = []
        self.refusal: Json | None = None
        self.crashes = 0

    def sources(self) -> list[tuple[str, Sample]]:
        """The samples of the forms that take the same inputs, or else those of the other overloads."""
        family = SAMPLES.get(cpu.family(self.name), {})
        ours = forms.inputs(self.op)
        named = [(name, sample) for name, samples in family.items() for sample in samples]
        twins = [(name, sample) for name, sample in named if forms.inputs(find_op("aten", name)) == ours]
        ranked = sorted(twins or named, key=lambda source: (source[0] != self.name, plainness(source[1])))
        return ranked[:MOST_SAMPLES]

    def run(self) -> list[Json]:
        """Each call that both sides made, or that crashed. If there is none, one that the adapter refused."""
        starts = ((source, sample, self.attempt(source, sample)) for source, sample in self.sources())
        made = ((source, sample, place) for source, sample, place in starts if place is not None)
        for rank, start in enumerate(itertools.islice(made, 2 if self.is_in_place else None)):
            # A helper trusts its caller with the sizes, and on the CPU may never return from a call with others.
            if not self.name.endswith("_helper"):
                self.vary(*start, rank)
        if self.is_out and not self.calls:
            for source, sample in self.sources():
                self.attempt(source, sample, is_sized=True)
        return self.calls or list(filter(None, [self.refusal]))

    def vary(self, source: str, sample: Sample, place: int, rank: int) -> None:
        """The plainest sample, of rank 0, gets all the changes. Where an op writes its results, the caller has chosen
        their dtypes, so only sizes are worth changing."""
        theirs, chooses_dtypes = find_op("aten", source), not self.is_out and not self.is_in_place
        kinds = [variants.of_integers] * chooses_dtypes + [variants.of_empties] * (rank < EMPTIED_SAMPLES)
        further = []
        if rank == 0:
            kinds += [variants.of_shapes, variants.of_flags]
            kinds += [variants.of_dtypes, variants.of_operands] * chooses_dtypes
            # An adapter often returns early for an empty tensor, and makes its results anew there.
            further = [variants.of_flags] + [variants.of_integers] * chooses_dtypes
            if self.is_out:
                self.attempt(source, sample, is_sized=True)
        for change, variant in variants.of_kinds(kinds, sample, theirs):
            varied = self.attempt(source, variant, (place, change))
            if change is Change.EMPTY and varied is not None:
                for second, twice_varied in variants.of_kinds(further, variant, theirs):
                    self.attempt(source, twice_varied, (varied, second))

    def attempt(
        self, source: str, given: Sample, origin: tuple[int, Change] | None = None, is_sized: bool = False
    ) -> int | None:
        """Makes a call of `source` as one of this op, and gives its place if both sides took it."""
        is_own = source == self.name and not self.is_out
        sample = given if is_own else forms.fitted(given, find_op("aten", source), self.op)
        plain = self.run_side("meta", f"aten::{source}", given).get("meta") if sample and self.is_out else None
        if sample and self.is_out:
            sample = forms.with_outs(sample, self.op, plain, is_sized) if plain else None
        if not sample or repr(sample) in self.tried or self.crashes >= MOST_CRASHES:
            return None
        self.tried.add(repr(sample))
        tensors = tensors_of(given)
        dtype = tensors[0].dtype if tensors else None
        is_empty = any(0 in tensor.shape for tensor in tensors)
        # The CPU takes any dtype where it has nothing to compute.
        if is_empty and origin and origin[1] is Change.DTYPE and dtype not in self.dtypes:
            return None
        outcome = self.run_side("meta", f"aten::{self.name}", sample)
        # For a few ops, the CPU does not resize an out argument either.
        if outcome.get("meta") is None or (plain and not is_sized and forms.is_unresized(outcome["meta"], plain)):
            return None
        self.dtypes.update([dtype] * (not is_empty))
        outcome.update(self.run_side("adapter", f"aten::{self.name}", sample))
        call = {"with": spelt(sample), "from": None, "change": None, "outcome": outcome}
        if outcome.get("results") is None and not outcome.get("crashed"):
            self.refusal = self.refusal or call
            return None
        self.crashes += bool(outcome.get("crashed"))
        self.calls.append({**call, **dict(zip(("from", "change"), origin or ()))})
        return len(self.calls) - 1


class Surveyor(Worker):
    """A call costs less than sending it to a child does, so the child makes all of an op's, unless one ends it."""

    def survey(self, name: str) -> list[Json]:
        try:
            return list(self.ask(("survey", name))["calls"])
        except (EndedError, GivenUpError):
            return Survey(name, lambda side, op, sample: self.run(side, op, sample, False)).run()

    def answer(self, question: tuple[Any, ...], read_log: Callable[[], str]) -> Json:
        if question[0] != "survey":
            return super().answer(question, read_log)
        return {"calls": Survey(question[1], lambda *call: self.answer((*call, False), read_log)).run()}
