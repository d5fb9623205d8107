"""An ATen call on the CPU, which says what the NPU should return."""

from __future__ import annotations

import re
from typing import Any

import torch
from opgen_samples import Layout, Random, drawing
from torch.utils._pytree import tree_leaves, tree_map_only


def family(name: str) -> str:
    """What the names of an op's overloads, and of its in-place and private forms, have in common."""
    return re.sub(r"^__i(?=\w+__$)", "", name.rpartition("::")[2].partition(".")[0]).strip("_")


def results(op: Any, arguments: dict[str, Any]) -> list[Any]:
    """The results of an op that writes its out arguments or returns nothing are the tensors that the caller holds."""
    formals, keywords = op._schema.arguments, dict(arguments)
    # A method's `self` is a name that Python cannot pass by keyword everywhere.
    positional = []
    for formal in formals:
        if formal.kwarg_only or formal.name not in keywords:
            break
        positional.append(keywords.pop(formal.name))
    returned = op(*positional, **keywords)
    written = [formal for formal in formals if formal.alias_info and formal.alias_info.is_write]
    outs = [formal for formal in written if formal.kwarg_only or not op._schema.returns]
    held = [arguments.get(formal.name) for formal in outs]
    return list(tree_leaves(held if outs or not op._schema.returns else returned))


def run(op: Any, sample: dict[str, Any]) -> list[Any]:
    draw = drawing()
    arguments = tree_map_only(Random, lambda random: random.place(draw(random), "cpu", Layout.PLAIN), sample)
    if arguments.get("device"):
        arguments["device"] = "cpu"
    return results(op, arguments)


def is_sized_by_data(op: Any, sample: dict[str, Any]) -> bool:
    """On the NPU a kernel works out such a size, and the kernels of a trace do nothing."""
    if "indices" in sample and family(op.name()) == "index":
        return any(index and index.dtype in (torch.bool, torch.uint8) for index in sample["indices"])
    # torch tags only some of these ops, and only some of their overloads.
    if op.name() == "aten::where" or "unique" in op.name():
        return True
    overloads = (getattr(op.overloadpacket, name) for name in op.overloadpacket.overloads())
    return any(torch.Tag.dynamic_output_shape in overload.tags for overload in overloads)
