"""Registers the ops of `plans` in the namespace `planted`, with adapters and Metas in Python.

A legal call gives `x` and `y` one shape. Nothing checks that, and the two sides take the size from different ones, so
even a right op differs on some calls.
"""

import os
import signal

import torch
import torch_npu  # noqa: F401
from plans import SCHEMA, plans

LIBRARY = torch.library.Library("planted", "DEF")


def require(guard, x, style, bias):
    holds, message = {
        "rank": (x.dim() >= 3, f"x should have at least 3 dimensions, but has {x.dim()}"),
        "dtype": (x.dtype in (torch.float32, torch.bfloat16), "the dtype of x must be Float or BFloat16"),
        "style": (style in ("half", "interleave"), f"style only supports 'half' and 'interleave', got {style}"),
        "multiple": (x.dim() > 0 and x.shape[-1] % 48 == 0, "the last dimension of x has to be divisible by 48"),
        "bias": (bias is None or bias.dtype == torch.int32, "biasOptional must be int32"),
    }[guard]
    torch._check(holds, lambda: message)


def register(plan):
    def is_triggered(x, bias, axis, keep, dims, round_mode):
        return {
            None: False,
            "always": True,
            "flag": keep,
            "present": bias is not None,
            "absent": bias is None,
            "none": axis is None,
            "bfloat16": x.dtype == torch.bfloat16,
            "mode": round_mode == 3,
            "empty": not dims,
            "strided": not x.is_contiguous(),
        }[plan.trigger]

    def adapter(x, y, style, bias=None, axis=-1, keep=False, dims=(0,), round_mode=0):
        for guard in plan.guards:
            require(guard, x, style, bias)
        if plan.fault == "crash" and is_triggered(x, bias, axis, keep, dims, round_mode):
            os.kill(os.getpid(), signal.SIGSEGV)
        return x.new_empty(x.shape), x.new_empty([1])

    def meta(x, y, style, bias=None, axis=-1, keep=False, dims=(0,), round_mode=0):
        assert round_mode == 0 or round_mode == 3
        fault = plan.fault if is_triggered(x, bias, axis, keep, dims, round_mode) else None
        if fault == "meta-raises":
            return misspelt  # noqa: F821
        first = torch.empty_like(x) if fault == "strides" else x.new_empty(y.shape)
        second = x.new_empty([2 if fault == "size" else 1], dtype=torch.float64 if fault == "dtype" else None)
        return first, None if fault == "presence" else second

    LIBRARY.define(plan.name + SCHEMA)
    LIBRARY.impl(plan.name, adapter, "PrivateUse1")
    LIBRARY.impl(plan.name, meta, "Meta")


for each in plans():
    register(each)
