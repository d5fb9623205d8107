"""The pytest plugin of `opgen test`. A test has passed, has failed, or was not checked, which pytest calls skipped.

The closing summary gives each reason for which something was not checked, and a run that checked nothing fails.
"""

from __future__ import annotations

import faulthandler
import json
import os
import re
import signal
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generator, Iterator

import pytest

from ..project.tests.opgen_stand_ins import StandIns
from ..project.tests.opgen_timeout import IMPORT_SECONDS, OVERRUN, SECONDS

# Sentences about the ops for which no test, or no test of values, could be generated.
UNTESTED: list[str] = json.loads(os.environ.get("OPGEN_UNTESTED", "[]"))
HOST_LIMITS: list[str] = json.loads(os.environ.get("OPGEN_HOST_LIMITS", "[]"))
STAND_INS = pytest.StashKey[StandIns]()
MOST_NAMES = 8
# A kernel's launch ends with this at a parameter that only a device has.
NOT_ON_HOST = re.compile(r"\bkernel \S.*?: ([\w ]+ is not on the host: .*)")
# pytest shows what a test wrote only if it fails.
KERNEL_WARNING = re.compile(r"^warning: (kernel .*)", re.M)
# opgen looks for such files, since a test can end the process with any status.
UNFINISHED = Path(os.environ["OPGEN_UNFINISHED"], str(os.getpid()))
# pytest has not yet captured this when it loads a plugin.
STDERR = os.dup(2)


def is_generated(item: Any) -> bool:
    return "isolated" in getattr(item, "fixturenames", ())


def end_if_still_running(seconds: int) -> None:
    """Python cannot interrupt native code, so a hang there ends the whole run, with the place of each thread."""
    if seconds:
        faulthandler.dump_traceback_later(2 * seconds, exit=True, file=STDERR)


def stop_timing() -> None:
    signal.alarm(0)
    faulthandler.cancel_dump_traceback_later()


@contextmanager
def timed(node: Any, seconds: int = SECONDS) -> Iterator[None]:
    """A generated test times its own child process."""
    if not is_generated(node):
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"{node.name} hung: it {OVERRUN}"))
        signal.alarm(seconds)
        end_if_still_running(seconds)
    try:
        yield
    finally:
        stop_timing()


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Iterator[None]:
    with timed(collector, IMPORT_SECONDS):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: Any) -> Iterator[None]:
    item.stash[STAND_INS] = StandIns()
    with timed(item):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Iterator[None]:
    with timed(item):
        yield


pytest_runtest_teardown = pytest_runtest_call


def pytest_enter_pdb() -> None:
    stop_timing()


def pytest_sessionstart() -> None:
    UNFINISHED.touch()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    """A generated test knows whether it compared values. Any other is taken to have done so."""
    report = (yield).get_result()
    has_passed = call.when == "call" and report.passed
    reason = item.stash[STAND_INS].reason() if has_passed and not is_generated(item) else None
    if report.failed and call.excinfo and (refusal := NOT_ON_HOST.search(str(call.excinfo.value))):
        reason = refusal[1]
    if reason:
        report.outcome, report.longrepr = "skipped", (str(item.path), (item.location[1] or 0) + 1, f"Skipped: {reason}")


def reports(config: Any, outcome: str) -> list[Any]:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    return list(reporter.stats.get(outcome, [])) if reporter else []


def pytest_sessionfinish(session: Any) -> None:
    UNFINISHED.unlink(missing_ok=True)
    config = session.config
    is_all_skipped = reports(config, "skipped") and not reports(config, "passed") and not config.option.collectonly
    if session.exitstatus == pytest.ExitCode.OK and is_all_skipped:
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


def pytest_terminal_summary(terminalreporter: Any, config: Any) -> None:
    if HOST_LIMITS:
        terminalreporter.section("limits of the host")
        terminalreporter.line("\n".join(HOST_LIMITS))
    warnings = dict.fromkeys(
        warning
        for outcome in ("passed", "failed", "skipped")
        for report in reports(config, outcome)
        for warning in KERNEL_WARNING.findall(report.capstderr)
    )
    if warnings:
        terminalreporter.section("warnings of kernels", yellow=True)
        terminalreporter.line("\n".join(warnings))
    tests_by_reason: dict[str, list[str]] = {}
    for report in reports(config, "skipped"):
        reason = report.longrepr[-1] if isinstance(report.longrepr, tuple) else str(report.longrepr)
        tests_by_reason.setdefault(reason.replace("Skipped: ", "", 1), []).append(report.nodeid.rpartition("::")[2])
    if tests_by_reason or UNTESTED:
        terminalreporter.section("not checked", yellow=True)
    for reason, tests in tests_by_reason.items():
        more = f" and {len(tests) - MOST_NAMES} more" if len(tests) > MOST_NAMES else ""
        terminalreporter.line(f"{reason}\n  {', '.join(tests[:MOST_NAMES])}{more}")
    for sentence in UNTESTED:
        terminalreporter.line(sentence)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure() -> None:
    """A thread that a test has left behind can keep Python from ending."""
    end_if_still_running(SECONDS)
