"""What people have written about an op, in which its arguments' values may be mentioned."""

from __future__ import annotations

import inspect
import linecache
import re
from typing import Any

import torch_npu

from .launches import Json


def docstring(op: Any) -> str:
    namespace, _, name = op._schema.name.partition("::")
    return str(getattr(torch_npu, name, op).__doc__ or "") if namespace == "npu" else ""


def conditions(place: Json | None) -> list[str]:
    """The comparisons in the Python function that starts at `place`."""
    lines = inspect.getblock(linecache.getlines(place["path"])[place["line"] - 1 :]) if place else []
    clauses = (clause for line in lines for clause in re.split(r"\b(?:and|or|if|else)\b|lambda:", line))
    return [clause for clause in clauses if re.search(r"[=!]=| [<>]=? | in ", clause)]
