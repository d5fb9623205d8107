"""The process behind `opgen trace`. It reads a question in JSON, and prints the answer.

Usage: trace DRY_LIBRARY NAMESPACE MODULE SECONDS

`{"schemas": [NAME, ...]}` gets each op's schema. `{"calls": [{"op": NAME, "with": SAMPLE}, ...]}` gets what
came of each call. Either is null for a name that is no op.

Calls run in a child, so that one which crashes or hangs takes no other with it.
"""

from __future__ import annotations

import ctypes
import importlib
import itertools
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import warnings
from multiprocessing.connection import Connection
from typing import IO, Any

STAGES = {"error": "the adapter", "meta_error": "Meta"}
# The field that says of each stage that it crashed or hung, and did not raise.
CRASHED = {"error": "crashed", "meta_error": "meta_crashed"}


def work(calls: list[Any], namespace: str, kernels: ctypes.CDLL, log: IO[bytes], parent: Connection) -> None:
    from .calls import Call, find_op

    for descriptor in (1, 2):
        os.dup2(log.fileno(), descriptor)
    warnings.simplefilter("ignore")
    with open(log.name, encoding="utf-8", errors="replace") as written:
        for call, stage in calls:
            made = Call(find_op(namespace, call["op"]), call["with"], kernels)
            parent.send(made.run_adapter(written.read) if stage == "error" else made.run_meta())
    # Nothing is left to flush, and torch_npu's own way out is slow.
    os._exit(0)


def supervise(calls: list[Any], namespace: str, kernels: ctypes.CDLL, seconds: float) -> list[Any]:
    """A child runs until a stage of some call ends it. The next child starts after that stage."""
    outcomes: list[Any] = [{} for _ in calls]
    pending = [(index, stage) for index in range(len(calls)) for stage in STAGES]
    forks = multiprocessing.get_context("fork")
    while pending:
        receiver, sender = forks.Pipe(duplex=False)
        with tempfile.NamedTemporaryFile() as log:
            stages = [(calls[index], stage) for index, stage in pending]
            child = forks.Process(target=work, args=(stages, namespace, kernels, log, sender))
            child.start()
            sender.close()
            while pending:
                index, stage = pending.pop(0)
                try:
                    if receiver.poll(seconds):
                        outcomes[index].update(receiver.recv())
                        continue
                    fate = f"hangs: it was stopped after {seconds:g} s"
                except EOFError:
                    child.join()
                    fate = f"crashes: {ending(child.exitcode or 0, log)}"
                outcomes[index].update({stage: f"{STAGES[stage]} {fate}", CRASHED[stage]: True})
                break
            child.kill()
            child.join()
    return outcomes


def ending(status: int, log: IO[bytes]) -> str:
    if status < 0:
        return signal.Signals(-status).name
    log.seek(0)
    return (log.read().decode(errors="replace").strip().splitlines() or [f"exit status {status}"])[-1]


def main(library: str, namespace: str, module: str, seconds: str) -> None:
    # What the ops print must not get into the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # torch goes first, since it may bring a newer C++ library than the system's.
    importlib.import_module("torch")
    # Loaded before torch_npu, this is the libopapi.so that it finds, and its symbols come before the runtime's.
    kernels = ctypes.CDLL(library, os.RTLD_GLOBAL)
    kernels.opgenTraceTake.restype = ctypes.c_char_p
    from .calls import find_op

    importlib.import_module(module)
    request = json.load(sys.stdin)
    answer: list[Any]
    if "schemas" in request:
        answer = [op and str(op._schema) for op in (find_op(namespace, name) for name in request["schemas"])]
    else:
        exists = [find_op(namespace, call["op"]) is not None for call in request["calls"]]
        outcomes = iter(
            supervise(list(itertools.compress(request["calls"], exists)), namespace, kernels, float(seconds))
        )
        answer = [next(outcomes) if is_there else None for is_there in exists]
    print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
