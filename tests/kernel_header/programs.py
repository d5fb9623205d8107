"""Random programs for the `program` kernel, and a judge of their order that shares nothing with the emulator's.

It keeps the set of calls that come before each pipe's next one, and compares every call with every earlier one.
"""

import random

LOAD, STORE, ADD, SET, WAIT, BARRIER = range(6)
V, MTE2, MTE3, ALL = 1, 4, 5, 6
PIPES = {LOAD: MTE2, STORE: MTE3, ADD: V}


def generate(seed):
    """Each call is put after all pipes, but one wait in four is left out, and some flags are set early."""
    choose = random.Random(seed)
    steps = []
    for number in range(choose.randint(2, 8)):
        kind, places = choose.choice([*PIPES]), [choose.randrange(8) for _ in range(3)]
        waits = []
        for pipe in choose.sample([V, MTE2, MTE3], 3):
            if choose.random() < 0.25:
                continue
            if pipe == PIPES[kind]:
                waits.append((BARRIER, choose.choice([pipe] * 5 + [ALL]), 0, 0, 0))
            else:
                steps.insert(max(len(steps) - choose.choice([0, 0, 0, 2]), 0), (SET, pipe, PIPES[kind], number, 0))
                waits.append((WAIT, pipe, PIPES[kind], number, 0))
        # Each store has a place of its own, so that only local memory can have a race.
        steps += [*waits, (kind, 4 * number if kind == STORE else places[0], *places[1:], choose.randint(1, 4))]
    return steps


def has_race(steps):
    # What comes before the next start on each pipe, and the calls that each pipe has had.
    before, calls, flags, seen = (
        {pipe: set() for pipe in PIPES.values()},
        {pipe: set() for pipe in PIPES.values()},
        {},
        [],
    )
    for number, (kind, first, second, third, length) in enumerate(steps):
        if kind == SET:
            flags[first, second, third] = before[first] | calls[first]
        elif kind == WAIT:
            before[second] |= flags.pop((first, second, third))
        elif kind == BARRIER:
            for pipe in before if first == ALL else [first]:
                before[pipe] |= set().union(*calls.values()) if first == ALL else calls[pipe]
        else:
            writes = set() if kind == STORE else set(range(first, first + length))
            sources = {LOAD: [], STORE: [second], ADD: [second, third]}[kind]
            reads = {block for start in sources for block in range(start, start + length)}
            for earlier, its_reads, its_writes in seen:
                if (writes & (its_reads | its_writes) or reads & its_writes) and earlier not in before[PIPES[kind]]:
                    return True
            calls[PIPES[kind]].add(number)
            seen.append((number, reads, writes))
    return False
