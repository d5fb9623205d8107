"""Notices when a `reference` has filled results in the place of a kernel that the host runtime lacks."""

from __future__ import annotations

import collections
import sys


def counts() -> collections.Counter[str]:
    """How often each reference has stood in so far, by the sentence that says so. A host build keeps this count."""
    torch = sys.modules.get("torch")
    return collections.Counter(vars(torch.ops._opgen).get("stand_ins", {}) if torch else {})


class StandIns:
    """The references that stand in from now on."""

    def __init__(self) -> None:
        self.before = counts()

    def reason(self) -> str | None:
        """Why the values that were computed meanwhile prove nothing, or None if kernels computed them all."""
        return "; ".join(counts() - self.before) or None
