"""Builds one package from a batch of ops, and has the worker judge calls of them."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from .entries import entry
from .formulas import derivative_entry
from .report import Finding, Report

NAMESPACE = "judged"
HEADER_LINES = 2


def write_specs(specs, ops):
    """An entry to a line, so that a diagnostic's line tells which op it is about."""

    def lines(entries):
        return "".join(f"  - {json.dumps(each)}\n" if each else "\n" for each in entries)

    specs.mkdir(parents=True, exist_ok=True)
    (specs / "opgen.yaml").write_text(f"target: extension\nnamespace: {NAMESPACE}\n")
    versions = "all_version: [v{}.{}]".format(*version("torch").split("."))
    (specs / "op_plugin_functions.yaml").write_text(f"{versions}\ncustom:\n{lines(map(entry, ops))}")
    (specs / "derivatives.yaml").write_text(f"\nbackward:\n{lines(map(derivative_entry, ops))}")


class Batch:
    def __init__(self, opgen, folder):
        self.opgen, self.folder = opgen, folder
        self.report = Report()

    def run(self, ops, calls):
        """The package is made from `ops`, and each call is judged by the meaning of its own op."""
        names = {op.name for op in self.accepted(ops)}
        if self.build():
            self.judge([call for call in calls if call.op.name in names])
        return self.report

    def note(self, *finding):
        self.report.findings.append(Finding(*finding))

    def accepted(self, ops):
        """Leaves out each op that `check` refuses, as a finding."""
        while True:
            write_specs(self.folder / "specs", ops)
            command = [self.opgen, "check", self.folder / "specs", "--format", "json"]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode in (0, 1), done.stderr
            errors = [each for each in json.loads(done.stdout)["diagnostics"] if each["severity"] == "error"]
            if not errors:
                return ops
            assert all(error["line"] > HEADER_LINES for error in errors), errors
            refused = {error["line"] - HEADER_LINES - 1: error for error in reversed(errors)}
            for at, error in refused.items():
                self.note(f"check refuses the op: {error['code']}", error["message"], ops[at])
            names = {ops[at].name for at in refused}
            ops = [op for op in ops if op.name not in names and op.inherits not in names]

    def build(self):
        command = [self.opgen, "build", self.folder / "specs", "--host", "--python", sys.executable]
        env = {**os.environ, "CMAKE_ARGS": "-DCMAKE_CXX_FLAGS_RELEASE=-O0"}
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            errors = re.findall(r"^.*\berror\b.*$", done.stdout, re.M)
            self.note("the package does not build", "\n".join(errors[:20]) or done.stdout)
            return False
        (wheel,) = (self.folder / "generated/dist").iterdir()
        shutil.unpack_archive(wheel, self.folder / "site", "zip")
        return True

    def judge(self, calls):
        """One process makes all the calls. If a call ends it, another takes over at the next."""
        verdicts = self.folder / "verdicts.jsonl"
        # The calls are pickled, so the worker has to know this package by the same name.
        root = Path(__file__).parents[len(__package__.split("."))]
        path = os.pathsep.join([str(self.folder / "site"), str(root)])
        # After an error inside its task queue, torch_npu would drop every later op.
        env = {**os.environ, "PYTHONPATH": path, "TASK_QUEUE_ENABLE": "0", "OMP_NUM_THREADS": "1"}
        worker = ["python", "-m", f"{__package__}.worker", verdicts]
        command = [self.opgen, "host", "--python", sys.executable, "--", *worker]
        while calls:
            verdicts.unlink(missing_ok=True)
            done = subprocess.run(command, input=pickle.dumps(calls), env=env, capture_output=True)
            complaint = done.stderr.decode(errors="replace")[-4000:]
            # Python's own status for an exception means a fault of the judge, or a package that does not load.
            assert verdicts.exists() and done.returncode != 1, complaint
            lines = verdicts.read_text().splitlines()
            for call, verdict in zip(calls, map(json.loads, lines), strict=False):
                self.report.counts.update(verdict["counts"])
                for kind, detail in verdict["findings"]:
                    self.note(kind, detail, call.op, call.index)
            calls = calls[len(lines) :]
            if calls:
                fatal = calls.pop(0)
                self.note("the process ends", f"{complaint}\n{fatal}", fatal.op, fatal.index)
