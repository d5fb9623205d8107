"""The search for calls of one op. It only makes calls; what their outcomes mean is judged in Rust."""

from __future__ import annotations

import itertools
import math
import random
import re
from typing import Any, Iterator

import torch
from opgen_hints import Hint, distinct
from opgen_variations import OPTIONS, SIZES, Change, Sample, Variation, Variations, tensors_of, with_size

from .attempt import Attempt
from .calls import as_registered, spelt
from .launches import Json
from .steering import Steering
from .texts import conditions, docstring
from .worker import Worker

# Each limit is a count of calls, and never a time, so that a seed gives the same calls on any machine.
CALLS_FOR_A_START = 400
CALLS_FOR_AN_OPTION = 28
CALLS_FOR_VARIATIONS = 280
# A hang costs the whole timeout, so it counts as half of these.
MOST_CRASHES = 6
MOST_ELEMENTS = 1 << 22


def size_of(sample: Sample) -> int:
    return sum(math.prod(tensor.shape) for tensor in tensors_of(sample))


class Search:
    def __init__(self, name: str, op: Any, worker: Worker, seed: int) -> None:
        self.name, self.op, self.worker = name, op, worker
        self.variations = Variations(op._schema)
        self.random = random.Random(f"{seed} {op._schema.name.partition('::')[2]}")
        self.tried: dict[str, Attempt] = {}
        self.crashes = 0
        self.has_meta = True
        self.most_elements = MOST_ELEMENTS

    def run(self, samples: list[Sample], checks: list[str]) -> list[Json]:
        """Each call that was accepted or crashed. If there is none, the refused one that got furthest."""
        hints = self.variations.hints
        hints.learn_docstring(docstring(self.op))
        meta = self.worker.run("meta", self.name, next(self.first_calls()), in_full=True)
        self.has_meta = any(value is not None for value in meta.values())
        for text in [*checks, *conditions(meta.get("meta_source"))]:
            hints.learn(text)
        samples = [as_registered(self.op, sample) for sample in samples]
        self.most_elements = max([MOST_ELEMENTS, *(4 * size_of(sample) for sample in samples)])
        given = [self.attempt(sample) for sample in samples]
        starts = self.choose_starts([attempt for attempt in given if attempt])
        if starts[0].is_accepted():
            self.learn_modes(starts[0].sample)
            self.vary(starts)
        made_up = [attempt for attempt in self.tried.values() if attempt.is_accepted() or attempt.has_crashed()]
        made_up = [attempt for attempt in distinct([*starts, *made_up]) if attempt not in given]
        if not samples and made_up[0].is_accepted():
            made_up[0].outcome = self.worker.outcome(self.name, made_up[0].sample)
        places = {attempt: place for place, attempt in enumerate([*given, *made_up]) if attempt}
        return [
            {
                "with": spelt(attempt.sample),
                "from": attempt.parent and places[attempt.parent],
                "change": attempt.change,
                "outcome": attempt.outcome,
            }
            for attempt in made_up
        ]

    def attempt(self, sample: Sample, parent: Attempt | None = None, change: Change | None = None) -> Attempt | None:
        """None if the call was made before or is too large, or if the op has crashed too often."""
        parameters = self.variations.parameters.values()
        sample = {
            parameter.name: sample[parameter.name]
            for parameter in parameters
            if parameter.name in sample and not (parameter.has_default and sample[parameter.name] == parameter.default)
        }
        key = repr(sample)
        if key in self.tried or self.crashes >= MOST_CRASHES or size_of(sample) > self.most_elements:
            return None
        attempt = self.tried[key] = Attempt(
            sample, self.worker.glance(self.name, sample, self.has_meta), parent, change
        )
        self.crashes += attempt.has_crashed() * (MOST_CRASHES // 2 if " hangs: " in attempt.refusal() else 1)
        return attempt

    def first_calls(self) -> Iterator[Sample]:
        shapes = [SIZES[-rank:] for rank in (2, 3, 4, 1, 5)]
        for heeds_names, shape in itertools.product((True, False), shapes):
            yield self.variations.first_call(shape, torch.float16, heeds_names)

    def choose_starts(self, given: list[Attempt]) -> list[Attempt]:
        """The smallest given call for each way through the op, or else one that is made up."""
        accepted = sorted(filter(Attempt.is_accepted, given), key=lambda attempt: size_of(attempt.sample), reverse=True)
        if accepted:
            starts = list({attempt.path(): attempt for attempt in accepted}.values())
            return distinct([*map(self.shrunk, starts), *starts])
        firsts = given + [attempt for attempt in map(self.attempt, self.first_calls()) if attempt]
        # A guess that both sides take, and on which they differ, may be less legal than one that is repaired.
        refused = [attempt for attempt in firsts if attempt.refusal()]
        if refused and not any(attempt.agrees() for attempt in firsts):
            repaired = self.steer(refused, list(self.variations.parameters), CALLS_FOR_A_START)
            # In a tie, an accepted guess is the plainer call, and a repaired one has the more telling refusal.
            firsts.insert(len(firsts) if repaired.is_accepted() else 0, repaired)
        return [max(firsts, key=Attempt.promise)]

    def shrunk(self, start: Attempt) -> Attempt:
        """The call with each large size made small, as far as it then takes the same way through the op."""
        sizes = {size for tensor in tensors_of(start.sample) for size in tensor.shape}
        small = (size for size in (64, 32, 16, 48, 8) if size not in sizes)
        for old, new in zip(sorted((size for size in sizes if size > max(SIZES)), reverse=True), small):
            smaller = self.attempt(with_size(start.sample, old, new))
            if smaller and smaller.is_accepted() and smaller.path() == start.path():
                start = smaller
        return start

    def steer(self, refused: list[Attempt], free: list[str], limit: int) -> Attempt:
        return Steering(self.variations, free).run(refused, self.attempt, limit)

    def learn_modes(self, sample: Sample) -> None:
        """An adapter that refuses an unknown mode often lists the others, though not always in quotes."""

        def refusal(sample: Sample) -> str:
            outcome = self.worker.glance(self.name, sample, has_meta=False)
            return "" if outcome.get("crashed") else str(outcome.get("error") or "")

        for name, unknown in self.variations.with_unknown_modes(sample):
            said = refusal(unknown)
            words = distinct(re.findall(r"[A-Za-z]\w*", said)) if isinstance(unknown[name], str) else []
            known = [word for word in words if not refusal({**sample, name: word})]
            self.variations.hints.about[name] += Hint(numbers=Hint.read(said).numbers, words=known)

    def vary(self, starts: list[Attempt]) -> None:
        """Changes one thing in each start, and then the options of each call that took a new way through the op."""
        end = len(self.tried) + CALLS_FOR_VARIATIONS
        kinds = self.variations
        paths = {start.path() for start in starts}
        pending = [self.variants(start, kinds.of_options, kinds.of_shared, kinds.of_numbers) for start in starts]
        pending += [self.variants(start, kinds.of_one_tensor) for start in starts]
        for variants in pending:
            for attempt in variants:
                is_option = attempt.change in (*OPTIONS, Change.DTYPE_CODE, Change.NUMBER)
                if is_option and not attempt.refusal() and attempt.path() not in paths:
                    paths.add(attempt.path())
                    pending.append(self.variants(attempt, kinds.of_options, kinds.of_shared))
                if len(self.tried) >= end:
                    return

    def variants(self, parent: Attempt, *kinds: Any) -> Iterator[Attempt]:
        for kind in kinds:
            variations: list[Variation] = list(kind(parent.sample))
            self.random.shuffle(variations)
            for change, sample in variations:
                attempt = self.attempt(sample, parent, change)
                if attempt and attempt.refusal() and change in OPTIONS:
                    attempt = self.steer([attempt], self.unset(parent.sample, sample), CALLS_FOR_AN_OPTION)
                if attempt:
                    yield attempt

    def unset(self, before: Sample, after: Sample) -> list[str]:
        """What may be repaired after an option changed: an optional that came, and others that may belong with it."""
        value = self.variations.value
        absent = [name for name in self.variations.parameters if value(before, name) is None]
        return sorted(absent, key=lambda name: value(after, name) is None)
