"""Draws a call of an op, and writes it as a Python function that runs on either device."""

import random
from dataclasses import dataclass, field
from enum import Enum

from .ops import Op


class Mode(Enum):
    EAGER = "eager"
    TWICE = "differentiated twice"
    CHECKPOINTED = "checkpointed"
    COMPILED = "compiled"
    RECOMPUTED = "checkpointed and compiled"
    COMPILED_AUTOGRAD = "under compiled autograd"
    TRANSFORMED = "under torch.func.grad"
    NO_GRAD = "under no_grad"
    INFERENCE = "in inference mode"

    @property
    def is_compiled(self):
        return self in (Mode.COMPILED, Mode.RECOMPUTED)

    @property
    def is_checkpointed(self):
        return self in (Mode.CHECKPOINTED, Mode.RECOMPUTED)

    @property
    def is_plain(self):
        return self in (Mode.EAGER, Mode.TWICE, Mode.NO_GRAD, Mode.INFERENCE)

    @property
    def has_gradients(self):
        return self not in (Mode.NO_GRAD, Mode.INFERENCE)


# A compiled call costs as much as a hundred others.
MODE_SHARES = dict(zip(Mode, [32, 26, 12, 8, 3, 2, 7, 6, 4], strict=True))
# Only recomputation shows whether the compiler knows that an op is random.
RANDOM_MODE_SHARES = {**MODE_SHARES, Mode.RECOMPUTED: 14}


class Origin(Enum):
    LEAF = "leaf"
    COMPUTED = "computed"
    INFERENCE = "inference tensor"


@dataclass
class Memory:
    name: str
    shape: tuple[int, ...]
    origin: Origin
    requires_grad: bool


@dataclass
class Call:
    op: Op
    # Its number among the op's calls.
    index: int
    mode: Mode
    seed: int
    memories: list[Memory] = field(default_factory=list)
    # The Python text of each slot of the arguments.
    texts: dict[str, str] = field(default_factory=dict)
    # The memory that holds each tensor that is present.
    homes: dict[str, Memory] = field(default_factory=dict)
    # The memory or the result that is written after the op has run.
    overwritten: str | None = None
    in_loss: list[str] = field(default_factory=list)
    # A linear loss gives the op gradients that need no gradient themselves.
    is_linear: bool = False

    @property
    def results(self):
        return [slot for result in self.op.results for slot in result.slots]

    @property
    def observed(self):
        return self.results + [memory.name for memory in self.memories]

    @property
    def source(self):
        """A function of the op and of each memory's first contents, which returns the loss and all that is observed."""
        lines = [f"{each.name} = {each.name}.clone()" for each in self.memories if each.origin is Origin.COMPUTED]
        given = []
        for argument in self.op.arguments:
            text = ", ".join(self.texts[slot] for slot in argument.slots)
            given.append(f"[{text}]" if argument.slots[1:] else f"out={text}" if argument.name == "out" else text)
        targets = ", ".join(result.name for result in self.op.results)
        lines.append(f"{targets + ' = ' if targets else ''}op({', '.join(given)})")
        if self.overwritten:
            lines.append(f"{self.overwritten}.mul_(0.5)")
        part = "({0} * {0}.detach().cos()).sum()" if self.is_linear else "{0}.sin().sum()"
        lines.append(f"loss = {' + '.join(map(part.format, self.in_loss))}")
        lines.append(f"return loss, {', '.join(f'{name}.detach()' for name in self.observed)}")
        return "\n    ".join([f"def step(op, {', '.join(each.name for each in self.memories)}):", *lines])

    def __str__(self):
        notes = [
            f"# {each.name}: {list(each.shape)}, {each.origin.value}, requires_grad={each.requires_grad}"
            for each in self.memories
        ]
        return "\n".join([f"# {self.mode.value}", *notes, self.source])


def layouts(rows, columns, argument, is_first):
    """The ways to give one tensor: a share, the shape of its memory, and the view that is taken of that."""
    found = [
        (12, (rows, columns), ""),
        (3, (columns, rows), ".t()"),
        (2, (rows + 2, columns), "[1:-1]"),
        (1, (rows, 2 * columns), "[:, ::2]"),
        (1, (1, columns), f".expand({rows}, {columns})"),
    ]
    if argument.name == "out":
        found.append((3, (0,), ""))
    if not argument.is_written and not is_first:
        found += [(1, (columns,), ""), (1, (rows, 1), "")]
    return found


def shared_layouts(rows, columns):
    """The ways for two tensors to share one memory."""
    return [
        (5, (rows, columns), "", ""),
        (2, (rows, columns), "", f".view({rows}, {columns})"),
        (3, (rows + 1, columns), "[1:]", "[:-1]"),
        (2 * (rows == columns), (rows, columns), "", ".t()"),
        (1, (rows, columns + 1), "[:, 1:]", "[:, :-1]"),
        (2, (2 * rows, columns), f"[:{rows}]", f"[{rows}:]"),
        (1, (rows, 2 * columns), "[:, ::2]", "[:, 1::2]"),
    ]


def pick(rng, choices):
    return rng.choices(choices, [choice[0] for choice in choices])[0][1:]


def draw_calls(seed, ops, count):
    """The ops take turns, and a larger count gives the same calls first."""
    return [draw_call(seed, ops[at % len(ops)], at // len(ops)) for at in range(count)]


def draw_call(seed, op, index):
    rng = random.Random(f"{seed} {op.name} {index}")
    shares = RANDOM_MODE_SHARES if op.is_random else MODE_SHARES
    (mode,) = rng.choices(list(shares), shares.values())
    call = Call(op, index, mode, rng.randrange(2**31), is_linear=rng.random() < 0.3)
    draw_arguments(rng, call)
    written = {call.homes[slot].name: None for each in op.written for slot in each.slots if slot in call.homes}
    outputs = call.results + list(written)
    call.in_loss = [name for name in outputs if rng.random() < 0.65] or [rng.choice(outputs)]
    if rng.random() < 0.25:
        writable = [memory.name for memory in call.memories if memory.origin is Origin.COMPUTED]
        call.overwritten = rng.choice(writable * 2 + call.results or [None])
    return call


def draw_arguments(rng, call):
    op, rows, columns = call.op, rng.choice([2, 3]), rng.choice([3, 4])
    present = {}
    for argument in op.arguments:
        if argument.is_tensor and (argument.type != "Tensor?" or rng.random() < 0.5):
            present |= dict.fromkeys(argument.slots, argument)
        else:
            choices = {"Scalar": ["2", "-0.5"], "bool": ["True", "True", "False"]}.get(argument.type, ["None"])
            call.texts[argument.name] = rng.choice(choices)

    def place(slots, shape, views):
        memory = draw_memory(rng, call, shape, [present[slot] for slot in slots])
        call.memories.append(memory)
        for slot, view in zip(slots, views, strict=True):
            call.texts[slot], call.homes[slot] = memory.name + view, memory

    sharers = [slot for slot, argument in present.items() if argument.is_differentiable]
    if len(sharers) > 1 and rng.random() < (0.35 if op.written else 0.2):
        shape, *views = pick(rng, shared_layouts(rows, columns))
        place(rng.sample(sharers, 2), shape, views)
    for at, (slot, argument) in enumerate(present.items()):
        if slot not in call.texts:
            shape, view = pick(rng, layouts(rows, columns, argument, at == 0))
            place([slot], shape, [view])


def draw_memory(rng, call, shape, arguments):
    is_written = any(argument.is_written for argument in arguments)
    origin = rng.choices(list(Origin), [12, 80, 8] if is_written else [30, 66, 4])[0]
    # Recomputation would see what was written to an input, and transforms have their own rules for inference tensors.
    if call.mode.is_checkpointed or origin is Origin.INFERENCE and not call.mode.is_plain:
        origin = Origin.COMPUTED
    # A buffer that came with a history has little to show but an error.
    share = 0.25 if call.op.has_buffers and any(each in call.op.untracked for each in arguments) else 0.65
    # A formula passes a second derivative on to whatever it reads, so PyTorch's own ops have no one answer there.
    is_constant = call.mode is Mode.TWICE and not all(argument.is_differentiable for argument in arguments)
    requires_grad = rng.random() < share and origin is not Origin.INFERENCE and not is_constant and 0 not in shape
    return Memory(f"m{len(call.memories)}", shape, origin, requires_grad)
