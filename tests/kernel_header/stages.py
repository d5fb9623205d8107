"""Random programs for the `stages` kernel, whose flags count up, and whose waits are now and then for too little.

The judge has no notion of one step waiting for another. It visits every state that the blocks can reach, and looks for
one in which two of them are about to use the same line.
"""

import random
from itertools import combinations

PUT, TAKE, COUNT, SET, COPY, BYPASS, BARE_SET, WAIT, WAIT_BY_COPY, WAIT_PAST_CACHE, BARE_WAIT, LOOK_FIRST = range(12)
BLOCKS, LINES = 3, 2
# Each block has a flag of its own, and any may add to this one.
COUNTER = BLOCKS


def generate(seed):
    choose = random.Random(seed)
    setters = [choose.choice([SET, COPY, BYPASS, BARE_SET]) for _ in range(BLOCKS)]
    steps, values, last = [], [0] * (BLOCKS + 1), None
    for number in range(1, choose.randint(4, 8)):
        block = choose.randrange(BLOCKS)
        if last not in (None, block):
            flag = choose.choice([last, last, COUNTER])
            values[flag] += 1
            steps.append((last, COUNT if flag == COUNTER else setters[last], flag, values[flag]))
            wait = choose.choice([WAIT, WAIT_BY_COPY, WAIT_PAST_CACHE, BARE_WAIT, LOOK_FIRST])
            steps.append((block, wait, flag, values[flag] - (values[flag] > 1 and choose.random() < 0.5)))
        steps.append((block, choose.choice([PUT, PUT, TAKE]), choose.randrange(LINES), number))
        last = block
    return steps


def has_race(steps):
    programs = [[step[1:] for step in steps if step[0] == block] for block in range(BLOCKS)]
    pending, seen = [(0,) * BLOCKS], set()
    while pending:
        state = pending.pop()
        done = [step for program, at in zip(programs, state, strict=True) for step in program[:at]]
        ready = {block: programs[block][at] for block, at in enumerate(state) if at < len(programs[block])}
        uses = [step for step in ready.values() if step[0] <= TAKE]
        if any(one[1] == other[1] and PUT in (one[0], other[0]) for one, other in combinations(uses, 2)):
            return True
        for block, (kind, flag, least) in ready.items():
            reached = sum(COUNT <= step[0] < WAIT and step[1] == flag for step in done)
            following = (*state[:block], state[block] + 1, *state[block + 1 :])
            if (kind < WAIT or reached >= least) and following not in seen:
                seen.add(following)
                pending.append(following)
    return False
