"""Random programs for the `protocol` kernel, whose blocks wait for each other through flags in global memory.

The judge keeps the set of steps that each block knows to have finished, and that each flag speaks for.
"""

import random

WRITE, READ, BARRIER, SET_FLAG, COPY_FLAG, POLL, POLL_COPY = range(7)
BLOCKS, LINES = 4, 3


def generate(seed):
    """Each access is handed over from the block that made the last, but now and then a part of that is wrong."""
    choose = random.Random(seed)
    steps, last = [], choose.randrange(BLOCKS)
    for flag in range(LINES, LINES + choose.randint(2, 6)):
        block, barrier = choose.randrange(BLOCKS), (last, BARRIER, 0)
        setter = choose.randrange(BLOCKS) if choose.random() < 0.1 else last
        raised = (setter, choose.choice([SET_FLAG, COPY_FLAG]), flag)
        polled = [(block, choose.choice([POLL, POLL_COPY]), flag)] if choose.random() > 0.1 else []
        steps += [barrier, raised] if choose.random() > 0.1 else [raised, barrier]
        steps += polled if block != setter else []
        steps.append((block, choose.choice([WRITE, READ]), choose.randrange(LINES)))
        last = block
    return steps


def has_race(steps):
    known, issued, flags, seen = [set() for _ in range(BLOCKS)], [set() for _ in range(BLOCKS)], {}, []
    for number, (block, kind, line) in enumerate(steps):
        if kind == BARRIER:
            known[block] |= issued[block]
        elif kind in (SET_FLAG, COPY_FLAG):
            flags[line] = set(known[block])
        elif kind in (POLL, POLL_COPY):
            known[block] |= flags[line]
            # That poll waits for all of its block's loads.
            known[block] |= {step for step in issued[block] if kind == POLL_COPY and steps[step][1] == READ}
        else:
            clashes = (step for step in seen if steps[step][2] == line and WRITE in (kind, steps[step][1]))
            if not known[block].issuperset(clashes):
                return True
            issued[block].add(number)
            seen.append(number)
    return False
