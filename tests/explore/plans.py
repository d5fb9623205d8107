"""Seeded plans of ops for the explorer. Each says what the adapter refuses, and what is wrong with Meta, and when."""

import itertools
import random
from dataclasses import dataclass

SCHEMA = (
    "(Tensor x, Tensor y, str style, Tensor? bias=None, int? axis=-1, bool keep=False, int[] dims=[0], "
    "int round_mode=0) -> (Tensor, Tensor?)"
)
TRIGGERS = ["always", "flag", "present", "absent", "none", "bfloat16", "mode"]
FAULTS = ["size", "dtype", "presence", "meta-raises", "crash"]
GUARDS = ["rank", "dtype", "style", "multiple", "bias"]


@dataclass(frozen=True)
class Plan:
    name: str
    guards: tuple[str, ...]
    trigger: str | None = None
    fault: str | None = None


def plans(seed=0):
    """Each fault with each trigger, and a third as many ops that are right. Their guards are drawn."""
    draw = random.Random(seed)
    # A crash leaves nothing to start from if it always comes, and so it has a trigger of its own.
    wrong = [pair for pair in itertools.product(TRIGGERS, FAULTS) if pair[1] != "crash" or pair[0] in ("flag", "none")]
    wrong += [("empty", "crash"), ("strided", "strides")]
    pairs = wrong + [(None, None)] * (len(wrong) // 3)
    return [
        Plan(f"op{number}", tuple(draw.sample(GUARDS, draw.randint(0, 3))), *pair) for number, pair in enumerate(pairs)
    ]
