#!/usr/bin/env python3
"""Measures how soon `opgen lsp` answers a keystroke with diagnostics, beside `opgen check` on the specs alone.

Exits 1 if a keystroke takes over twice as long as that, or a burst is checked key by key. Needs g++ and Linux.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from measure import Meter

LIMIT = 2
BURST = 50
# The server checks hand-written code after 0.3 s of silence. A key that comes just after that has to share the machine.
INTO_THE_WHOLE_CHECK = 0.33
# Long enough for that check to end, so that it does not slow the next thing that is measured.
REST = 1.5


class Session:
    """An editor that breaks and mends the last `op_api` key of a spec."""

    def __init__(self, opgen: str, specs: Path) -> None:
        spec = specs.resolve() / "op_plugin_functions.yaml"
        text = spec.read_text(encoding="utf-8")
        *above, before = text[: text.rindex(" op_api:") + len(" op")].split("\n")
        self.line, self.column = len(above), len(before)
        self.uri, self.version, self.is_broken = spec.as_uri(), 0, False
        self.server = subprocess.Popen([opgen, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        self.receive()
        document = {"uri": self.uri, "languageId": "yaml", "version": 0, "text": text}
        self.send({"method": "initialized"}, {"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.await_diagnostics()

    def send(self, *messages: dict[str, Any]) -> None:
        assert self.server.stdin
        for body in (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages):
            self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def key(self) -> dict[str, Any]:
        start, end = ({"line": self.line, "character": self.column + width} for width in (0, self.is_broken))
        change = {"range": {"start": start, "end": end}, "text": "" if self.is_broken else "p"}
        self.version, self.is_broken = self.version + 1, not self.is_broken
        document = {"uri": self.uri, "version": self.version}
        return {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [change]}}

    def await_diagnostics(self) -> set[int]:
        """Gives the versions that were answered on the way."""
        versions = set()
        while self.version not in versions:
            report = self.receive()["params"]
            if report["uri"] == self.uri:
                versions.add(report["version"])
        if any(found["code"] == "unknown-key" for found in report["diagnostics"]) != self.is_broken:
            sys.exit("the diagnostics are not those of the last keystroke")
        return versions

    def press(self, count: int = 1) -> tuple[float, int]:
        """The seconds until the last key is answered, and how many of the keys were."""
        before, keys = self.version, [self.key() for _ in range(count)]
        start = time.perf_counter()
        self.send(*keys)
        versions = self.await_diagnostics()
        return time.perf_counter() - start, sum(version > before for version in versions)

    def close(self) -> None:
        self.send({"id": 2, "method": "shutdown"}, {"method": "exit"})
        self.server.communicate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", help="a release build")
    parser.add_argument(
        "specs", type=Path, help="a spec folder, best the op_plugin/config of a checkout; it is only read"
    )
    parser.add_argument("--rounds", type=int, default=9, help="(default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    times: dict[str, list[float]] = defaultdict(list)
    most_checks = 0
    with tempfile.TemporaryDirectory() as scratch:
        meter, alone = Meter(Path(scratch)), shutil.copytree(arguments.specs, Path(scratch, "specs"))
        sessions = {
            "specs alone": Session(arguments.opgen, alone),
            "in place": Session(arguments.opgen, arguments.specs),
        }
        # All take turns, so that a busy moment slows each.
        for _ in range(arguments.rounds):
            time.sleep(REST)
            check = meter.measure([arguments.opgen, "check", str(alone)])
            times["`opgen check`, specs alone"].append(check.seconds)
            for place, session in sessions.items():
                times[f"a key that breaks, {place}"].append(session.press()[0])
                times[f"a key that mends, {place}"].append(session.press()[0])
                seconds, checks = session.press(BURST)
                times[f"{BURST} keys at once, {place}"].append(seconds)
                most_checks = max(most_checks, checks)
                session.press()
                time.sleep(INTO_THE_WHOLE_CHECK)
                times[f"a key during the whole check, {place}"].append(session.press()[0])
                time.sleep(REST)
        for session in sessions.values():
            session.close()

    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    unit = next(iter(medians.values()))
    print(f"{'':<44}{'median ms':>10}{'ratio':>7}")
    for name, seconds in medians.items():
        print(f"{name:<44}{seconds * 1000:>10.1f}{seconds / unit:>7.2f}")
    print(f"checks for a burst of {BURST} keys: at most {most_checks}")
    misses = [f"{name}: over {LIMIT} times `check`" for name, seconds in medians.items() if seconds > LIMIT * unit]
    misses += ["a burst was checked key by key"] if most_checks > 2 else []
    for miss in misses:
        print(miss, file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
