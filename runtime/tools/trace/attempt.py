"""A made-up call with its outcome, as the search sees it."""

from __future__ import annotations

import dataclasses

from opgen_variations import Change, Sample

from .launches import Json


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

    def agrees(self) -> bool:
        """Whether the call is accepted, and nothing speaks against it."""
        return self.promise() == 3

    def path(self) -> str:
        """This is the same for calls that take the same way through the adapter."""
        results = [result and (len(result.get("size", [])), result.get("dtype")) for result in self.outcome["results"]]
        return repr(([kernel["name"] for kernel in self.outcome["kernels"]], results, self.promise()))
