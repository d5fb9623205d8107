"""The process behind `opgen trace`. It reads a question in JSON, and prints a line of JSON for each of its items.

Usage: trace DRY_LIBRARY NAMESPACE MODULE SECONDS [PACKAGE]

A question is `{KIND: [ITEM, ...]}`, where KIND is one of `questions.ANSWERS`. PACKAGE is JSON that names
the libraries and modules of a package that was built without opgen.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import sys


def main(library: str, namespace: str, module: str, seconds: str, package: str = "") -> None:
    # What the ops print must not get into the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if package:
        # opgen's entry has done its work. torch_npu would warn of it, and then look for CANN in another way.
        others = os.environ.pop("LD_PRELOAD").partition(":")[2]
        os.environ.update({"LD_PRELOAD": others} if others else {})
    # torch goes first, since it may bring a newer C++ library than the system's.
    importlib.import_module("torch")
    # Loaded before torch_npu, this is the libopapi.so that it finds, and its symbols come before the runtime's.
    kernels = ctypes.CDLL(library, os.RTLD_GLOBAL)
    kernels.opgenTraceTake.restype = ctypes.c_char_p
    from .package import Package
    from .questions import ANSWERS, Tracer

    importlib.import_module(module)
    loaded = Package(library, namespace, json.loads(package)) if package else None
    [(kind, items)] = json.load(sys.stdin).items()
    for answer in ANSWERS[kind](Tracer(namespace, kernels, float(seconds), loaded), items):
        print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
