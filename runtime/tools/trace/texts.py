"""What people have written about an op, in which its arguments' values may be mentioned."""

from __future__ import annotations

import inspect
import linecache
from typing import Any

import torch_npu

from .launches import Json


def docstring(op: Any) -> str:
    namespace, _, name = op._schema.name.partition("::")
    return str(getattr(torch_npu, name, op).__doc__ or "") if namespace == "npu" else ""


def function_lines(place: Json | None) -> list[str]:
    """The statements of the Python function that starts at `place`."""
    lines = inspect.getblock(linecache.getlines(place["path"])[place["line"] - 1 :]) if place else []
    # The signature names every argument, beside the defaults of others.
    body = next((at + 1 for at, line in enumerate(lines) if line.rstrip().endswith(":")), 0)
    return lines[body:]
