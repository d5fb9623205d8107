"""Runs a call with some implementation of its op, and keeps all that came of it."""

import traceback
from contextlib import nullcontext
from dataclasses import dataclass, field

import torch
from torch._dynamo import compiled_autograd
from torch.utils.checkpoint import checkpoint

from .calls import Mode, Origin
from .contract import Stage


@dataclass
class Outcome:
    # For each stage that was finished, its tensors by name, on the CPU.
    tensors: dict[Stage, dict[str, torch.Tensor]] = field(default_factory=dict)
    error: Exception | None = None

    @property
    def failed_stage(self):
        return list(Stage)[len(self.tensors)]


def first_contents(call, device):
    generator, tensors = torch.Generator().manual_seed(call.seed), {}
    for memory in call.memories:
        # Nothing is near zero, where a wrong factor could hide.
        sizes = torch.rand(memory.shape, generator=generator) * 0.7 + 0.4
        values = sizes * (torch.randint(2, memory.shape, generator=generator) * 2 - 1)
        with torch.inference_mode(memory.origin is Origin.INFERENCE):
            tensors[memory.name] = values.to(device, copy=True).requires_grad_(memory.requires_grad)
    return tensors


def step_of(call, function):
    scope = {}
    exec(call.source, scope)
    return lambda *inputs: scope["step"](function, *inputs)


def forward(step, inputs, mode):
    def whole(*inputs):
        return checkpoint(step, *inputs, use_reentrant=False) if mode.is_checkpointed else step(*inputs)

    if mode.is_compiled:
        whole = torch.compile(whole, backend="aot_eager", fullgraph=True)
    with torch.inference_mode(mode is Mode.INFERENCE), torch.set_grad_enabled(mode.has_gradients):
        return whole(*inputs)


def transformed(step, inputs, leaves):
    """Gives the gradients of the leaves, and what is observed."""

    def of_leaves(given):
        # A transform may write only the tensors that were made inside it.
        loss, *observed = step(*(given[name] if name in given else each.clone() for name, each in inputs.items()))
        return loss, observed

    return torch.func.grad(of_leaves, has_aux=True)({name: leaf.detach() for name, leaf in leaves.items()})


def gradients(loss, leaves, create_graph=False):
    """A leaf that the loss does not reach has the gradient zero."""
    if not (leaves and loss.requires_grad):
        return {name: torch.zeros_like(leaf) for name, leaf in leaves.items()}
    found = torch.autograd.grad(loss, list(leaves.values()), allow_unused=True, create_graph=create_graph)
    return {
        name: torch.zeros_like(leaf) if gradient is None else gradient
        for (name, leaf), gradient in zip(leaves.items(), found, strict=True)
    }


def run(call, function, device, mode):
    outcome, step, inputs = Outcome(), step_of(call, function), first_contents(call, device)
    leaves = {name: tensor for name, tensor in inputs.items() if tensor.requires_grad}

    def finish(stage, tensors):
        outcome.tensors[stage] = {name: each.detach().to("cpu", copy=True) for name, each in dict(tensors).items()}

    if mode.is_compiled or mode is Mode.COMPILED_AUTOGRAD:
        torch.compiler.reset()
    torch.manual_seed(call.seed)
    try:
        if mode is Mode.TRANSFORMED and leaves:
            first, observed = transformed(step, inputs, leaves)
            finish(Stage.CALL, zip(call.observed, observed, strict=True))
            finish(Stage.BACKWARD, first)
            return outcome
        loss, *observed = forward(step, inputs.values(), mode)
        finish(Stage.CALL, zip(call.observed, observed, strict=True))
        if mode.has_gradients:
            compiler = torch.compile(backend="eager") if mode is Mode.COMPILED_AUTOGRAD else None
            with compiled_autograd._enable(compiler) if compiler else nullcontext():
                first = gradients(loss, leaves, create_graph=mode is Mode.TWICE)
            finish(Stage.BACKWARD, first)
        if mode is Mode.TWICE:
            finish(Stage.SECOND, gradients(sum(each.square().sum() for each in first.values()), leaves))
    except Exception as error:
        # A checkpoint that fails leaves its hooks in force for as long as its frame lives.
        traceback.clear_frames(error.__traceback__)
        outcome.error = error
    return outcome
