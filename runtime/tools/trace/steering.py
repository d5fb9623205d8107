"""Repairs refused calls until one is accepted. A refusal that is new may be progress, so it is followed up."""

from __future__ import annotations

import dataclasses
import re
from typing import Callable, Iterator

from opgen_hints import Hint
from opgen_variations import Change, Sample, Variations, tensors_of

from .attempt import Attempt
from .repairs import repairs

# A lead that came by a step back waits until the others have had this many repairs each.
SETBACK = 40


@dataclasses.dataclass(eq=False)
class Lead:
    """A refused call, and the repairs that are left to try on it."""

    attempt: Attempt
    repairs: Iterator[Sample]
    # How many repairs led here, and how many of those seemed to be a step back.
    depth: int
    setbacks: int
    tries: int = 0
    is_spent: bool = False


class Steering:
    def __init__(self, variations: Variations, free: list[str]) -> None:
        """Only the arguments that are `free` change."""
        self.variations, self.free = variations, free
        # By the refusal, with its numbers left out.
        self.leads: dict[str, Lead] = {}

    def run(
        self,
        refused: list[Attempt],
        attempt: Callable[[Sample, Attempt | None, Change | None], Attempt | None],
        limit: int,
    ) -> Attempt:
        """Gives an accepted call, or else the one that got furthest."""
        for start in sorted(refused, key=Attempt.promise, reverse=True):
            self.follow(start, depth=0, setbacks=0)
        while limit > 0 and (lead := self.next_lead()):
            sample = next(lead.repairs, None)
            lead.is_spent = sample is None
            repaired = None if sample is None else attempt(sample, lead.attempt.parent, lead.attempt.change)
            if repaired is None:
                continue
            if not repaired.refusal():
                return repaired
            lead.tries, limit = lead.tries + 1, limit - 1
            self.follow(repaired, lead.depth + 1, lead.setbacks + self.is_setback(lead.attempt, repaired))
        ranked = sorted(self.leads.values(), key=lambda lead: (-lead.attempt.promise(), lead.setbacks, -lead.depth))
        return ranked[0].attempt if ranked else refused[0]

    def next_lead(self) -> Lead | None:
        """Of two that have had as many tries, the later one goes first."""
        open_leads = [lead for lead in reversed(self.leads.values()) if not lead.is_spent]
        return min(open_leads, key=lambda lead: lead.tries + SETBACK * lead.setbacks, default=None)

    def follow(self, attempt: Attempt, depth: int, setbacks: int) -> None:
        refusal = attempt.refusal()
        blanked = re.sub(r"\d+", "", refusal)
        known = self.leads.get(blanked)
        if not attempt.has_crashed() and (known is None or setbacks < known.setbacks):
            self.variations.hints.learn(refusal)
            candidates = repairs(self.variations, attempt.sample, refusal, self.free)
            self.leads[blanked] = Lead(attempt, candidates, depth, setbacks)

    def is_setback(self, before: Attempt, after: Attempt) -> bool:
        """A repair has only broken an earlier check if what it changed is newly blamed, or is wanted back."""
        changed = {name for name in after.sample if after.sample[name] != before.sample.get(name)}
        blamed, was_blamed = (set(self.variations.hints.named_in(call.refusal())) for call in (after, before))
        old, new = (
            {tensor.dtype for tensor in tensors_of({name: call.sample.get(name) for name in changed})}
            for call in (before, after)
        )
        is_wanted_back = (old - new) & set(Hint.read(after.refusal()).dtypes)
        return after.promise() < before.promise() or bool(changed & (blamed - was_blamed) or is_wanted_back)
