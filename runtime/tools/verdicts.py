"""The pytest plugin of `opgen test`. A test has passed, has failed, or was not checked, which pytest calls skipped.

The closing summary gives each reason for which something was not checked, and a run that checked nothing fails.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Generator

import pytest

from ..project.tests.opgen_stand_ins import StandIns

# Sentences about the ops for which no test, or no test of values, could be generated.
UNTESTED: list[str] = json.loads(os.environ.get("OPGEN_UNTESTED", "[]"))
STAND_INS = pytest.StashKey[StandIns]()
MOST_NAMES = 8
# opgen looks for such files, since a test can end the process with any status.
UNFINISHED = Path(os.environ["OPGEN_UNFINISHED"], str(os.getpid()))


def pytest_sessionstart() -> None:
    UNFINISHED.touch()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: Any) -> None:
    item.stash[STAND_INS] = StandIns()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    """A generated test knows whether it compared values. Any other is taken to have done so."""
    report = (yield).get_result()
    is_generated = "isolated" in getattr(item, "fixturenames", ())
    if call.when == "call" and report.passed and not is_generated and (reason := item.stash[STAND_INS].reason()):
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
