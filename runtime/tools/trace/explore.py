"""The search for calls of one op. It only makes calls; what their outcomes mean is judged in Rust."""

from __future__ import annotations

import dataclasses
import heapq
import itertools
import math
import random
import re
from typing import Any, Iterator

import torch
from opgen_hints import distinct
from opgen_variations import OPTIONS, SIZES, Change, Sample, Variation, Variations, tensors_of, with_size

from .calls import as_registered, spelt
from .launches import Json
from .repairs import repairs
from .texts import conditions, docstring
from .worker import Worker

# Each limit is a count of calls, and never a time, so that a seed gives the same calls on any machine.
CALLS_FOR_A_START = 400
CALLS_FOR_AN_OPTION = 16
CALLS_FOR_VARIATIONS = 220
MOST_CRASHES = 3
MOST_ELEMENTS = 1 << 22
# A refusal that seems to be a step back waits until the others have had this many repairs each.
SETBACK = 25


@dataclasses.dataclass(eq=False)
class Attempt:
    sample: Sample
    outcome: Json
    # The call that this one varies, and how.
    parent: Attempt | None = None
    change: Change | None = None

    def is_accepted(self) -> bool:
        return self.outcome.get("results") is not None

    def has_crashed(self) -> bool:
        return bool(self.outcome.get("crashed") or self.outcome.get("meta_crashed"))

    def refusal(self) -> str:
        """Meta's refusals steer as well as the adapter's, unless no call could help. It is empty if there is none."""
        said = str(self.outcome.get("error") or self.outcome.get("meta_error") or "")
        return "" if self.is_accepted() and said.startswith("NameError") else said

    def promise(self) -> int:
        """Where two people's code agrees, the call is more likely to be legal."""
        if "given_up" in self.outcome:
            return 2
        sides = [self.outcome.get("results"), self.outcome.get("meta")]
        ours, theirs = (
            [result and (result.get("size"), result.get("dtype")) for result in side or []] for side in sides
        )
        if not self.is_accepted():
            return 0
        return 1 if self.outcome.get("meta_error") else 2 if sides[1] and ours != theirs else 3

    def path(self) -> str:
        """This is the same for calls that take the same way through the adapter."""
        results = [result and (len(result.get("size", [])), result.get("dtype")) for result in self.outcome["results"]]
        return repr(([kernel["name"] for kernel in self.outcome["kernels"]], results, self.promise()))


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
        self.crashes += attempt.has_crashed()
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
        if all(attempt.refusal() for attempt in firsts):
            firsts.insert(0, self.steer(firsts, list(self.variations.parameters), CALLS_FOR_A_START))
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
        """Repairs calls until one is accepted. A refusal that is new may be progress, so it is followed up first."""
        seen: set[str] = set()
        # The refused call for which the fewest repairs have been tried goes next, and of two such the later one.
        pending: list[tuple[int, int, Attempt, Iterator[Sample]]] = []

        def follow(attempt: Attempt, handicap: int) -> None:
            blanked = re.sub(r"\d+", "", attempt.refusal())
            if blanked not in seen and not attempt.has_crashed():
                seen.add(blanked)
                self.variations.hints.learn(attempt.refusal())
                candidates = repairs(self.variations, attempt.sample, attempt.refusal(), free)
                heapq.heappush(pending, (handicap, -len(seen), attempt, candidates))

        for attempt in sorted(refused, key=Attempt.promise, reverse=True):
            follow(attempt, 0)
        furthest, end = max(refused, key=Attempt.promise), len(self.tried) + limit
        while pending and len(self.tried) < end:
            tries, order, origin, candidates = heapq.heappop(pending)
            sample = next(candidates, None)
            if sample is None:
                continue
            repaired = self.attempt(sample, origin.parent, origin.change)
            heapq.heappush(pending, (tries + (repaired is not None), order, origin, candidates))
            if repaired is None:
                continue
            if not repaired.refusal():
                return repaired
            is_setback, count = self.is_setback(origin, repaired), len(seen)
            follow(repaired, tries + SETBACK if is_setback else 0)
            if len(seen) > count and not is_setback:
                furthest = max(repaired, furthest, key=Attempt.promise)
        return furthest

    def is_setback(self, before: Attempt, after: Attempt) -> bool:
        """A change to an argument that is blamed now, and was not before, has only broken an earlier check."""
        changed = {name for name in after.sample if after.sample[name] != before.sample.get(name)}
        blamed, was_blamed = (set(self.variations.hints.named_in(call.refusal())) for call in (after, before))
        return after.promise() < before.promise() or bool(changed & blamed - was_blamed)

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
