"""Calls run in a child process, so that one which crashes or hangs takes no other with it."""

from __future__ import annotations

import ctypes
import multiprocessing
import os
import re
import resource
import signal
import tempfile
import warnings
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Callable

import torch

from .aten import AtenCall
from .calls import Call, find_op
from .launches import Json

# A made-up number may be taken for a size. A call may use this much memory beyond what the process has at its start.
MOST_BYTES = 8 << 30
# For each side of a call: its name, the field for its error, and the field that says that it crashed or hung.
SIDES = {"adapter": ("the adapter", "error", "crashed"), "meta": ("Meta", "meta_error", "meta_crashed")}


class EndedError(Exception):
    """The child crashed or hung."""


class GivenUpError(Exception):
    """The child called a function that has no stand-in."""


class Worker:
    def __init__(self, namespace: str, kernels: ctypes.CDLL, seconds: float, limits_memory: bool = False) -> None:
        self.namespace, self.kernels, self.seconds, self.limits_memory = namespace, kernels, seconds, limits_memory
        self.child: Any = None

    def outcome(self, op: str, sample: Json) -> Json:
        """All that can be seen of a call."""
        return {**self.run("adapter", op, sample, True), **self.run("meta", op, sample, True)}

    def glance(self, op: str, sample: Json, has_meta: bool) -> Json:
        """This is quicker. It has only the names of the kernels, and no Meta for a call that the adapter refuses."""
        outcome = self.run("adapter", op, sample, False)
        is_refused = outcome.get("results") is None and not outcome.get("crashed")
        return outcome if is_refused or not has_meta else {**outcome, **self.run("meta", op, sample, False)}

    def run(self, side: str, op: str, sample: Json, in_full: bool) -> Json:
        """An earlier call may have damaged the process, so a crash counts only if it happens in a fresh one."""
        who, error, crashed = SIDES[side]
        is_alone = self.child is None
        try:
            return self.ask((side, op, sample, in_full))
        except GivenUpError as function:
            return {"given_up": f"{who} reaches {function}, which has no stand-in"}
        except EndedError as fate:
            if is_alone:
                return {error: f"{who} {fate}", crashed: True}
            again = self.run(side, op, sample, in_full)
            return (
                again if again.get(crashed) else {**again, "doubt": f"after other calls, but not alone, {who} {fate}"}
            )

    def ask(self, question: tuple[Any, ...]) -> Json:
        if self.child is None:
            self.start()
        try:
            self.connection.send(question)
            if self.connection.poll(self.seconds):
                answer: Json = self.connection.recv()
                return answer
            fate = f"hangs: it was stopped after {self.seconds:g} s"
        except (EOFError, ConnectionError):
            self.child.join()
            fate = f"crashes: {self.ending()}"
        self.stop()
        unbound = re.search("undefined symbol: (.+)", fate)
        raise GivenUpError(unbound[1]) if unbound else EndedError(fate)

    def ending(self) -> str:
        status = self.child.exitcode
        if status < 0:
            return signal.Signals(-status).name
        return (self.log.read_text("utf-8", "replace").strip().splitlines() or [f"exit status {status}"])[-1]

    def start(self) -> None:
        forks = multiprocessing.get_context("fork")
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name, "log")
        self.connection, theirs = forks.Pipe()
        self.child = forks.Process(target=self.serve, args=(theirs,))
        self.child.start()
        theirs.close()

    def stop(self) -> None:
        if self.child is not None:
            self.child.kill()
            self.child.join()
            self.connection.close()
            self.folder.cleanup()
            self.child = None

    def serve(self, parent: Connection) -> None:
        # With that end closed, the loop ends when the parent does.
        self.connection.close()
        # Some ops write files, under names that were made up.
        os.chdir(self.folder.name)
        log = os.open(self.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        for descriptor in (1, 2):
            os.dup2(log, descriptor)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if self.limits_memory:
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            _, most = resource.getrlimit(resource.RLIMIT_AS)
            if most == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + MOST_BYTES, most))
        warnings.simplefilter("ignore")
        # OpenMP's threads do not survive a fork.
        torch.set_num_threads(1)
        with open(self.log, encoding="utf-8", errors="replace") as written:
            while True:
                try:
                    question = parent.recv()
                except EOFError:
                    # Nothing is left to flush, and torch_npu's own way out is slow.
                    os._exit(0)
                parent.send(self.answer(question, written.read))

    def answer(self, question: tuple[Any, ...], read_log: Callable[[], str]) -> Json:
        """This runs in the child."""
        side, name, sample, in_full = question
        op = find_op(self.namespace, name)
        call = (AtenCall if op.namespace == "aten" else Call)(op, sample, self.kernels)
        return call.run_adapter(read_log, in_full) if side == "adapter" else call.run_meta(in_full)
