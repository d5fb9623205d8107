"""Runs pytest once a build has ended, and uses the wait to import what generated tests need.

Usage: python -m opgen_runtime.tools.run_tests ORDERS [--warm]

opgen holds a lock on the file ORDERS while it builds. Then the file has the folder of the built ops, and pytest's
arguments, each with a NUL after it. It stays empty if there is nothing to run.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import fcntl
import gc
import importlib
import os
import signal
import sys
from typing import BinaryIO

from ..project.tests.opgen_timeout import IMPORT_SECONDS

# What torch imports only once a test compiles. Compiling here would open the device, which a fork cannot use.
LATER = ("torch._dynamo", "torch.export._trace", "torch._inductor.pattern_matcher", "torch.testing._internal.optests")
RARELY = 1_000_000


def is_building(orders: BinaryIO) -> bool:
    try:
        fcntl.flock(orders, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def warm_up(orders: BinaryIO) -> None:
    """Tests run in forks of this process, which gain by whatever it has done."""
    for module in ("pytest", "torch", "torch_npu"):
        importlib.import_module(module)
    for module in LATER:
        # These are private, so any release may lack one.
        with contextlib.suppress(ImportError):
            if is_building(orders):
                importlib.import_module(module)


def main(path: str, *flags: str) -> int:
    with open(path, "rb") as orders:
        if "--warm" in flags:
            signal.alarm(IMPORT_SECONDS)
            # Nearly all that an import makes stays alive, so collecting it is wasted time. Tests import as much again.
            gc.disable()
            warm_up(orders)
            gc.freeze()
            gc.set_threshold(RARELY)
            gc.enable()
            signal.alarm(0)
        fcntl.flock(orders, fcntl.LOCK_SH)
        words = [os.fsdecode(word) for word in orders.read().split(b"\0")[:-1]]
    if not words:
        return 1
    site, *arguments = words
    if site:
        sys.path.insert(1, site)
        os.environ["PYTHONPATH"] = os.pathsep.join([site, os.environ["PYTHONPATH"]])
    return int(importlib.import_module("pytest").main(arguments))


def leave(status: int) -> None:
    """Ends as Python does, but without taking each of torch's modules apart."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL(None).fflush(None)
    os._exit(status)


if __name__ == "__main__":
    leave(main(*sys.argv[1:]))
