"""Random atomic sums for the `sums` kernel, and a judge that adds them up in every order that their waits allow."""

import itertools
import random

import torch

NOTHING, PIPE_BARRIER, SYNC_ALL = range(3)
ROW, BLOCKS = 128, 3


def generate(seed):
    """The steps, a row to add for each, and what the output starts as. Zeros and counts add up alike in any order."""
    choose, draw = random.Random(seed), torch.Generator().manual_seed(seed)

    def values(length):
        kind = choose.choice(["any", "any", "zeros", "counts"])
        drawn = torch.randn(length, generator=draw)
        return {"any": drawn, "zeros": drawn.abs() * 0, "counts": (drawn * 4).round() + 0}[kind]

    waits = [NOTHING, NOTHING, PIPE_BARRIER, SYNC_ALL]
    places = [0, 0, ROW // 2, ROW]
    steps = [
        (choose.randrange(BLOCKS), choose.choice(places), choose.choice(waits)) for _ in range(choose.randint(2, 5))
    ]
    return steps, torch.stack([values(ROW) for _ in steps]), values(2 * ROW)


def is_before(steps, first, second):
    between = steps[first + 1 : second + 1]
    block = steps[first][0]
    on_one_pipe = steps[second][0] == block and any(step[::2] == (block, PIPE_BARRIER) for step in between)
    return on_one_pipe or any(wait == SYNC_ALL for _, _, wait in between)


def results(steps, rows, start):
    """The distinct outputs."""
    ordered = [pair for pair in itertools.combinations(range(len(steps)), 2) if is_before(steps, *pair)]
    found = set()
    for order in itertools.permutations(range(len(steps))):
        if all(order.index(first) < order.index(second) for first, second in ordered):
            total = start.numpy().copy()
            for index in order:
                total[steps[index][1] :][:ROW] += rows[index].numpy()
            found.add(total.tobytes())
    return found
