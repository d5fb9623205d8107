"""The process behind `opgen trace`. It reads a question in JSON, and prints a line of JSON for each of its items.

Usage: trace DRY_LIBRARY NAMESPACE MODULE SECONDS

A question is `{KIND: [ITEM, ...]}`, where KIND is one of `questions.ANSWERS`.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import sys


def main(library: str, namespace: str, module: str, seconds: str) -> None:
    # What the ops print must not get into the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # torch goes first, since it may bring a newer C++ library than the system's.
    importlib.import_module("torch")
    # Loaded before torch_npu, this is the libopapi.so that it finds, and its symbols come before the runtime's.
    kernels = ctypes.CDLL(library, os.RTLD_GLOBAL)
    kernels.opgenTraceTake.restype = ctypes.c_char_p
    from .questions import ANSWERS, Tracer

    importlib.import_module(module)
    [(kind, items)] = json.load(sys.stdin).items()
    for answer in ANSWERS[kind](Tracer(namespace, kernels, float(seconds)), items):
        print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
