"""Runs checks in a child process, which is replaced after a failure.

After a kernel's error, torch_npu refuses all further work in that process, and a crash or a hang would end the run.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import importlib
import multiprocessing
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from typing import Any, Callable, Iterator, List, Optional, Tuple, cast

import pytest
import torch

# Imported once here, and not again by each child.
import torch._dynamo
from opgen_timeout import OVERRUN, SECONDS

# How the host runtime refuses to compute on a tensor in an internal format.
FORMAT_REFUSALS = ("has the private format", "for the operator Identity", "for the operator TransData")


# A check may return more checks to run, each with its call.
Further = Optional[List[Tuple[Any, Any]]]
Check = Callable[[Any], Further]


class RefusedError(Exception):
    """The op refused a call that nobody claims to be legal. That is no failure, but the process may be spent."""


class Worker:
    def __init__(self, modules: list[str]) -> None:
        """`modules` register the ops."""
        self.modules = modules
        self.process: Any = None
        self.hung: set[str] = set()

    def start(self) -> None:
        # A fork starts at once, but cannot use a device that its parent has opened.
        device = torch.npu.current_device() if torch.npu.is_initialized() else None
        context: Any = multiprocessing.get_context("fork" if device is None else "spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, self.connection, self.modules, device))
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.connection.close()
            self.process = None

    def run(self, check: Check, call: Any) -> Further:
        __tracebackhide__ = True
        if call.name in self.hung:
            pytest.fail(f"{call.name} hung in an earlier test, and was not run again", pytrace=False)
        if self.process is None:
            self.start()
        is_sound = False
        try:
            self.connection.send((check, call))
            skip, failure, is_sound, more = self.connection.recv()
        except (EOFError, ConnectionError):
            skip, failure, more = None, f"{self.cause_of_death(call.name)}\nThe sample was {call.sample}", None
        finally:
            if not is_sound:
                self.stop()
        if failure is not None:
            pytest.fail(failure, pytrace=False)
        if skip is not None:
            pytest.skip(skip)
        if not is_sound:
            raise RefusedError
        return cast(Further, more)

    def cause_of_death(self, op: str) -> str:
        self.process.join()
        status = self.process.exitcode
        if status == -signal.SIGALRM:
            self.hung.add(op)
            return f"{op} hung: its test {OVERRUN}"
        if status < 0:
            return f"{op} crashed with {signal.Signals(-status).name} ({signal.strsignal(-status)})"
        return f"{op} ended the process, with exit status {status}"


def serve(connection: Connection, parents_end: Connection, modules: list[str], device: int | None) -> None:
    # With that end closed, the loop ends when the parent does.
    parents_end.close()
    # The parent reports a crash. A dump here would be of pytest's own frames.
    faulthandler.disable()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # OpenMP's threads do not survive a fork.
    torch.set_num_threads(1)
    for module in modules:
        importlib.import_module(module)
    if device is not None:
        torch.npu.set_device(device)
    while True:
        try:
            check, call = connection.recv()
        except EOFError:
            return
        signal.alarm(SECONDS)
        verdict = judge(check, call)
        signal.alarm(0)
        connection.send(verdict)


def judge(check: Check, call: Any) -> tuple[str | None, str | None, bool, Further]:
    """Why the check was skipped, why it failed, whether this process can go on, and the checks that are to follow."""
    skip = more = None
    try:
        try:
            more = check(call)
        except pytest.skip.Exception as skipped:
            skip = skipped.msg
        # An error that is still in the task queue belongs to this test.
        torch.npu.synchronize()
    except RefusedError:
        return None, None, False, None
    except Exception as error:
        details = traceback.format_exc()
        if call.has_nz_on_host() and any(refusal in details for refusal in FORMAT_REFUSALS):
            return "the host runtime's kernels cannot read a tensor in the NZ format", None, False, None
        if isinstance(error, AssertionError) and str(error):
            return None, f"{call.name}: {error}", False, None
        # torch_npu puts the host runtime's words after a page of its own advice.
        lines = str(error).splitlines() or [type(error).__name__]
        headline = next((line for line in lines if line.startswith("opgen host runtime: ")), lines[0])
        return None, f"{call.name}: {headline}\n\n{details}", False, None
    return skip, None, True, more


def run_with(run: Callable[[Check, Any], Further], check: Check, call: Any) -> None:
    """Runs a check, and those that it returns."""
    __tracebackhide__ = True
    further, compared = run(check, call), 0
    for made_up in further or []:
        with contextlib.suppress(RefusedError):
            run(*made_up)
            compared += 1
    if further is not None and not compared:
        pytest.skip("no call could be made up that both the op and its Meta take")


def run_here(check: Check, call: Any) -> Further:
    return check(call)


@pytest.fixture(scope="module")
def isolated(request: pytest.FixtureRequest) -> Iterator[Callable[[Any, Any], None]]:
    """Gives a function that runs a check on a call. A debugger needs it to run in pytest's own process."""
    # `opgen test` loads a fork's host build with -p.
    plugins = [name for name in request.config.option.plugins if name in sys.modules]
    worker = Worker([*plugins, request.module.__name__])
    yield functools.partial(run_with, run_here if request.config.getoption("usepdb", False) else worker.run)
    worker.stop()
